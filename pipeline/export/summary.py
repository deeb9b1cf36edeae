"""What one run did, as plain JSON data."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Summary:
    started: str = ""
    """ISO 8601."""
    seconds: float = 0.0
    counts: dict[str, int] = field(default_factory=dict)
    """Records by status, in the whole store."""
    done: dict[str, int] = field(default_factory=dict)
    """Records by status, of those that this run read."""
    no_model: int = 0
    """How many of `done` were read with no model call. Look-ups do not count here, but in the totals below."""
    model: str | None = None
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    stages: dict[str, float] = field(default_factory=dict)
    """Seconds by stage. Stages overlap, so they may add up to more than `seconds`."""
    problems: list[tuple[str, int]] = field(default_factory=list)
    """The commonest problems, and how many records have each."""
    files: list[str] = field(default_factory=list)
    stopped: str | None = None
    """Why the run ended early."""
    lookups_done: int = 0
    lookups_failed: int = 0
    """Of this run. Each look-up of each record counts once."""
    spot_checks: dict[str, Any] = field(default_factory=dict)
    """As `rowmill audit --json` prints them, with a count for `waiting`."""
    retry: bool = False
    """It read stored records again, and no folder."""
