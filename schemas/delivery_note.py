"""Delivery notes. Nothing on them adds up, so their lines are found by their headings."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, ClassVar

import _words as words
from _line import DESCRIPTION
from pydantic import BaseModel, Field

from pipeline import Identifier, Key, Labels, Printed, Role, Titles
from pipeline.words import joined

NUMBER = Labels(joined("delivery_note_number"), weak=joined("delivery_note_title"), never=joined("order", "customer"))
DATE = Labels(joined("delivery_date"), weak=joined("issue_date_weak"), never=joined("order"))
DELIVERED = Labels(
    joined("column_delivered"), weak=joined("column_quantity"), never=joined("column_ordered", "column_quantity_never")
)


class DeliveredItem(BaseModel):
    item_code: Annotated[Identifier | None, Labels(joined("column_code"), weak=joined("column_description_weak"))] = (
        None
    )
    description: Annotated[str, DESCRIPTION]
    ordered: Annotated[Decimal | None, Labels(joined("column_ordered"))] = None
    quantity: Annotated[Decimal, DELIVERED] = Field(description="How many were delivered")


class DeliveryNote(BaseModel):
    """A delivery note or packing slip that comes with goods."""

    delivery_note_number: Annotated[Identifier, NUMBER]
    order_number: Annotated[Identifier | None, words.ORDER_NUMBER] = None
    date: Annotated[dt.date, DATE, Role("date")]
    supplier_name: Annotated[Printed, words.SELLER, words.COMPANY, Role("sender")] = Field(
        description="The company that delivers"
    )
    buyer_name: Annotated[Printed | None, words.BUYER, words.COMPANY, Role("recipient")] = Field(
        None, description="The customer who receives the goods"
    )
    lines: list[DeliveredItem]

    signs: ClassVar = Titles(
        joined("delivery_note_title"),
        never=joined("invoice_title", "credit_note_title", "receipt_title", "purchase_order_title", "statement_title"),
    )
    key: ClassVar = Key("supplier_name", "delivery_note_number", also=("date",))
