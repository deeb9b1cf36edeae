import datetime as dt
from enum import StrEnum

from pydantic import BaseModel, Field


class Degree(StrEnum):
    NONE = "none"
    BACHELOR = "bachelor"
    MASTER = "master"
    DOCTORATE = "doctorate"


class Cv(BaseModel):
    """An anonymised CV or application."""

    candidate_code: str = Field(description="The code that stands for the candidate")
    degree: Degree = Field(description="The highest university degree completed")
    years_experience: int | None = Field(description="Years of work in all jobs together")
    languages: list[str] = Field(description="Human languages that the candidate speaks, named in English")
    will_relocate: bool = Field(description="Whether the candidate offers to move for the job")
    available_from: dt.date | None = Field(description="The first day on which the candidate could start")
