"""Which part of a transaction each field of a row model asks for."""

from functools import lru_cache
from typing import Literal

from pipeline.extract.witnesses.tables.ledger.captions import caption, says
from pipeline.extract.witnesses.tables.rows import NUMERIC
from pipeline.schema import Field
from pipeline.schema.markers import Labels, Product

Part = Literal["date", "value_date", "description", "amount", "paid_out", "paid_in", "balance", "direction"]


@lru_cache(maxsize=256)
def parts(item: Field) -> dict[str, Part]:
    """By path, for the fields that ask for one. Nothing, unless the model is that of a dated amount."""
    if item.kind != "object" or item.declared(Product):
        return {}
    found: dict[Part, str] = {}
    for leaf in sorted(item.leaves, key=lambda each: not each.required):
        if part := _part(leaf, item):
            found.setdefault(part, leaf.path)
    has_amount = "amount" in found or {"paid_out", "paid_in"} <= found.keys()
    return {path: part for part, path in found.items()} if "date" in found and has_amount else {}


@lru_cache(maxsize=256)
def is_signed(item: Field) -> bool:
    """Whether the description of its amount asks for a sign."""
    amounts = (leaf for leaf in item.leaves if parts(item).get(leaf.path) == "amount")
    return any(says("signed_amount", leaf.description) for leaf in amounts)


def has_two_ways(item: Field) -> bool:
    """Whether it asks which way the money went."""
    return is_signed(item) or not {"paid_out", "direction"}.isdisjoint(parts(item).values())


def unread(item: Field) -> list[Field]:
    """The fields that are no part of a transaction."""
    return [leaf for leaf in item.leaves if leaf.path not in parts(item)]


def balance_named(field: Field) -> str | None:
    """`opening` or `closing`, for a field outside the rows that is called such a balance."""
    named = caption(wording(field)) if field.kind == "number" else ""
    return named if named in ("opening", "closing") else None


def wording(field: Field) -> str:
    """A field's name and labels."""
    markers: list[Labels] = field.markers(Labels)
    return " ".join([field.name.replace("_", " "), *(word for marker in markers for word in marker.words[:1])])


def direction(field: Field, amount_is_negative: bool) -> object:
    """The choice that stands for money out or for money in, if the field has just one such."""
    key = "money_out" if amount_is_negative else "money_in"
    fitting = [choice for choice in field.choices if says(key, str(choice).replace("_", " "))]
    return fitting[0] if len(fitting) == 1 else None


def _part(leaf: Field, item: Field) -> Part | None:
    name = wording(leaf)
    if leaf.kind == "date":
        several = sum(other.kind == "date" for other in item.leaves) > 1
        return "value_date" if several and says("value_date", name) else "date"
    if leaf.kind == "text":
        only = sum(other.kind == "text" for other in item.leaves) == 1
        return "description" if only or says("transaction_text", name) else None
    if leaf.kind == "choice":
        return "direction" if len(leaf.choices) == 2 and direction(leaf, True) and direction(leaf, False) else None
    return _amount_part(leaf, item) if leaf.kind in NUMERIC else None


def _amount_part(leaf: Field, item: Field) -> Part | None:
    if part := _named_amount(leaf):
        return part
    unnamed = [other for other in item.leaves if other.kind in NUMERIC and not _named_amount(other)]
    return "amount" if len(unnamed) == 1 or leaf.name == "amount" else None


def _named_amount(leaf: Field) -> Part | None:
    name = wording(leaf)
    if says("balance", name):
        return "balance"
    out, paid_in = says("money_out", name), says("money_in", name)
    return None if out == paid_in else "paid_out" if out else "paid_in"
