"""Model servers behind the `Model` protocol. Importing this package is cheap; `connect` loads the rest."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.llm.connection import Connection
    from pipeline.settings import Settings

__all__ = ["connect"]


@contextmanager
def connect(settings: "Settings", *, name: str | None = None, used: str | None = None) -> Iterator["Connection"]:
    """A `Model` that starts, fetches and contacts nothing until it is first needed.

    `name` overrides `settings.model`. `used` is the model that this OUT used before: it is kept when none is named.
    Raises `UsageError` at once for a malformed host or a cloud model's name.
    """
    from pipeline.llm.connection import Connection

    with closing(Connection(settings, name or settings.model or used)) as connection:
        yield connection
