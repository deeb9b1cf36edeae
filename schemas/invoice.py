"""Invoices and credit notes."""

from datetime import date
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, computed_field

from pipeline import Currency, Iban, Identifier, Key, Labels, Printed, Product, Role, Sum, TaxId


class Line(BaseModel):
    description: Annotated[str, Labels("description")]
    quantity: Annotated[Decimal | None, Labels("quantity, qty")] = None
    unit_price: Annotated[Decimal | None, Labels("unit price, price")] = None
    amount: Annotated[Decimal, Labels("amount")]

    checks: ClassVar = [Product("quantity", "unit_price", equals="amount")]


class Invoice(BaseModel):
    """An invoice or a credit note."""

    document_type: Literal["invoice", "credit_note"] = "invoice"
    invoice_number: Identifier | None = None
    order_number: Identifier | None = None
    issue_date: Annotated[date, Role("date")]
    due_date: date | None = None
    seller_name: Annotated[Printed, Role("sender")]
    buyer_name: Printed | None = None
    seller_tax_id: TaxId | None = None
    iban: Iban | None = None
    currency: Annotated[Currency | None, Role("currency")] = None
    net_total: Decimal | None = None
    tax_total: Decimal | None = None
    total: Annotated[Decimal, Role("amount")]
    amount_due: Decimal | None = None
    lines: list[Line] = []

    checks: ClassVar = [Sum("net_total", "tax_total", equals="total")]
    key: ClassVar = Key("seller_name", "invoice_number", also=("document_type", "issue_date", "total"))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def signed_total(self) -> Decimal:
        """Negative for every credit note, however it is printed."""
        return -abs(self.total) if self.document_type == "credit_note" else self.total
