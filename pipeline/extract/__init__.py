"""From a Document to a Reading: witnesses give evidence, and `decide` weighs it. No disk and no database."""

from pipeline.extract.attempts import next_attempt
from pipeline.extract.context import Hints
from pipeline.extract.engine import candidates, extract
from pipeline.extract.explain import Explanation, explain
from pipeline.extract.triage.classify import Classification, classify
from pipeline.extract.triage.split import split
from pipeline.extract.witnesses.corrections import correct
from pipeline.extract.witnesses.layouts import Layouts, Lesson

__all__ = [
    "Classification",
    "Explanation",
    "Hints",
    "Layouts",
    "Lesson",
    "candidates",
    "classify",
    "correct",
    "explain",
    "extract",
    "next_attempt",
    "split",
]  # fmt: skip
