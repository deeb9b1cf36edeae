import datetime as dt
from typing import Literal

from pydantic import BaseModel, Field


class Party(BaseModel):
    company_name: str = Field(description="Its name as written")
    city: str | None = Field(description="Where it is based")


class Payment(BaseModel):
    due: dt.date
    amount: float


class Contract(BaseModel):
    """A contract between two companies."""

    kind: Literal["lease", "services", "sale", "licence", "loan"] = Field(description="What sort of contract it is")
    provider: Party = Field(description="The party that lets, serves, sells, licenses or lends")
    start_date: dt.date | None = Field(description="When the contract takes effect")
    term_months: int | None = Field(description="Length of the first term, in months")
    renews: bool = Field(description="Whether it renews automatically")
    payments: list[Payment] = Field(description="Payments to the provider that have a calendar date")
