"""Look-ups for the accepted records that lack them."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence

import orjson

from pipeline.enrich import Cache, Enricher, Enrichment, enrichment_names
from pipeline.errors import UsageError
from pipeline.export import Summary
from pipeline.llm.model import Model
from pipeline.record import add_usage
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Store, lookups

log = logging.getLogger(__name__)


class StoredCache:
    """Tools run in threads of their own, and share the store's connection while its own thread waits for them."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._new: dict[str, str] = {}

    def get(self, key: str) -> str | None:
        with self._lock:
            return self._new.get(key) or lookups.cached(self._store, key)

    def put(self, key: str, value: str) -> None:
        with self._lock:
            if key.startswith("done:"):  # A side effect must be on record even if the run is killed the next moment.
                with self._store.transaction():
                    lookups.cache(self._store, [(key, value)])
            else:
                self._new[key] = value

    def flush(self) -> None:
        with self._lock:
            lookups.cache(self._store, self._new.items())
            self._new.clear()


def enrichers(
    settings: Settings,
    schemas: Sequence[Schema],
    model: Model | None,
    cache: Cache,
    confirm: Callable[[str], bool] | None = None,
) -> dict[str, Enricher]:
    """By schema. Raises UsageError for bad settings."""
    made: dict[str, Enricher] = {}
    if not settings.enrich:
        return made
    # In a mixed folder, a look-up is for the schemas that can have it. It is an error only if none can.
    refusals: dict[str, list[UsageError]] = {name: [] for name in settings.enrich}
    for schema in schemas:
        names = []
        for name in settings.enrich:
            try:
                Enricher(schema, settings.model_copy(update={"enrich": [name]}), model, cache)
                names.append(name)
            except UsageError as error:
                refusals[name].append(error)
                if name in enrichment_names(schema) and len(schemas) > 1:
                    log.warning("%s", error)
        if names:
            own = settings.model_copy(update={"enrich": names})
            made[schema.name] = Enricher(schema, own, model, cache, confirm)
    for errors in refusals.values():
        if len(errors) == len(schemas):
            raise errors[0]
    return made


class EnrichmentStage:
    """Refuses bad settings when it is made, which is before any document is read."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        schemas: Sequence[Schema],
        model: Model | None,
        confirm: Callable[[str], bool] | None = None,
    ) -> None:
        self._store, self._cache, self._model = store, StoredCache(store), model
        self._enrichers = enrichers(settings, schemas, model, self._cache, confirm)

    def pending(self) -> list[str]:
        """Records that were not enriched in this way, or whose look-up may work on a later try."""
        return [id for name, each in self._enrichers.items() for id in lookups.pending(self._store, name, each.version)]

    def enrich(self, ids: Iterable[str], summary: Summary) -> None:
        """What the look-ups did and cost is added to `summary`."""
        store = self._store
        for name, each in self._enrichers.items():
            store.put(f"columns:{name}", {column: kind.__name__ for column, kind in each.columns.items()})
        for id in ids:
            if (row := lookups.accepted_fields(store, id)) is None:
                continue
            name, fields = row
            enricher = self._enrichers[name]
            result = enricher.enrich(orjson.loads(fields), store.document(id) if enricher.needs_document else None)
            with store.transaction():
                self._cache.flush()
                if result.model_calls:
                    lookups.add_usage(store, id, result.model_calls, result.prompt_tokens, result.output_tokens)
                lookups.save(
                    store, id, fields, result.columns, None if result.retry else enricher.version, result.trace
                )
            self._count(result, summary)
            for problem in result.problems:
                log.info("%s  %s", id, problem)

    def _count(self, result: Enrichment, summary: Summary) -> None:
        summary.lookups_done += result.done
        summary.lookups_failed += len(result.problems)
        if result.model_calls and self._model:
            summary.model = self._model.name
            add_usage(summary, result)
