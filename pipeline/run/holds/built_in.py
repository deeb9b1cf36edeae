"""The holds that every schema with the right Roles has. They never withdraw a value that is exported already."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from pipeline.problems import problem
from pipeline.record import Problem, value_at
from pipeline.run.holds.context import StoreContext
from pipeline.run.process import senders
from pipeline.run.process.differences import comparable
from pipeline.schema import Field, Schema
from pipeline.store import holds
from pipeline.store.entry import fingerprint
from pipeline.values import fold, names
from pipeline.words import listed

_RECENT = 5
"""The sender's newest documents that are searched for an account which they print beside the one that was taken."""
_HABIT = 3
"""Documents without an account, from which a sender is known to be paid in another way."""
_TAX_NUMBER_DIGITS = 6
"""An own name with as many digits is a tax number."""


class Objection(NamedTuple):
    problem: Problem
    key: str
    """Stands for the rule and what it objects to."""


def new_account(context: StoreContext) -> Iterator[Objection]:
    """A sender that has accepted documents asks to be paid into an account that none of them has."""
    store, entry = context.store, context.entry
    for field in _accounts(context.schema):
        if not ((account := _new_value(context, field)) and (sender := senders.identify(store, entry))):
            continue
        key = fingerprint("new_account", sender, comparable(account, "text"))
        newest = holds.newest_of_sender(store, entry, sender, _RECENT)
        different = {id: value for id, fields in newest if (value := value_at(fields, field.path)) != account}
        was_held = _was_held(context, key)
        if not newest or (not was_held and (len(different) < len(newest) or _is_the_first(context, different))):
            continue
        # Once it is held, only a person's release of this account counts, so that undoing a release holds again.
        if not (_used(context, field, sender, key if was_held else None) or _all_print(context, different, account)):
            earlier = next(filter(None, different.values()), "none")
            yield Objection(problem("new_account", field.path, account=account, earlier=earlier), key)


def other_addressee(context: StoreContext) -> Iterator[Objection]:
    """Something to be paid is addressed to none of the user's own names."""
    schema = context.schema
    field, payable = schema.role("recipient"), schema.role("amount") and (schema.role("deadline") or _accounts(schema))
    if not (field and payable and (name := _new_value(context, field))):
        return
    key = fingerprint("other_addressee", names.spelling(name))
    own = [each for each in context.own if sum(map(str.isdigit, each)) < _TAX_NUMBER_DIGITS]
    # A run that lacks `own` by mistake must not lift the holds of the runs that had it.
    foreign = not any(_is(name, each) for each in own) if own else _was_held(context, key)
    if foreign:
        yield Objection(problem("other_addressee", field.path, name=name), key)


BUILT_IN: dict[str, Callable[[StoreContext], Iterator[Objection]]] = {
    "new_account": new_account,
    "other_addressee": other_addressee,
}


def _accounts(schema: Schema) -> list[Field]:
    return [field for field in schema.fields.values() if field.kind == "iban" and field.role == "sender_detail"]


def _new_value(context: StoreContext, field: Field) -> str | None:
    """The field's value, unless the record is exported with it."""
    value = value_at(context.entry.reading.fields, field.path)
    exported = value_at(context.before.exported, field.path)
    return str(value) if value and comparable(value, "text") != comparable(exported, "text") else None


def _was_held(context: StoreContext, key: str) -> bool:
    return any(hold["key"] == key for hold in context.before.holds)


def _is_the_first(context: StoreContext, earlier: Mapping[str, str | None]) -> bool:
    """The sender's one or two documents have no bank details at all, as a credit note or a paid invoice may not."""
    if len(earlier) >= _HABIT or any(earlier.values()):
        return False
    captions = [f" {fold(phrase)} " for phrase in (*listed("iban"), *listed("account_number"), *listed("bank_detail"))]
    texts = (f" {fold(document.text)} " if document else None for document in map(context.store.document, earlier))
    return all(text and not any(caption in text for caption in captions) for text in texts)


def _used(context: StoreContext, field: Field, sender: str, released: str | None) -> bool:
    """Whether an accepted record of the sender has this record's account, and the `released` key if one is given."""
    same = context.others(context.schema, {field.path: value_at(context.entry.reading.fields, field.path)})
    return any(other.sender == sender and (released is None or released in other.released) for other in same)


def _all_print(context: StoreContext, ids: Collection[str], account: str) -> bool:
    """One mention is not enough, as that may be the announcement of a false account."""
    wanted, documents = comparable(account, "text"), map(context.store.document, ids)
    return bool(ids) and all(document and wanted in comparable(document.text, "text") for document in documents)


def _is(printed: str, own: str) -> bool:
    """A department or a person may follow or precede the name, after a comma or the like."""
    parts = [printed, *re.split(r"[,;/|(]| [-–] ", printed)]
    return any(names.stem(part) == names.stem(own) for part in parts)
