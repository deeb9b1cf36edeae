"""The schema's own model must accept the values."""

from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto


def check(draft: Draft) -> list[Veto]:
    return [Veto(path, reason, "invalid") for path, reason in draft.validation.errors]
