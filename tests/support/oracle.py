"""A perfect model. It gives the labelled value whenever the prompt shows it and `format` allows it."""

import json
from decimal import Decimal

from pipeline import values
from pipeline.extract.index.spans import squeeze
from pipeline.llm.model import Answer

_ORDERS = [values.Conventions(decimal=mark, order=order) for mark, order in ((".", "DMY"), (",", "MDY"))]


def means(text, want):
    """Whether some printed text holds the value, in any spelling."""
    if squeeze(want) and squeeze(want) == squeeze(text):
        return True
    found = [v for c in _ORDERS for kind in ("number", "date", "currency") for v in values.parse(kind, text, c)]
    return any(
        str(v) == str(want) or (isinstance(v, Decimal) and v in values.parse("number", str(want))) for v in found
    )


class Oracle:
    """`derived` names the fields that a reader works out, and that no prompt prints."""

    name, context, vision, concurrency = "oracle", 8192, False, 1

    def __init__(self, truth, derived=()):
        self.truth, self.derived, self.prompts = truth, derived, []

    def generate(self, system, prompt, format, *, max_tokens, images=()):
        self.prompts.append(prompt)
        text = json.dumps({key: self._answer(key, node, prompt) for key, node in format["properties"].items()})
        return Answer(text, [(text, 0.0)], len(prompt) // 3, len(text) // 3)

    def _answer(self, key, node, prompt):
        want = self.truth
        for step in key.split("."):
            want = want.get(step) if isinstance(want, dict) else None
        if node.get("type") == "array":
            return want or []
        if want is None or isinstance(want, bool) or key in self.derived:
            return want
        if "enum" in node:
            offered = (choice for choice in node["enum"] if choice is not None and means(str(choice), want))
            return next(offered, "other" if "other" in node["enum"] else None)
        printed = (
            line[found.start : found.end]
            for line in prompt.splitlines()
            for kind in ("date", "number", "currency")
            for found in values.find(kind, line)
        )
        return want if squeeze(want) in squeeze(prompt) or any(means(text, want) for text in printed) else None
