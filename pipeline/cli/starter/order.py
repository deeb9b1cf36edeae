"""An example to change. Any Pydantic model works; the markers let rules stand in for the model and check it."""

from datetime import date
from decimal import Decimal
from typing import Annotated, ClassVar

from pydantic import BaseModel

from pipeline import Identifier, Key, Labels, Printed, Role, Sum, Titles


class Order(BaseModel):
    """A supplier's confirmation of an order."""

    number: Annotated[Identifier, Labels("order number, order no")]
    supplier: Annotated[Printed, Labels("supplier"), Role("sender")]
    ordered: Annotated[date, Labels("order date"), Role("date")]
    net: Annotated[Decimal, Labels("net, subtotal")]
    tax: Annotated[Decimal, Labels("tax, VAT")]
    total: Annotated[Decimal, Labels("total"), Role("amount")]

    titles: ClassVar = Titles("order confirmation")
    checks: ClassVar = [Sum("net", "tax", equals="total")]
    key: ClassVar = Key("supplier", "number", also=("ordered", "total"))
