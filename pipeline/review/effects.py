"""What a save did to other records. `EFFECTS` in static/saves.js has the heading of each kind."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from pipeline.run.edit.corrections import Correction, follow_up
from pipeline.run.edit.siblings import Contradiction, contradicted_by
from pipeline.run.options import Specs
from pipeline.store import Store, layouts
from pipeline.store import review as queries

_NAMED = 20
"""Of each kind, the records that the page names. It counts the rest."""
BATCH = 100
"""Of a layout's queued records, and of its accepted ones, those read in one turn. Together they take a few seconds."""


@dataclass
class FollowUp:
    """Reads a save's layout again in turns, so that a large layout does not hold up later saves."""

    correction: Correction
    turns: int = 0
    done: bool = False
    """All were read, or a whole turn found nothing. The rest are then likely to read the same, and wait for a run."""
    queued: list[str] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)
    """With `queued`, the records that are still to be read."""
    changed: dict[str, dict[str, str]] = field(default_factory=dict)
    """By id, each record that changed, with its kind of effect."""
    contradicted: dict[str, Any] | None = None

    def take_turn(self, out: Path, schemas: Specs, learn: bool) -> Self:
        correction, id = self.correction, self.correction.record.id
        with Store(out) as store:
            if not self.turns:
                self.queued, self.accepted = (
                    layouts.stale_ids(store, correction.schema, correction.layouts, id, accepted=accepted)
                    for accepted in (False, True)
                )
            batch = self.queued[:BATCH] + self.accepted[:BATCH]
            waited = queries.waiting_ids(store) | set(correction.changed) - set(correction.applied)
            changed = follow_up(out, correction, schemas, only=batch, learn=learn)
            for other, source, status in queries.sources_and_statuses(store, changed):
                kind = "released" if status == "accepted" and other in waited else "changed"
                self.changed.setdefault(other, {"id": other, "source": source, "kind": kind})
            found = contradicted_by(store, id)
            self.contradicted = _offer(store, id, found)
        del self.queued[:BATCH], self.accepted[:BATCH]
        self.done = not (self.queued or self.accepted) or {*changed, *(each.id for each in found)}.isdisjoint(batch)
        self.correction = replace(correction, changed=[], applied=[])  # Those may be exported from now on.
        self.turns += 1
        return self

    def skip_reading(self) -> None:
        """The next turn is then the last, and reads none of the layout's records."""
        self.correction, self.queued, self.accepted = replace(self.correction, layouts=[]), [], []

    def effects(self) -> dict[str, Any]:
        """The records that the save has released, changed or contradicted so far."""
        effects: dict[str, Any] = {"done": self.done, "unread": len(self.queued) + len(self.accepted)}
        for kind in ("released", "changed"):
            records = [record for record in self.changed.values() if record["kind"] == kind]
            effects[kind] = {"count": len(records), "records": records[:_NAMED]}
        return effects | {"contradicted": self.contradicted}


def contradictions_of(store: Store, id: str) -> dict[str, Any] | None:
    """The accepted records that "Apply to all" for this record would change, with their old and new values."""
    return _offer(store, id, contradicted_by(store, id))


def _offer(store: Store, id: str, found: list[Contradiction]) -> dict[str, Any] | None:
    if not found:
        return None
    cause = {"id": id, "source": store.find(id).source}
    named = [each._asdict() for each in found[:_NAMED]]
    return {"cause": cause, "revision": store.revision(id), "count": len(found), "records": named}
