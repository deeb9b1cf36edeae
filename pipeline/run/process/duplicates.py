"""Save a record among the others: the same document is exported once, and a near miss goes to a person."""

from collections.abc import Iterable

from pipeline.run.process import senders
from pipeline.run.process.matching import Match, Matcher, outline, set_keys
from pipeline.schema import Schema
from pipeline.store import Entry, Store, files, keys


def keep_roles(store: Store, schema: Schema) -> None:
    """Note what comparing needs of the schema. Where that is new, its records get new keys and keep their state."""
    senders.keep_paths(store, schema)
    if (known := outline(schema)) != store.get(f"outline:{schema.name}"):
        store.put(f"outline:{schema.name}", known)
        for entry in keys.of_schema(store, schema.name):
            set_keys(entry, schema)
            keys.save_keys(store, entry)


def save(store: Store, entry: Entry, packed: bytes | None = None, data: bytes | None = None) -> list[str]:
    """Write the entry, in the caller's transaction. Gives the other records whose state that changed."""
    was, entry.sender = keys.standing(store, entry.id), senders.identify(store, entry)
    # Of two records that were both let through, reading the first again must not make it the second's duplicate.
    stays = (
        was.accepted
        and (was.key, was.whole_key) == (entry.key, entry.whole_key)
        and (was.sender == entry.sender or not entry.fixed)
        and entry.verdict == "accepted"
        and not entry.clash
    )
    if stays:
        entry.status, entry.duplicate_of = "accepted", None
    replaced = [] if stays else _place(store, entry, packed)
    store.save(entry, packed)
    senders.remember(store, entry)
    files.keep_original(store, entry, data)
    changed = _supersede(store, entry, replaced)
    if not stays and entry.status == "accepted":
        return changed + _look_again(store, keys.affected(store, entry, was.key))
    if stays or was.clash or entry.clash:
        return changed + _look_again(store, keys.followers(store, entry))
    if was.accepted:  # Nothing can repeat it now, so the others with its key stay as they are.
        return changed + _look_again(store, keys.pointing_to(store, entry))
    return changed


def remove(store: Store, entry: Entry) -> list[str]:
    store.delete(entry.id)
    files.keep_original(store, entry)
    return _look_again(store, keys.affected(store, entry, entry.key))


def resembles_another(store: Store, entry: Entry) -> bool:
    """Whether there is an accepted record that a person could say it repeats."""
    return bool(entry.duplicate_of) or any(m.other.status == "accepted" for m in Matcher(store, entry).matches())


def _place(store: Store, entry: Entry, packed: bytes | None = None) -> list[Entry]:
    """Set the entry's state among the others. Gives the records that it replaces."""
    entry.status, entry.duplicate_of, entry.clash, entry.clash_cause = entry.verdict, None, None, None
    if entry.not_duplicate or entry.verdict in ("skipped", "failed"):
        return []
    first = keys.successor(store, entry) or keys.same_document(store, entry)
    matches = [] if first else list(Matcher(store, entry, packed).matches())
    clashes = [match for match in matches if match.relation == "clashes" and match.other.status == "accepted"]
    if first := first or _first(entry, matches):
        entry.status, entry.duplicate_of = "duplicate", first
    elif clashes:
        entry.status = "retry" if entry.verdict == "retry" else "review"
        entry.clash, entry.clash_cause = clashes[0].other.id, clashes[0].cause
    return [match.other for match in matches if match.relation == "replaces" and entry.status == "accepted"]


def _first(entry: Entry, matches: list[Match]) -> str | None:
    """The record that the entry repeats, by comparison or by a person's word."""
    repeated = [match for match in matches if match.relation == "repeats"]
    confirmed = [match for match in matches if entry.confirmed_duplicate and match.other.status == "accepted"]
    return next((match.other.id for match in repeated + confirmed), None)


def _supersede(store: Store, entry: Entry, replaced: list[Entry]) -> list[str]:
    """The records of a file that was saved over become duplicates of the new one, and their own duplicates too."""
    for old in replaced:
        for each in (old, *keys.duplicates_of(store, old)):
            each.replaced_by = each.duplicate_of = entry.id
            each.status, each.clash, each.clash_cause = "duplicate", None, None
            keys.save_status(store, each)
            files.keep_original(store, each)
    return [old.id for old in replaced]


def _look_again(store: Store, others: Iterable[Entry]) -> list[str]:
    changed = []
    for other in sorted(others, key=lambda other: other.verdict != "accepted"):
        before = other.status, other.duplicate_of, other.clash, other.clash_cause
        replaced = _place(store, other)
        if (after := (other.status, other.duplicate_of, other.clash, other.clash_cause)) != before:
            keys.save_status(store, other)
            files.keep_original(store, other)
            changed += [other.id] * (after[:3] != before[:3]) + _supersede(store, other, replaced)
    return changed
