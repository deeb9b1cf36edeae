"""From a Document to a Reading: the witnesses and the judge. Nothing here touches a disk or a database."""

from pipeline.extract.attempts import next_attempt
from pipeline.extract.case import Hints
from pipeline.extract.engine import candidates, extract
from pipeline.extract.layouts import Layouts, Lesson
from pipeline.extract.people import correct
from pipeline.extract.sorting import Verdict, classify
from pipeline.extract.stacks import split

__all__ = [
    "Hints", "Layouts", "Lesson", "Verdict",
    "candidates", "classify", "correct", "extract", "next_attempt", "split",
]  # fmt: skip
