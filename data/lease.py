"""The schema of data/leases: a plain Pydantic model."""

import datetime as dt
from decimal import Decimal

from pydantic import BaseModel, Field


class Lease(BaseModel):
    tenant: str = Field(description="The full name of the person who will live there")
    start: dt.date = Field(description="The first day of the tenancy")
    rent: Decimal = Field(description="What is paid each month")
    pets_allowed: bool
