"""What a schema's author can say beyond plain Pydantic: in a field's `Annotated`, or in any `ClassVar` of the model."""

from collections.abc import Sequence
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


class Marker:
    """Its `repr` goes into the schema's version, so that a changed word reads the documents again."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class Labels(Marker):
    """Captions printed before or above the value. Case, accents and punctuation do not count.

    `weak` captions count only where no proper one is printed, and a caption with a `never` word rules its value out.
    Each string may hold several, separated by commas. In a Sum's `adjust`, `sign` is 1 for amounts that are added and
    -1 for those that are taken away.
    """

    sign: int = 0

    def __init__(self, *words: str, weak: str = "", never: str = "", sign: Literal[-1, 0, 1] = 0) -> None:
        self.words, self.weak, self.never = _split(*words), _split(weak), _split(never)
        if sign:
            self.sign = sign


class Titles(Marker):
    """What documents of this schema call themselves. `never` lists the titles of look-alikes that are not such."""

    def __init__(self, *words: str, never: str = "") -> None:
        self.words, self.never = _split(*words), _split(never)


class When(Marker):
    """An Enum or Literal field has this value when the document has one of these titles, and else its default."""

    def __init__(self, value: object, *titles: str) -> None:
        self.value, self.titles = value, _split(*titles)


@dataclass(frozen=True)
class Shape(Marker):
    """A regular expression for what such text looks like: a name that ends in a legal form, a line with a street.

    Where a group named `wrapped` matches, the text began on the line above.
    """

    pattern: str


@dataclass(frozen=True)
class Role(Marker):
    """What the field is to the stages that need to know: layouts, settings and enrichment."""

    name: Literal[
        "amount", "currency", "date", "deadline", "sender", "sender_address", "sender_detail", "recipient",
        # Of Extra fields only:
        "recipient_address", "recipient_detail", "cited_document", "payment_days", "tax", "taxes", "tax_rate", "time",
    ]  # fmt: skip


@dataclass(frozen=True)
class Extra(Marker):
    """An optional field that is filled where XML or rules are sure of it, and else left empty.

    The model is never asked for it, and it has no part in the record's confidence or in whether that is accepted.
    """


class Sum(Marker):
    """`terms` add up to `equals`. A term is a field, a column such as `lines.amount`, or the Labels of an amount.

    A field or column with a minus before its name, such as `-lines.paid_out`, is subtracted.
    Amounts that `adjust` finds (by Labels or Xml), such as shipping, may be added or taken away to make it hold. Sums
    with one `name` are alternatives, of which one must hold. Without `must` it proves values, but fails no record.
    """

    subtracted: tuple[str, ...] = ()

    def __init__(
        self,
        *terms: str | Labels,
        equals: str | Labels,
        adjust: Sequence[object] = (),
        name: str | None = None,
        must: bool = True,
    ) -> None:
        bare = (term.removeprefix("-") if isinstance(term, str) else term for term in terms)
        self.terms, self.adjust, self.name, self.must = (*bare, equals), adjust, name, must
        if subtracted := tuple(term[1:] for term in terms if isinstance(term, str) and term.startswith("-")):
            self.subtracted = subtracted

    @property
    def signs(self) -> list[int]:
        """Of each term but the result."""
        return [-1 if term in self.subtracted else 1 for term in self.terms[:-1]]

    @property
    def paths(self) -> list[str]:
        return [term for term in self.terms if isinstance(term, str)]


@dataclass(frozen=True)
class Rate(Marker):
    """`part` is often a printed percentage `of` another field. Where it is, that supports both."""

    part: str
    of: str


class Product(Marker):
    """In a row's model: `terms` multiply to `equals`. It tells a table's columns apart, and checks each row."""

    def __init__(self, *terms: str, equals: str) -> None:
        self.terms, self.equals = terms, equals


class Totals(Marker):
    """In a row's model: captions of rows that are no items.

    A caption that starts with one of `words` closes the table or a section. One made only of `skip` words is passed by.
    """

    def __init__(self, *words: str, skip: str = "") -> None:
        self.words, self.skip = _split(*words), _split(skip)


class Key(Marker):
    """`fields` name one document. With `also` equal too it is a duplicate; with `also` different it is reviewed."""

    def __init__(self, *fields: str, also: tuple[str, ...] = ()) -> None:
        self.fields, self.also = fields, also


def _split(*lists: str) -> tuple[str, ...]:
    return tuple(word.strip() for words in lists for word in words.split(",") if word.strip())
