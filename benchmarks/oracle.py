"""Models that know the labels: a perfect one, and one that makes seeded mistakes."""

import json
import math
import random
from decimal import Decimal

from pipeline import values
from pipeline.llm.model import Answer

_ORDERS = [values.Conventions(decimal=mark, order=order) for mark, order in ((".", "DMY"), (",", "MDY"))]


def squeeze(text):
    return values.fold(str(text)).replace(" ", "")


def means(text, want):
    """Whether some printed text holds the value, in any spelling."""
    if squeeze(want) and squeeze(want) == squeeze(text):
        return True
    found = [v for c in _ORDERS for kind in ("number", "date", "currency") for v in values.parse(kind, text, c)]
    return any(
        str(v) == str(want) or (isinstance(v, Decimal) and v in values.parse("number", str(want))) for v in found
    )


class Oracle:
    """Gives the labelled value whenever the prompt shows it and `format` allows it.

    `derived` names the fields that a reader works out, and that no prompt prints.
    """

    name, context, vision, concurrency = "oracle", 8192, False, 1

    def __init__(self, truth, derived=()):
        self.truth, self.derived, self.prompts = truth, derived, []

    def generate(self, system, prompt, format, *, max_tokens, images=()):
        self.prompts.append(prompt)
        text = json.dumps({key: self._answer(key, node, prompt) for key, node in format["properties"].items()})
        return Answer(text, [(text, 0.0)], len(prompt) // 3, len(text) // 3)

    def _answer(self, key, node, prompt):
        want = self.truth
        for step in [key] if key in want else key.split("."):
            want = want.get(step) if isinstance(want, dict) else None
        if key == "category" and key not in self.truth:  # Only a title can change a labelled document.
            kind, answers = str(self.truth.get("document_type")).replace("_", " "), node.get("enum", [None])
            return kind if kind in answers and "invoice" in answers else answers[0]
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


class Erring(Oracle):
    """The oracle, but some answers are another printed value, and it is unevenly sure. A request seeds its answer."""

    name = "erring"
    MISTAKES = 0.2
    PROBABILITIES = (1.0, 1.0, 0.99, 0.95, 0.85, 0.6, 0.3)

    def generate(self, system, prompt, format, *, max_tokens, images=()):
        self.prompts.append(prompt)
        chance, tokens = random.Random(prompt + json.dumps(format)), []
        for key, node in format["properties"].items():
            answer = self._answer(key, node, prompt)
            if chance.random() < self.MISTAKES:
                answer = self._mistake(answer, node, prompt, chance)
            tokens.append((f"{', ' if tokens else '{'}{json.dumps(key)}: ", 0.0))
            tokens.append((json.dumps(answer), math.log(chance.choice(self.PROBABILITIES))))
        tokens.append(("}", 0.0))
        text = "".join(token for token, _ in tokens)
        return Answer(text, tokens, len(prompt) // 3, len(text) // 3)

    def _mistake(self, right, node, prompt, chance):
        if isinstance(right, list):
            return right[:-1]
        if isinstance(right, bool):
            return not right
        if "enum" in node:
            return chance.choice(node["enum"])
        phrases = [phrase for line in prompt.splitlines() for phrase in line.split("  ") if phrase.strip()]
        return chance.choice([None, chance.choice(phrases), chance.choice(prompt.split())])
