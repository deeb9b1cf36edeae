"""Problems as the page shows them: with answers to click, and without advice for the command line."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from pipeline.record import Problem
from pipeline.values.typed import unmistakable

_COMMAND_LINE_ADVICE = re.compile(r"(?<=\.) Give [a-z ]*--[a-z][^.]*\.$")
_SETTING_ADVICE = re.compile(r"\b([Rr])aise (?=ROWMILL_|`context`)")


def for_page(problem: Problem, meanings: Sequence[Any] = ()) -> dict[str, Any]:
    """`meanings` are what the field's value may be. Where there are several, each becomes an answer."""
    options = [{"text": unmistakable(value), "title": _title(value)} for value in meanings if len(meanings) > 1]
    message = _COMMAND_LINE_ADVICE.sub("", problem["message"])
    message = _SETTING_ADVICE.sub(
        lambda verb: f"{'Have' if verb[1] == 'R' else 'have'} an administrator raise ", message
    )
    message = message.replace("--password", "a password")
    return {**problem, "message": message, "options": options}


def is_locked(problem: Problem) -> bool:
    """Whether a password may open the file."""
    return "Give its password" in problem["message"]


def _title(value: Any) -> str:
    """A date has its month's name, since the order of day and month is what is in doubt."""
    if isinstance(value, date) and not isinstance(value, datetime):
        return f"{value.day} {value:%B %Y}"
    return str(value)
