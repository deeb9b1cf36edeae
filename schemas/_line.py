"""A line of an invoice, and the headings of its columns."""

from decimal import Decimal
from typing import Annotated, ClassVar

from _einvoice import LINE
from pydantic import BaseModel

from pipeline import Extra, Identifier, Labels, Product, Role, Totals
from pipeline.words import joined

_NO_FIELD = joined("column_tax", "column_discount")

DESCRIPTION = Labels(
    joined("column_description"), weak=joined("column_description_weak"), never=joined("column_description_never")
)
QUANTITY = Labels(
    joined("column_quantity"),
    weak=joined("column_quantity_weak"),
    never=f"{joined('column_quantity_never')},{_NO_FIELD}",
)
UNIT_PRICE = Labels(joined("column_unit_price"), weak=joined("column_unit_price_weak"), never=_NO_FIELD)
AMOUNT = Labels(joined("column_amount"), weak=joined("column_amount_weak"), never=_NO_FIELD)
ITEM_CODE = Labels(joined("column_code"), never=joined("tax_name", "order", "customer"))
TAX_RATE = Labels(joined("column_tax_rate"), weak=joined("tax_name"))
TOTALS = Totals(joined("totals_row"), skip=joined("totals_row_skip"))


class Line(BaseModel):
    description: Annotated[str, DESCRIPTION, LINE["description"]]
    quantity: Annotated[Decimal | None, QUANTITY, LINE["quantity"]] = None
    unit_price: Annotated[Decimal | None, UNIT_PRICE, LINE["unit_price"]] = None
    amount: Annotated[Decimal, AMOUNT, LINE["amount"]]
    item_code: Annotated[Identifier | None, Extra(), ITEM_CODE, LINE["item_code"]] = None
    tax_rate: Annotated[Decimal | None, Extra(), TAX_RATE, LINE["tax_rate"], Role("tax_rate")] = None

    checks: ClassVar = [Product("quantity", "unit_price", equals="amount")]
    totals: ClassVar = TOTALS
