"""From a call's options to its settings and schemas."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipeline.config import out_folder
from pipeline.errors import UsageError
from pipeline.run.registry import stored_schema
from pipeline.schema import Schema, load_schema
from pipeline.schema.load import BUILT_IN, is_built_in
from pipeline.settings import Settings, load_settings, origins
from pipeline.store import Store
from pipeline.store import schemas as stored
from pipeline.store.database import NAME

Spec = str | Path | type[BaseModel] | Schema
Specs = Spec | Sequence[Spec] | None


def load_schemas(specs: Specs) -> list[Schema]:
    listed = [specs] if isinstance(specs, str | Path | type | Schema) else list(specs or ())
    parts = [part for spec in listed for part in (spec.split(",") if isinstance(spec, str) else [spec])]
    parts = [part.strip() if isinstance(part, str) else part for part in dict.fromkeys(parts) if part]
    schemas = [part if isinstance(part, Schema) else load_schema(part) for part in parts]
    names = [schema.name for schema in schemas]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two schemas are named {twice}, and their files would be too. Rename one.")
    return schemas


def schemas_for(specs: Specs, settings: Settings, options: Mapping[str, Any]) -> list[Schema]:
    """Those that are given, else those of OUT's last `extract`, else the default."""
    if not specs and origins(options)["schemas"] == "default" and (settings.out / NAME).is_file():
        with Store(settings.out) as store:
            specs = [_remembered(store, name) for name in store.get("schemas", [])]
    return load_schemas(specs or settings.schemas)


def _remembered(store: Store, name: str) -> Spec:
    """A built-in one from this install. Another from its file while that is there, so that an edit counts."""
    path, model = stored.load(store, name)[-2:]
    file = Path(path)
    if is_built_in(path) or (store.get(f"built_in:{name}") == path and (BUILT_IN / file.name).is_file()):
        return name if file.stem == name else f"{file.stem}:{model}"  # A copy in ./schemas may have taken its place.
    if not file.is_file():
        return stored_schema(store, name)
    return load_schema(f"{path}:{model}" if name == model.lower() else path)


@contextmanager
def opened(out: str | Path | None, options: Mapping[str, Any] = {}) -> Iterator[tuple[Store, Settings]]:
    """An OUT that exists, with the settings of its last `extract` beneath those that are given now."""
    with Store(out_folder(out)) as store:
        yield store, load_settings({**options, "out": store.out}, store.get("settings", {}))
