"""Keep a run's schemas in OUT, and load them again. This is the one place that runs code which an OUT names."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.errors import UsageError
from pipeline.run import trust
from pipeline.run.output.columns import keep_columns
from pipeline.run.process.duplicates import keep_roles
from pipeline.run.process.exported import note_upgrade
from pipeline.schema import Schema, from_source, load_schema
from pipeline.schema.load import BUILT_IN, is_built_in, read_source
from pipeline.settings import load_settings, origins
from pipeline.store import Store, schemas
from pipeline.store.schemas import StoredSchema


def keep_schemas(store: Store, given: Sequence[Schema]) -> None:
    for schema in given:
        note_upgrade(store, schema)
    schemas.save(store, [StoredSchema(s.name, s.version, s.source, s.path, s.model.__name__) for s in given])
    for schema in given:
        keep_roles(store, schema)
        keep_columns(store, schema)
        if is_built_in(schema.path):  # Once its install is gone, the path may not tell.
            store.put(f"built_in:{schema.name}", schema.path)


def stored_schema(store: Store, name: str, given: Sequence[Schema] = ()) -> Schema:
    """The schema of this name among those given, else as the last run had it. A built-in one is this install's."""
    if schema := next((schema for schema in given if schema.name == name), None):
        return schema
    stored = schemas.load(store, name)
    if not stored.source:
        raise UsageError(
            f"The schema {name} was given as a Python class, so {store.out} does not hold its code. "
            f"Give it again, with --schema FILE.py:{stored.model} or in Python with schema={stored.model}."
        )
    if trust.covers_code(stored.path, stored.source):
        return from_source(name, stored.source, stored.path, stored.model)
    if _built_in(store, stored):
        return load_schema(_spec(stored, BUILT_IN / Path(stored.path).name))
    if schema := _configured(name):
        return schema
    raise _not_trusted(store, stored)


def latest_schema(store: Store, name: str) -> Schema:
    """For `extract`: from its file while that is there, so that an edit or an upgrade counts."""
    stored = schemas.load(store, name)
    file = Path(stored.path)
    if _built_in(store, stored):  # A copy in ./schemas may have taken its place.
        return load_schema(_spec(stored, file.stem))
    if not file.is_file():
        return stored_schema(store, name)
    if not trust.covers_file(stored.path):
        raise _not_trusted(store, stored)
    return load_schema(_spec(stored, file))


def check_trusted(store: Store, given: Sequence[Schema]) -> None:
    """Refuse at once if the last run's schemas will be refused later."""
    for name in set(store.get("schemas", [])) - {schema.name for schema in given}:
        stored = schemas.load(store, name)
        usable = not stored.source or trust.covers_code(stored.path, stored.source) or _built_in(store, stored)
        if not (usable or _configured(name)):
            raise _not_trusted(store, stored)


def untrusted_code(store: Store) -> Iterator[tuple[str, str]]:
    """The path and text of all that commands on this OUT would run, and that the user has not given or confirmed."""
    for name in store.schema_names():
        stored = schemas.load(store, name)
        if not stored.source or _built_in(store, stored):
            continue
        sources = [] if trust.covers_code(stored.path, stored.source) else [stored.source]
        if Path(stored.path).is_file() and not trust.covers_file(stored.path):
            sources.append(read_source(Path(stored.path)))
        yield from ((stored.path, source) for source in dict.fromkeys(sources))


def _configured(name: str) -> Schema | None:
    """The user's own schema of this name, if rowmill.toml or the environment names it. The OUT has no say in that."""
    specs = [] if origins()["schemas"] == "default" else load_settings().schemas
    return next((schema for schema in map(load_schema, specs) if schema.name == name), None)


def _built_in(store: Store, stored: StoredSchema) -> bool:
    was = is_built_in(stored.path) or store.get(f"built_in:{stored.name}") == stored.path
    return was and (BUILT_IN / Path(stored.path).name).is_file()


def _spec(stored: StoredSchema, file: str | Path) -> str:
    """What was given as --schema, with this in the place of its file."""
    named = stored.name != Path(stored.path).stem and stored.model.isidentifier()
    return f"{file}:{stored.model}" if named else str(file)


def _not_trusted(store: Store, stored: StoredSchema) -> UsageError:
    return UsageError(
        f"This needs the schema {stored.name}, which is Python code that you have not given or confirmed, so it was "
        f"not run. Read and confirm it with `rowmill trust --out {shlex.quote(str(store.out))}`, or give your own "
        "file with --schema."
    )
