"""Know a container's stored parts again, though another version of a reader spells their names differently."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pipeline.read import Part
from pipeline.run.process.stages import pieces
from pipeline.schema import Schema
from pipeline.store import Store, files
from pipeline.store.packing import pack


def follow_names(store: Store, hash: str, parts: Sequence[Part], schemas: list[Schema]) -> None:
    """Give the file's records the names that its parts have now. They keep their ids, and all that people did."""
    if not any(part.name for part in parts):
        return
    query = "SELECT part FROM records WHERE hash = ? AND verdict != 'failed' ORDER BY +n"
    stored = dict.fromkeys(store.column(query, hash))
    names = {part.name for part in parts}
    if not (lost := [name for name in stored if name and name not in names]):
        return
    free = [part for part in parts if part.name and part.name not in stored]
    pairs = _by_content(store, hash, lost, free, schemas)
    pairs |= _by_name([name for name in lost if name not in pairs], {part.name for part in free} - {*pairs.values()})
    with store.transaction():
        for old, new in pairs.items():
            for entry in store.entries("hash = ? AND part = ? AND verdict != 'failed'", hash, old):
                query = "UPDATE records SET part = ?, source = ? WHERE id = ?"
                store.db.execute(query, (new, f"{entry.name}/{new}", entry.id))


def _by_content(store: Store, hash: str, lost: list[str], free: list[Part], schemas: list[Schema]) -> dict[str, str]:
    """The text outlasts a change to the boxes, and the digest a fresh OCR. A stack must match in all its documents."""
    holders = defaultdict(set)
    for part in free:
        for document in pieces(part.document, schemas) if part.document else ():
            for mark in (document.text, files.digest_of(pack(document))):
                holders[mark].add(part.name)

    def matches(old: str) -> Iterator[set[str]]:
        for entry in store.entries("hash = ? AND part = ? AND verdict != 'failed'", hash, old):
            document = store.document(entry.id)
            yield holders.get(entry.digest or "-") or (holders[document.text] if document else set())

    order = {part.name: place for place, part in enumerate(free)}
    pairs: dict[str, str] = {}
    for old in lost:
        if found := sorted(set.intersection(*matches(old)).difference(pairs.values()), key=order.__getitem__):
            pairs[old] = next((name for name in found if _plain(name) == _plain(old)), found[0])
    return pairs


def _by_name(lost: list[str], free: set[str]) -> dict[str, str]:
    """For a part that reads differently now, or is locked: only where no other name could be meant."""
    alike: dict[bytes, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((lost, free)):
        for name in names:
            alike[_plain(name)][side].append(name)
    return {old[0]: new[0] for old, new in alike.values() if len(old) == len(new) == 1}


def _plain(name: str) -> bytes:
    """What all encodings agree on."""
    return name.encode("ascii", "ignore")
