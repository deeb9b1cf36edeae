"""The look-ups that holds need. They are made before a record is accepted, and whatever `--enrich` says."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from pipeline.enrich import Enricher, Enrichment
from pipeline.enrich.catalog import find_lookup
from pipeline.errors import SchemaError
from pipeline.llm.model import Model
from pipeline.run.process.enrichment import StoredCache
from pipeline.schema import Schema
from pipeline.schema.holds import rules_of
from pipeline.settings import Settings
from pipeline.store import Entry, Store, holds, lookups
from pipeline.store.entry import fingerprint


class HoldLookups:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        model: Model | None = None,
        confirm: Callable[[str], bool] | None = None,
    ) -> None:
        self._store, self._settings, self._model, self._confirm = store, settings, model, confirm
        self._cache = StoredCache(store)
        self._enrichers: dict[Schema, Enricher] = {}

    def enricher(self, schema: Schema) -> Enricher:
        """Raises UsageError if a hold names a look-up that the schema cannot have."""
        if schema not in self._enrichers:
            names = [name for rule in rules_of(schema.model).values() for name in rule.lookups]
            for name in names:
                if any(tool.side_effects for tool in find_lookup(name, schema, self._settings, self._cache).tools):
                    raise SchemaError(
                        f"A hold of {schema.name} needs the look-up {name}, whose side effects would then happen to "
                        "held records too. Give the hold a look-up that only reads."
                    )
            settings = self._settings.model_copy(update={"enrich": names})
            self._enrichers[schema] = Enricher(schema, settings, self._model, self._cache, self._confirm)
        return self._enrichers[schema]

    def results(self, entry: Entry, schema: Schema) -> dict[str, Any] | None:
        """In their columns' types. None while the entry's values have not been looked up."""
        columns = self.enricher(schema).columns
        if (stored := holds.looked_up(self._store, entry.id, self._basis(entry, schema))) is None:
            return None
        return {name: v if v is None else _adapter(columns[name]).validate_python(v) for name, v in stored.items()}

    def make(self, entry: Entry, schema: Schema) -> Enrichment | None:
        """Call it outside a transaction. What may work on a later try is not kept, so the hold goes on waiting."""
        store, enricher = self._store, self.enricher(schema)
        if not enricher.columns:
            return None
        result = enricher.enrich(entry.reading.fields, store.document(entry.id) if enricher.needs_document else None)
        with store.transaction():
            self._cache.flush()
            lookups.add_usage(store, entry.id, result.model_calls, result.prompt_tokens, result.output_tokens)
            if not result.retry:
                holds.save_lookups(store, entry.id, self._basis(entry, schema), result.columns)
        return result

    def _basis(self, entry: Entry, schema: Schema) -> str:
        return fingerprint(entry.reading.fields, self.enricher(schema).version)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
