"""From a call's options to its settings and schemas."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipeline.config import out_folder
from pipeline.errors import UsageError
from pipeline.run import trust
from pipeline.run.stored_schemas import latest_schema
from pipeline.schema import Schema, load_schema
from pipeline.schema.load import BUILT_IN
from pipeline.settings import Settings, load_settings, origins
from pipeline.store import Store
from pipeline.store.database import NAME

log = logging.getLogger(__name__)

Spec = str | Path | type[BaseModel] | Schema
Specs = Spec | Sequence[Spec] | None


def load_schemas(specs: Specs) -> list[Schema]:
    """Load what the user has given. From now on, commands may run the copies of it that an OUT holds."""
    schemas = [spec if isinstance(spec, Schema) else load_schema(spec) for spec in _listed(specs)]
    for schema in schemas:
        if schema.source and Path(schema.path).parent != BUILT_IN.resolve():
            trust.add(schema.path, schema.source)
    names = [schema.name for schema in schemas]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two schemas are named {twice}, and their files would be too. Rename one.")
    return schemas


def _listed(specs: Specs) -> list[Spec]:
    listed = [specs] if isinstance(specs, str | Path | type | Schema) else list(specs or ())
    parts = [part for spec in listed for part in (map(str.strip, spec.split(",")) if isinstance(spec, str) else [spec])]
    return [part for part in dict.fromkeys(parts) if part]


def schemas_for(specs: Specs, settings: Settings, options: Mapping[str, Any]) -> list[Schema]:
    """Those that are given, else those of OUT's last `extract`, else the default."""
    if not specs and origins(options)["schemas"] == "default" and (settings.out / NAME).is_file():
        with Store(settings.out) as store:
            specs = [latest_schema(store, name) for name in store.get("schemas", [])]
    return load_schemas(specs or settings.schemas)


@contextmanager
def opened(out: str | Path | None, options: Mapping[str, Any] = {}) -> Iterator[tuple[Store, Settings]]:
    """An OUT that exists, with the settings of its last `extract` beneath those that are given now."""
    with Store(out_folder(out)) as store:
        yield store, load_settings({**options, "out": store.out}, _remembered_settings(store, options))


def settings_for(out: str | Path | None, options: Mapping[str, Any]) -> Settings:
    """As `opened` gives them, for an OUT that need not exist yet."""
    if not (out_folder(out) / NAME).is_file():
        return load_settings({**options, "out": out})
    with opened(out, options) as (_, settings):
        return settings


def _remembered_settings(store: Store, options: Mapping[str, Any]) -> dict[str, Any]:
    """Without the places outside OUT that this user has not named for it."""
    kept: dict[str, Any] = store.get("settings", {})
    for names in (["db"], ["file_as", "file_in"]):
        if all(name not in kept or trust.covers_destination(store.out, name, kept[name]) for name in names):
            continue
        if origins(options)[names[0]] == "default":
            flag = f"--{names[0].replace('_', '-')}"
            log.warning(
                "The last run had %s, which you have not given for this OUT. Give it to `rowmill export`.", flag
            )
        kept = {name: value for name, value in kept.items() if name not in names}
    return kept
