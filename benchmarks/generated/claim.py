"""A schema as a user writes one: plain Pydantic, with no markers."""

import datetime as dt
from decimal import Decimal

from pydantic import BaseModel, Field


class Claim(BaseModel):
    """A form that reports a loss to an insurer."""

    claim_number: str = Field(description="The claim's reference, not the policy's")
    claimant: str = Field(description="Name of the person who makes the claim")
    incident_date: dt.date = Field(description="When the loss happened")
    amount_claimed: Decimal | None = Field(description="The sum that is asked for")
