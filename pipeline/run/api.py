"""The commands, as Python functions. `options` are settings, named as in rowmill.toml."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.config import out_folder
from pipeline.errors import UsageError
from pipeline.export import Summary
from pipeline.llm.model import Model
from pipeline.record import Record, Status
from pipeline.run.ingest.scan import check_folder
from pipeline.run.options import Specs, load_schemas, opened, schemas_for
from pipeline.run.output import exports
from pipeline.run.output.filing import check_filing
from pipeline.run.stored_schemas import stored_schema
from pipeline.schema import Schema
from pipeline.settings import Settings, load_settings
from pipeline.store import File, Store, backlog, holds

Out = str | Path | None


def extract_folder(
    folder: str | Path,
    schema: Specs = None,
    out: Out = None,
    *,
    model: str | Model | None = None,
    progress: bool = False,
    confirm: Callable[[str], bool] | None = None,
    **options: Any,
) -> Summary:
    """Read what is new in a folder, work through the queue, and write OUT's files.

    `schema` is a name, a FILE.py, a Pydantic class, or several. `confirm` may allow a tool that has side effects.
    """
    return _extract(folder, schema, out, None, model=model, progress=progress, confirm=confirm, **options)


def watch_folder(folder: str | Path, schema: Specs = None, out: Out = None, **options: Any) -> Iterator[Summary]:
    """`extract_folder` now and whenever whole files have arrived, until `max_time`. Gives each run's summary."""
    from pipeline.run.ingest.arrivals import Arrivals
    from pipeline.run.watch import watch

    def extract(only: Container[File], seconds: float | None) -> Summary:
        options["max_time"] = seconds
        summary = _extract(folder, schema, out, only, **options)
        with Store(settings.out) as store:
            arrivals.lists = holds.files_asked(store)
        return summary

    given = {name: value for name, value in options.items() if name not in ("model", "progress", "confirm")}
    root, _, settings = _checked(folder, schema, {**given, "out": out})
    arrivals = Arrivals(root, settings.out)
    return watch(arrivals, extract, settings.max_time)


def _extract(
    folder: str | Path,
    schema: Specs,
    out: Out,
    only: Container[File] | None,
    *,
    model: str | Model | None = None,
    progress: bool = False,
    confirm: Callable[[str], bool] | None = None,
    **options: Any,
) -> Summary:
    from pipeline.run.session import Run, run

    name, own = (model, None) if isinstance(model, str) else (None, model)
    root, schemas, settings = _checked(folder, schema, {**options, "out": out, "model": name})
    with Store(settings.out, create=True) as store:
        work = partial(Run.folder, root=root, only=only)
        return run(store, settings, schemas, work, model=own, remember=True, show_progress=progress, confirm=confirm)


def _checked(folder: str | Path, schema: Specs, options: dict[str, Any]) -> tuple[Path, list[Schema], Settings]:
    """The absolute folder, the schemas and the settings. Raises for a fault in any of them."""
    settings = load_settings(options)
    schemas = schemas_for(schema, settings, options)
    if not schemas:
        raise UsageError("No schema was given. Name one with --schema.")
    root = check_folder(Path(folder).expanduser(), settings.out)
    check_filing(settings, schemas, root)
    return root, schemas, settings


def retry_records(
    out: Out = None,
    ids: Sequence[str] = (),
    *,
    everything: bool = False,
    schema: Specs = None,
    model: str | Model | None = None,
    progress: bool = False,
    confirm: Callable[[str], bool] | None = None,
    **options: Any,
) -> Summary:
    """Read the queue again, or the records named, or everything. Earlier answers are not used; people's values are."""
    from pipeline.run.session import Run, run

    if ids and everything:
        raise UsageError("Give either record ids or --all.")
    name, own = (model, None) if isinstance(model, str) else (None, model)
    with opened(out, {**options, "model": name}) as (store, settings):
        named = [store.find(id).schema for id in ids]
        queued = backlog.schema_names(store, only_queued=not everything)
        names = filter(None, [*store.get("schemas", []), *(named or queued)])
        schemas = load_schemas(schema) or [stored_schema(store, name) for name in dict.fromkeys(names)]
        if not schemas:
            raise UsageError(f"{store.out} holds no records. Run `rowmill extract` first.")
        work = partial(Run.chosen, ids=ids, everything=everything)
        return run(store, settings, schemas, work, model=own, show_progress=progress, confirm=confirm)


def list_records(out: Out = None, status: Status | None = None) -> Iterator[Record]:
    """Every record and unreadable file, by source."""
    with Store(out_folder(out)) as store:
        yield from store.records([status] if status else [], evidence=True)


def export_records(out: Out = None, *, schema: Specs = None, **options: Any) -> list[Path]:
    """Write OUT's files again, and bring the database and the filing up to date."""
    with opened(out, options) as (store, settings):
        tables = exports.write_tables(store, settings, load_schemas(schema), force=True)
        return tables + exports.write_overview(store, settings)


def export_changes(out: Out = None, since: int = 0, *, schema: Specs = None, **options: Any) -> tuple[list[Path], int]:
    """Write what came, changed or went after a cursor into OUT/changes. Gives the files and the next cursor."""
    with opened(out, options) as (store, settings):
        return exports.write_changes(store, settings, since, load_schemas(schema))
