"""Learn from documents whose values the user already has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import UsageError
from pipeline.extract import Layouts
from pipeline.extract.index.spans import squeeze
from pipeline.extract.score import teaching
from pipeline.extract.witnesses.layouts.rules import sender_of
from pipeline.read import Readers
from pipeline.record import Reading
from pipeline.run.ingest.scan import check_folder
from pipeline.run.learn import examples
from pipeline.run.learn.estimate import Estimate, estimate
from pipeline.run.learn.examples import Examples
from pipeline.run.learn.matching import FileFinder, LabelledDocument, TruthMatcher
from pipeline.run.learn.rejudge import rejudge
from pipeline.run.learn.truth import load_truth
from pipeline.run.learn.weights import MOST_DOCUMENTS, refit
from pipeline.run.options import Specs, schemas_for, settings_for
from pipeline.run.output import exports
from pipeline.run.output.progress import Progress
from pipeline.run.stored_schemas import keep_schemas
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Store, learning
from pipeline.store.entry import fingerprint
from pipeline.store.learning import Origin, Teacher


class NotFound(NamedTuple):
    source: str
    field: str
    value: Any


@dataclass
class Teaching:
    schema: str
    documents: int = 0
    """Those that were matched with a row."""
    used: int = 0
    """Of those, the ones that were learned from. There is a limit for each field."""
    estimates: dict[str, Estimate] = field(default_factory=dict)
    not_found: list[NotFound] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """A message for each row or value that teaches nothing."""
    unused: list[str] = field(default_factory=list)
    """The columns that are no single field of the schema."""
    changed: list[str] = field(default_factory=list)
    """The waiting records whose values or state changed."""


def teach_folder(
    folder: str | Path,
    truth: str | Path,
    schema: Specs = None,
    out: str | Path | None = None,
    *,
    progress: bool = False,
    **options: Any,
) -> Teaching:
    """Teach OUT a schema from a folder and a file of its documents' values. It asks no model and makes no records."""
    settings = settings_for(out, options)
    taught, *others = schemas_for(schema, settings, options)
    if others:
        raise UsageError("One schema is taught at a time. Name it with --schema.")
    root, bars = check_folder(Path(folder).expanduser(), settings.out), Progress(show=progress)
    result, known = _read(root, Path(truth).expanduser(), taught, settings, bars)
    lessons = list(_examples(_in_turn(_with_senders(known, taught)), taught, settings, bars))
    with Store(settings.out, create=True) as store:
        _keep(store, taught, known, lessons)
        refit(store, taught)
        if changed := rejudge(store, settings, taught):
            exports.write_tables(store, settings, [taught])
            exports.write_overview(store, settings)
    result.used, result.changed = len(lessons), changed
    for path, target in taught.fields.items():
        if some := [(each.sender, made[path]) for each, made in lessons if path in made]:
            result.estimates[path] = estimate(taught, target, some)
    return result


def _read(
    root: Path, path: Path, schema: Schema, settings: Settings, bars: Progress
) -> tuple[Teaching, list[LabelledDocument]]:
    truth = load_truth(path, [schema], settings)
    with Readers(settings) as readers:
        matcher = TruthMatcher(schema, settings, readers)
        files = matcher.by_file(FileFinder(root, settings.out), truth.rows)
        found = matcher.match(bars.each(files.items(), len(files), "Reading"))
        known = [each for each in matcher.merged(found) if each.values]
    skipped = list(dict.fromkeys(truth.unreadable + matcher.skipped))
    if not known:
        cause = next(iter(skipped), f"It has no value for a field of {schema.name}: {', '.join(schema.fields)}.")
        raise UsageError(f"Nothing can be learned from {path}. {cause}")
    single = {field.name for field in schema.root.children if not field.item}
    unused = list(dict.fromkeys(name for row in truth.rows for name in row.fields if name not in single))
    missing = [NotFound(k.source, path, k.values[path]) for k in known for path in k.missing if path in k.values]
    return Teaching(schema.name, len(known), not_found=missing, skipped=skipped, unused=unused), known


def _with_senders(known: list[LabelledDocument], schema: Schema) -> list[LabelledDocument]:
    """Where the file names no sender, documents have the same one if they share a layout, a name or an address."""
    layouts, role, groups = Layouts(), schema.role("sender"), {}
    parent: dict[str, str] = {}

    def root(mark: str) -> str:
        while parent.setdefault(mark, mark) != mark:
            mark = parent[mark]
        return mark

    for each in (each for each in known if not each.sender):
        lesson, signs = layouts.learn(each.document, schema, Reading()), sender_of(each.document)
        name = squeeze(each.values.get(role.path) or "") if role else ""
        for mark in filter(None, (lesson.layout if lesson else "", "" if "?" in signs else signs, name)):
            parent[root(each.id)] = root(mark)
        groups[each.id] = each
    for id, each in groups.items():
        each.sender = root(id)
    return known


def _in_turn(known: list[LabelledDocument]) -> list[LabelledDocument]:
    """Each sender's first document, then each one's second, and so on."""
    seen, turns = Counter[str](), {}
    for each in sorted(known, key=lambda each: each.id):
        turns[each.id] = seen[each.sender]
        seen[each.sender] += 1
    return sorted(known, key=lambda each: (turns[each.id], each.id))


def _examples(
    known: list[LabelledDocument], schema: Schema, settings: Settings, bars: Progress
) -> Iterator[tuple[LabelledDocument, Examples]]:
    counts = Counter[str]()
    for each in bars.each(known, len(known), "Learning"):
        if wanted := [path for path in each.values if counts[path] < MOST_DOCUMENTS]:
            counts.update(wanted)
            context = examples.page_alone(each.document, schema, settings)
            yield each, {path: [teaching.example(context, schema.fields[path], each.values)] for path in wanted}


def _keep(
    store: Store,
    schema: Schema,
    known: Sequence[LabelledDocument],
    lessons: Sequence[tuple[LabelledDocument, Examples]],
) -> None:
    """What is taught again takes the place of what was taught before."""
    with store.transaction():
        if schema.name not in store.schema_names():
            keep_schemas(store, [schema])
        store.put("schemas", store.get("schemas") or [schema.name])
        learning.withdraw(store, schema.name, [each.id for each in known], {p for each in known for p in each.values})
        for each, made in lessons:
            origin = Origin(each.id, each.source, fingerprint(each.sender), Teacher.TABLE, schema.name)
            examples.save(store, schema, origin, made)
