"""A server's log probabilities: matching them to the answer's text, and telling whether they can be believed."""

import math
import re
from enum import Enum

from pipeline.llm.server import Chunk

FORCED = math.log(0.01)
"""A model's own score for a constant that it was never shown is below this: about 0.0001 in Ollama 0.24.

After the grammar's mask only the dozen or so tokens that continue the constant are left, so the best is well above it.
"""

Tokens = list[tuple[str, float]]


class Scoring(Enum):
    """What a server's log probabilities are. Each value completes "The server ..."."""

    BEFORE_MASK = "gives the model's own, from before the schema is enforced"
    AFTER_MASK = "gives them after the schema is enforced, so a forced value looks certain (as MLX and vLLM do)"
    PARTIAL = "scores only some tokens (as under speculative decoding)"
    NONE = "gives none"


class TokenScores:
    """Collects a stream's scores as `tokens`, which spell its content if they are `complete`."""

    def __init__(self) -> None:
        self.tokens: Tokens = []
        self._early: Tokens = []  # Servers hold back blanks and half characters, so a score can come before its text.
        self._blanks = ""
        self._unscored = False

    def add(self, chunk: Chunk) -> None:
        if chunk.content or not chunk.thinking:
            self._early += chunk.tokens
        if not chunk.content:
            return
        scores, self._early = self._early, []
        spelt = "".join(text for text, _ in scores)
        if scores and _ascii(chunk.content) in _ascii(spelt):
            first, *rest = scores if spelt == chunk.content else [(chunk.content, sum(score for _, score in scores))]
            self.tokens += [(self._blanks + first[0], first[1]), *rest]
            self._blanks = ""
        elif not chunk.content.isspace():
            self._unscored = True
            self.tokens += scores
        elif self.tokens:
            self.tokens[-1] = (self.tokens[-1][0] + chunk.content, self.tokens[-1][1])
        else:
            self._blanks += chunk.content

    @property
    def complete(self) -> bool:
        """Whether all the text has a score of its own. Some servers write 0.0 for each token after the first."""
        later = [score for _, score in self.tokens[1:]]
        return not (self._unscored or (later and self.tokens[0][1] and not any(later)))

    def kind(self, constant: str) -> Scoring:
        """What these scores are, given that the grammar forced `constant` into the answer."""
        if not self.tokens:
            return Scoring.NONE
        if not self.complete:
            return Scoring.PARTIAL
        start, at, least = "".join(text for text, _ in self.tokens).find(constant), 0, 0.0
        for text, score in self.tokens:
            if start - len(text) < at < start + len(constant):
                least = min(least, score)
            at += len(text)
        return Scoring.BEFORE_MASK if least < FORCED else Scoring.AFTER_MASK


def _ascii(text: str) -> str:
    """The characters that a token always spells whole: others may be split over tokens."""
    return re.sub(r"[^!-~]", "", text)
