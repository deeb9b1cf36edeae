"""What a schema's author can say beyond plain Pydantic: in a field's `Annotated`, or in any `ClassVar` of the model."""

from dataclasses import dataclass
from typing import Annotated, Literal

Kind = Literal[
    "text", "identifier", "iban", "tax_id", "currency", "number", "integer",
    "date", "datetime", "time", "bool", "choice", "object", "list",
]  # fmt: skip


@dataclass(frozen=True)
class As:
    """The value is printed on the page. On a `str`, `kind` says what to look for."""

    kind: Kind | None = None


Printed = Annotated[str, As("text")]
Identifier = Annotated[str, As("identifier")]
Iban = Annotated[str, As("iban")]
TaxId = Annotated[str, As("tax_id")]
Currency = Annotated[str, As("currency")]


class Labels:
    """Captions printed before or above the value. Case, accents and punctuation do not count.

    `weak` captions count only where no proper one is printed, and a caption with a `never` word rules its value out.
    Each string may hold several, separated by commas.
    """

    def __init__(self, *words: str, weak: str = "", never: str = "") -> None:
        self.words, self.weak, self.never = _split(*words), _split(weak), _split(never)


class Titles:
    """What documents of this schema call themselves. `never` lists the titles of look-alikes that are not such."""

    def __init__(self, *words: str, never: str = "") -> None:
        self.words, self.never = _split(*words), _split(never)


class When:
    """An Enum or Literal field has this value when the document has one of these titles, and else its default."""

    def __init__(self, value: object, *titles: str) -> None:
        self.value, self.titles = value, _split(*titles)


@dataclass(frozen=True)
class Shape:
    """A regular expression that finds a text value on the page, such as a name that ends in a legal form."""

    pattern: str
    lines: int = 1
    """How many lines the value may take, from the one that matches."""


@dataclass(frozen=True)
class Role:
    """What the field is to the stages that need to know: layouts, settings and enrichment."""

    name: Literal["amount", "currency", "date", "sender", "sender_detail", "recipient"]


class Sum:
    """`terms` add up to `equals`. `lines.amount` is a column's sum, and `-discount` is taken away whatever its sign.

    Several Sums with one `name` are alternatives, of which one must hold.
    """

    def __init__(self, *terms: str, equals: str, name: str | None = None) -> None:
        self.terms, self.equals, self.name = terms, equals, name


class Product:
    """In a row's model: `terms` multiply to `equals`. It tells a table's columns apart, and rows may depart from it."""

    def __init__(self, *terms: str, equals: str) -> None:
        self.terms, self.equals = terms, equals


class Key:
    """`fields` name one document. With `also` equal too it is a duplicate; with `also` different it is reviewed."""

    def __init__(self, *fields: str, also: tuple[str, ...] = ()) -> None:
        self.fields, self.also = fields, also


def _split(*lists: str) -> tuple[str, ...]:
    return tuple(word.strip() for words in lists for word in words.split(",") if word.strip())
