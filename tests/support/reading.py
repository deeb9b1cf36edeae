"""Shared by the extraction tests: short ways to read a text, and a model that says what it is told to."""

import json
import math
from pathlib import Path
from textwrap import dedent

from pipeline.document import Box, Cell, Document, Page
from pipeline.extract import Hints, extract
from pipeline.llm.model import Answer
from pipeline.read import from_text
from pipeline.schema import load_schema

CASES = Path(__file__).parents[1] / "cases"


def read(text, schema="invoice", model=None, layouts=None, **hints):
    return extract(from_text(dedent(text)), load_schema(schema), layouts, model, Hints(**hints))


def case(name):
    return (CASES / "docs" / f"{name}.txt").read_text(encoding="utf-8")


def printed(*lines):
    """A PDF page from (top, (left, text), ...), in hundredths of the page. Lines are 1 high and letters 0.8 wide."""

    def cell(top, left, text):
        return Cell(text, Box(left / 100, top / 100, (left + 0.8 * len(text)) / 100, (top + 1) / 100))

    return Document([Page(1, [[cell(top, *each) for each in cells] for top, *cells in lines], "pdf")])


def messages(reading):
    return " ".join(f"{problem['field']}: {problem['message']}" for problem in reading.problems)


def codes(reading):
    """Each problem as its field and its reason code."""
    return [(problem["field"], problem["code"]) for problem in reading.problems]


class Stubborn:
    """Gives the same values whatever it is asked, with one confidence."""

    context, vision = 8192, False

    def __init__(self, confidence=1.0, name="stubborn", **values):
        self.confidence, self.name, self.values, self.requests = confidence, name, values, []

    def generate(self, system, prompt, format, *, max_tokens, images=()):
        self.system = system
        self.requests.append((prompt, format))
        empty = {key: [] if node.get("type") == "array" else None for key, node in format["properties"].items()}
        text = json.dumps({key: self.values.get(key, nothing) for key, nothing in empty.items()})
        return Answer(text, [(text, math.log(self.confidence))] if self.confidence else [], 10, 5)
