"""What a format's module is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, NamedTuple

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.record import Mail

if TYPE_CHECKING:
    from pipeline.settings import Settings

EMPTY = "is empty. Get a new copy of it, or remove it."


@dataclass(frozen=True)
class Limits:
    """The settings that reading needs, as plain values, so that a worker starts without importing Pydantic."""

    max_bytes: int
    max_pages: int
    max_pixels: int
    max_depth: int
    max_unpacked_bytes: int
    password: tuple[str, ...]

    @classmethod
    def of(cls, settings: "Settings") -> "Limits":
        values = {field.name: getattr(settings, field.name) for field in fields(cls)}
        values["password"] = tuple(secret.get_secret_value() for secret in settings.password)
        return cls(**values)

    def check(self, setting: str, amount: int, unit: str) -> None:
        if amount > (limit := getattr(self, setting)):
            raise UnreadableError(
                f"has {amount:,} {unit}, and the limit is {limit:,}. To read it, raise ROWMILL_{setting.upper()}."
            )

    def locked(self) -> UnreadableError:
        tried = ", and no password given opens it" if self.password else ""
        return UnreadableError(f"is locked{tried}. Give its password with --password or ROWMILL_PASSWORD.")


class Source(NamedTuple):
    """One file. The message of an UnreadableError about it starts at the verb: the caller adds the name."""

    data: bytes
    limits: Limits
    ocr: bool = False


class Member(NamedTuple):
    name: str
    size: int
    load: Callable[[], bytes]


class Container(NamedTuple):
    body: Document | None
    members: list[Member]
    mail: Mail | None = None


class Part(NamedTuple):
    """One document in a file, or the reason why it cannot be read."""

    name: str
    """Empty for the file itself, else its path within the container, such as `a.zip/b.pdf`."""
    document: Document | None
    error: str | None = None
    cover: bool = False
    """The body of a mail that has attachments."""
    mail: Mail | None = None
    """The nearest mail that it is the body or an attachment of."""
