"""Invoices and credit notes. The captions are in _words.py, and the paths into e-invoices in _einvoice/."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

import _words as words
from _einvoice import INVOICE as XML
from _einvoice import TAX
from _line import Line
from _titles import CREDIT_TITLES, INVOICE_SIGNS
from pydantic import BaseModel, Field, computed_field

from pipeline import Currency, Extra, Iban, Identifier, Key, Printed, Rate, Role, Shape, Sum, TaxId, When

ADJUSTMENTS = (
    *words.DISCOUNTS_AND_CHARGES,
    words.ROUNDING,
    *(XML[name] for name in ("charges", "allowances", "rounding", "untaxed_charges", "withheld")),
)


class Tax(BaseModel):
    rate: Annotated[Decimal | None, TAX["rate"]] = Field(None, description="In percent")
    base: Annotated[Decimal | None, TAX["base"]] = None
    amount: Annotated[Decimal | None, TAX["amount"]] = None


class Invoice(BaseModel):
    """An invoice or a credit note."""

    document_type: Annotated[
        Literal["invoice", "credit_note"], When("credit_note", CREDIT_TITLES), XML["document_type"]
    ] = "invoice"
    invoice_number: Annotated[Identifier | None, words.NUMBER, XML["invoice_number"]] = None
    order_number: Annotated[Identifier | None, words.ORDER_NUMBER, XML["order_number"]] = None
    issue_date: Annotated[date, words.ISSUE_DATE, XML["issue_date"], Role("date")]
    due_date: Annotated[date | None, words.DUE_DATE, XML["due_date"], Role("deadline")] = None
    seller_name: Annotated[Printed, words.SELLER, words.COMPANY, XML["seller_name"], Role("sender")] = Field(
        description="The company that issued the invoice"
    )
    buyer_name: Annotated[Printed | None, words.BUYER, words.COMPANY, XML["buyer_name"], Role("recipient")] = Field(
        None, description="The customer who is billed"
    )
    seller_tax_id: Annotated[TaxId | None, words.TAX_ID, XML["seller_tax_id"], Role("sender_detail")] = None
    iban: Annotated[Iban | None, words.IBAN, XML["iban"], Role("sender_detail")] = Field(
        None, description="The seller's"
    )
    currency: Annotated[Currency | None, words.CURRENCY, XML["currency"], Role("currency")] = None
    net_total: Annotated[Decimal | None, words.NET, XML["net_total"]] = Field(None, description="Before tax")
    tax_total: Annotated[Decimal | None, words.TAX, XML["tax_total"]] = None
    total: Annotated[Decimal, words.TOTAL, XML["total"], Role("amount")] = Field(
        description="With tax, before prepayments"
    )
    amount_due: Annotated[Decimal | None, words.AMOUNT_DUE, XML["amount_due"]] = None
    lines: Annotated[list[Line], XML["lines"]] = []

    seller_address: Annotated[Printed | None, Extra(), words.POSTAL, XML["seller_address"], Role("sender_address")] = (
        None
    )
    buyer_address: Annotated[Printed | None, Extra(), words.POSTAL, XML["buyer_address"], Role("recipient_address")] = (
        None
    )
    buyer_tax_id: Annotated[
        TaxId | None, Extra(), words.BUYER_TAX_ID, XML["buyer_tax_id"], Role("recipient_detail")
    ] = None
    payment_reference: Annotated[
        Printed | None, Extra(), words.PAYMENT_REFERENCE, Shape(r"\d"), XML["payment_reference"]
    ] = None
    payment_days: Annotated[int | None, Extra(), Role("payment_days")] = Field(None, ge=0, le=999)
    cited_invoice_number: Annotated[
        Identifier | None, Extra(), words.CITED_NUMBER, XML["cited_invoice_number"], Role("cited_document")
    ] = None
    taxes: Annotated[list[Tax], Extra(), XML["taxes"], Role("taxes")] = []

    signs: ClassVar = INVOICE_SIGNS
    key: ClassVar = Key("seller_name", "invoice_number", also=("document_type", "issue_date", "total"))
    checks: ClassVar = [
        Sum("net_total", "tax_total", equals="total", adjust=ADJUSTMENTS),
        Rate("tax_total", of="net_total"),
        Sum("lines.amount", equals="net_total", adjust=ADJUSTMENTS, name="lines"),
        Sum("lines.amount", equals="total", adjust=ADJUSTMENTS, name="lines"),  # Prices include tax, or there is none.
        Sum("lines.amount", "tax_total", equals="total", adjust=ADJUSTMENTS, name="lines"),
        Sum(
            "total",
            equals="amount_due",
            adjust=[words.PAID, XML["prepaid"], XML["rounding"], XML["withheld"]],
            must=False,
        ),
    ]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def signed_total(self) -> Decimal:
        """Negative for every credit note, however it is printed."""
        return -abs(self.total) if self.document_type == "credit_note" else self.total

    @computed_field  # type: ignore[prop-decorator]
    @property
    def due_date_from_terms(self) -> date | None:
        """Worked out from terms such as "30 days net", where no due date is printed."""
        if self.due_date or self.payment_days is None:
            return None
        return self.issue_date + timedelta(days=self.payment_days)
