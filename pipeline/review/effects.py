"""What a save did to other records. `EFFECTS` in static/saves.js has the heading of each kind."""

from pathlib import Path
from typing import Any

from pipeline.run.edit.corrections import Correction, follow_up
from pipeline.run.edit.siblings import contradicted_by
from pipeline.run.options import Specs
from pipeline.store import Store
from pipeline.store import review as queries

_NAMED = 20
"""Of each kind, the records that the page names. It counts the rest."""


def effects_of(out: Path, correction: Correction, schemas: Specs) -> dict[str, Any]:
    """Read the layout's other records again. Gives those that the save released, changed or contradicts."""
    with Store(out) as store:
        waited = queries.waiting_ids(store) | set(correction.changed) - set(correction.applied)
        changed = follow_up(out, correction, schemas)
        kinds: dict[str, list[dict[str, str]]] = {"released": [], "changed": []}
        for id, source, status in queries.sources_and_statuses(store, changed):
            kind = "released" if status == "accepted" and id in waited else "changed"
            kinds[kind].append({"id": id, "source": source})
        effects = {kind: {"count": len(records), "records": records[:_NAMED]} for kind, records in kinds.items()}
        if found := contradictions_of(store, correction.record.id):
            effects["contradicted"] = found
    return effects


def contradictions_of(store: Store, id: str) -> dict[str, Any] | None:
    """The accepted records that "Apply to all" for this record would change, with their old and new values."""
    if not (found := contradicted_by(store, id)):
        return None
    cause = {"id": id, "source": store.find(id).source}
    named = [each._asdict() for each in found[:_NAMED]]
    return {"cause": cause, "revision": store.revision(id), "count": len(found), "records": named}
