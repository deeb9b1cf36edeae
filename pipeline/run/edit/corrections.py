"""What a person does to a record. The command line and the review page both come here, even while a run goes on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import ConflictError, StoreError, UsageError
from pipeline.record import Record
from pipeline.run.audit.verdicts import settle
from pipeline.run.edit.edits import Editor
from pipeline.run.edit.siblings import Contradiction, contradicted_by
from pipeline.run.options import Spec, Specs, load_schemas, opened
from pipeline.run.output import exports
from pipeline.run.output.run_files import user
from pipeline.run.stored_schemas import stored_schema
from pipeline.store import Entry, Store, spot_checks


@dataclass
class Correction:
    record: Record
    revision: int
    changed: list[str] = field(default_factory=list)
    """The other records whose values or state changed."""
    export_error: str | None = None
    """The correction is stored, but a file could not be written."""
    layouts: list[str] = field(default_factory=list)
    """Those that it taught."""
    schema: str | None = None
    """Whose layouts they are."""
    contradicted: list[Contradiction] = field(default_factory=list)
    """The accepted records that keep their values, although this one's corrections speak against them."""
    applied: list[str] = field(default_factory=list)
    """Of `changed`, those that `siblings` changed."""


def correct_record(
    out: str | Path | None,
    id: str,
    values: Mapping[str, str] = {},
    *,
    accept: bool = False,
    reject: bool = False,
    not_duplicate: bool = False,
    duplicate: bool = False,
    undo: bool = False,
    siblings: bool | None = None,
    release: str | None = None,
    read_as: Spec | None = None,
    revision: int | None = None,
    who: str | None = None,
    schema: Specs = None,
    follow: bool = True,
    export: bool = True,
) -> Correction:
    """Set fields to `values`, typed as they are printed, and read the layout's other records again without a model.

    `accept` vouches for all other values as they stand, and `read_as` makes it a record of another schema. `reject`
    says that it is no such document, `duplicate` that it repeats the accepted record with its key, and `undo` takes
    back the record's last edit. With `revision`, a record that has changed since is refused. Without `follow` the
    caller must call `follow_up`, and without `export`, `refresh_exports`. For `release`, see `release_record`.

    Accepted records never change with it. `siblings=True` gives those that it contradicts their new values, and False
    takes them off the list. Either may come with the edit, or later.
    """
    editing = any((values, accept, not_duplicate, read_as))
    if sum((editing or siblings is not None, reject, duplicate, undo, release is not None)) != 1:
        raise UsageError(
            "Give FIELD=VALUE, --accept, --not-duplicate or --siblings; or --reject, --duplicate or --undo alone."
        )
    with opened(out) as (store, settings):
        editor = Editor(store, settings, load_schemas(schema), who or user())
        with store.transaction():
            entry = _editable(store, id, revision)
            before = dict(entry.reading.fields)
            if undo:
                editor.undo(entry)
                spot_checks.drop_undone(store, entry.id)
            elif release is not None:
                editor.release(entry, release)
            elif reject:
                editor.reject(entry)
            elif duplicate:
                editor.confirm_duplicate(entry)
            elif editing:
                other = next(iter(load_schemas(read_as)), None)
                editor.edit(entry, values, accept=accept, not_duplicate=not_duplicate, read_as=other)
            if any((values, accept, reject, duplicate, read_as)):
                settle(store, entry, before, editor.schema)
        correction = _finish(editor, entry.id, siblings, follow=follow)
    if export:
        correction.export_error = refresh_exports(out, schema)
    return correction


def _editable(store: Store, id: str, revision: int | None) -> Entry:
    entry = store.find(id)
    if "-" in id:
        raise UsageError(f"{id} is a copy of the file of {entry.id}, byte for byte. Correct that record.")
    if revision not in (None, entry.revision):
        raise ConflictError(f"{entry.source} has changed since you opened it. Look at it again.")
    return entry


def _finish(editor: Editor, id: str, siblings: bool | None, *, follow: bool) -> Correction:
    """Reading the other records again is what shows which of them the edit contradicts."""
    store = editor.store
    if siblings is not None:
        editor.follow(id)
        with store.transaction():
            editor.siblings(store.find(id), apply=siblings)
    if follow:
        editor.follow(id)
    return Correction(
        store.record(id),
        store.revision(id),
        editor.others(id),
        layouts=sorted(editor.layouts),
        schema=editor.schema.name if editor.schema else None,
        contradicted=contradicted_by(store, id) if follow else [],
        applied=editor.applied,
    )


def release_record(
    out: str | Path | None,
    id: str,
    reason: str,
    *,
    revision: int | None = None,
    who: str | None = None,
    schema: Specs = None,
) -> Correction:
    """Release a record from the holds that it shows now. The history keeps the reason."""
    return correct_record(out, id, release=reason, revision=revision, who=who, schema=schema)


def follow_up(
    out: str | Path | None,
    correction: Correction,
    schema: Specs = None,
    *,
    only: Iterable[str] | None = None,
    learn: bool = True,
) -> list[str]:
    """The slow part of a correction that was made without `follow`. Gives all the other records that it changed.

    `only` names the layouts' records to read again. Without `learn`, the weights wait for the next verdict or run.
    """
    with opened(out) as (store, settings):
        editor = Editor(store, settings, load_schemas(schema), user())
        editor.applied, editor.layouts = list(correction.applied), set(correction.layouts)
        editor.changed = [id for id in correction.changed if id not in correction.applied]
        editor.schema = stored_schema(store, correction.schema, editor.given) if correction.schema else None
        editor.follow(correction.record.id, only=only, learn=learn)
    return editor.others(correction.record.id)


def refresh_exports(out: str | Path | None, schema: Specs = None) -> str | None:
    """Write the files that are out of date. Gives the reason if one could not be."""
    with opened(out) as (store, settings):
        try:
            exports.write_tables(store, settings, load_schemas(schema))
            exports.write_overview(store, settings)
        except StoreError as error:
            return str(error)
    return None
