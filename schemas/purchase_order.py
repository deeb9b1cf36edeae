"""Purchase orders. Their lines and sums are an invoice's, but the buyer sends them."""

from datetime import date
from decimal import Decimal
from typing import Annotated, ClassVar

import _words as words
from _line import Line
from pydantic import BaseModel, Field

from pipeline import Currency, Identifier, Key, Labels, Printed, Rate, Role, Sum, Titles
from pipeline.words import joined

NUMBER = Labels(joined("order_number"), weak=joined("order_number_weak", "purchase_order_title"))
DATE = Labels(joined("order_date"), weak=joined("issue_date_weak"), never=joined("delivery"))
EXTRAS = (*words.DISCOUNTS_AND_CHARGES, words.ROUNDING)


class PurchaseOrder(BaseModel):
    """An order for goods or services that a buyer sends to a supplier."""

    order_number: Annotated[Identifier, NUMBER]
    order_date: Annotated[date, DATE, Role("date")]
    delivery_date: Annotated[date | None, Labels(joined("delivery_date"))] = None
    buyer_name: Annotated[
        Printed, Labels(joined("buyer"), never=joined("seller_never")), words.COMPANY, Role("sender")
    ] = Field(description="The company that orders")
    supplier_name: Annotated[Printed, Labels(joined("seller")), words.COMPANY, Role("recipient")] = Field(
        description="The company that is to deliver"
    )
    currency: Annotated[Currency | None, words.CURRENCY, Role("currency")] = None
    net_total: Annotated[Decimal | None, words.NET] = Field(None, description="Before tax")
    tax_total: Annotated[Decimal | None, words.TAX] = None
    total: Annotated[Decimal, words.TOTAL, Role("amount")]
    lines: list[Line]

    signs: ClassVar = Titles(
        joined("purchase_order_title"),
        never=joined("invoice_title", "credit_note_title", "receipt_title", "delivery_note_title", "statement_title"),
    )
    key: ClassVar = Key("buyer_name", "order_number", also=("order_date", "total"))
    checks: ClassVar = [
        Sum("net_total", "tax_total", equals="total", adjust=EXTRAS),
        Rate("tax_total", of="net_total"),
        Sum("lines.amount", equals="net_total", adjust=EXTRAS, name="lines"),
        Sum("lines.amount", equals="total", adjust=EXTRAS, name="lines"),
    ]
