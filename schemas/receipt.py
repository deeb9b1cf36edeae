"""Till receipts. _words.py gathers the captions."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, ClassVar

import _words as words
from _titles import RECEIPT_SIGNS
from pydantic import BaseModel, Field

from pipeline import Currency, Extra, Identifier, Printed, Role, Shape, Sum


class Receipt(BaseModel):
    """A shop's or a restaurant's receipt."""

    merchant: Annotated[Printed, words.SELLER, words.COMPANY, Role("sender")] = Field(
        description="The shop's company name"
    )
    date: Annotated[dt.date, words.ISSUE_DATE, Role("date")]
    address: Annotated[Printed | None, words.ADDRESS, words.STREET, Role("sender_address")] = Field(
        None, description="The shop's postal address"
    )
    total: Annotated[Decimal, words.RECEIPT_TOTAL, Role("amount")] = Field(description="The final amount to pay")
    currency: Annotated[Currency | None, words.CURRENCY, Role("currency")] = None

    receipt_number: Annotated[Identifier | None, Extra(), words.RECEIPT_NUMBER, Shape(r"\d{3}")] = None
    time: Annotated[dt.time | None, Extra(), words.TIME, Role("time")] = None
    tax_total: Annotated[Decimal | None, Extra(), words.TAX, Role("tax")] = None

    signs: ClassVar = RECEIPT_SIGNS
    checks: ClassVar = [
        Sum("total", words.CHANGE, equals=words.CASH, name="payment", must=False),
        Sum("total", equals=words.CASH, name="payment", must=False),
        Sum("total", equals=words.CARD, name="payment", must=False),
        Sum(words.BEFORE_ROUNDING, words.AFTERWARDS, equals="total", name="made of", must=False),
        Sum(words.BEFORE_TAX, words.TAX, equals="total", name="made of", must=False),
    ]
