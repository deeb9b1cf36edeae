from typing import Literal

from pydantic import BaseModel, Field


class Complaint(BaseModel):
    """A customer's complaint to a shop."""

    order_number: str | None = Field(description="The number of the order complained about")
    category: Literal["delivery", "defect", "billing", "staff"] = Field(description="What the complaint is about")
    products: list[str] = Field(description="The products complained about, as the customer names them")
    refund: float | None = Field(description="The total amount that the customer asks to get back")
    complained_before: bool = Field(description="Whether the customer has raised this matter before")
    summary: str = Field(description="The complaint in one English sentence")
