"""A value that can be read in two ways, such as 03/04/2024, is never guessed."""

from pipeline.document import Span
from pipeline.extract.evidence import Claim
from pipeline.problems import Reason, reason


def ambiguity(claim: Claim) -> Reason | None:
    """The reason for the claim's value, or for the first such cell of its table."""
    spans = [claim.span] if claim.span else claim.cells.values() if claim.table else ()
    return next(filter(None, map(two_readings, spans)), None)


def two_readings(span: Span) -> Reason | None:
    if len(span.values) < 2:
        return None
    return reason("ambiguous", text=span.text, readings=" or ".join(map(str, span.values)))
