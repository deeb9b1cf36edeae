"""The accepted records that a correction contradicts."""

from typing import Any, NamedTuple

from pipeline.record import Record, value_at
from pipeline.run.process.differences import Changes, shown
from pipeline.store import Store, contradictions


class Contradiction(NamedTuple):
    id: str
    source: str
    changes: Changes
    """By path, the value that is exported and the one that would take its place."""

    def lines(self) -> list[str]:
        return [f"{path} is {shown(old)}, but would be {shown(new)}" for path, (old, new) in self.changes.items()]


def contradiction(record: Record, new: dict[str, Any]) -> Contradiction:
    changes = {path: [value_at(record.reading.fields, path), value] for path, value in new.items()}
    return Contradiction(record.id, record.source, changes)


def contradicted_by(store: Store, id: str) -> list[Contradiction]:
    """The exported rows that `correct_record(out, id, siblings=True)` would change."""
    with store.transaction(write=False):
        found = contradictions.of_siblings(store, store.find(id))
        records = (store.record(other) for other in found if store.status(other) == "accepted")
        return [contradiction(record, {each.path: each.value for each in found[record.id]}) for record in records]
