"""Bank and card statements. The rows need no headings: they are known by the balances that they lead to."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, ClassVar

import _words as words
from pydantic import BaseModel, Field

from pipeline import Currency, Iban, Identifier, Labels, Role, Sum, Titles
from pipeline.words import joined


class Transaction(BaseModel):
    date: dt.date = Field(description="Booking date")
    value_date: dt.date | None = None
    description: str
    amount: Decimal = Field(description="Negative for money paid out or charged")
    balance: Decimal | None = Field(None, description="After this transaction, where it is printed")


class BankStatement(BaseModel):
    """A statement of a bank account or a credit card."""

    account_number: Annotated[Identifier | None, Labels(joined("account_number"))] = None
    iban: Annotated[Iban | None, Labels(joined("iban"))] = Field(None, description="The account's own")
    currency: Annotated[Currency | None, words.CURRENCY, Role("currency")] = None
    opening_balance: Annotated[Decimal | None, Labels(joined("opening_balance"))] = Field(
        None, description="Negative where it is owed"
    )
    closing_balance: Annotated[Decimal, Labels(joined("closing_balance"), weak=joined("balance"))]
    lines: list[Transaction] = Field(description="Every transaction, without the balances")

    signs: ClassVar = [
        Titles(joined("statement_title"), never=joined("invoice_title", "receipt_title", "purchase_order_title")),
        Labels(joined("on_statements")),
    ]
    checks: ClassVar = [Sum("opening_balance", "lines.amount", equals="closing_balance")]
