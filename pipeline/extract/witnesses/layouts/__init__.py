"""Learned layouts: recognising one from a document, and teaching it what was read."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pipeline import values
from pipeline.document import Box, Document, Span
from pipeline.extract.checks.unexplained import memory
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import DocumentIndex, overlap, words
from pipeline.extract.validation import flatten, raw_values
from pipeline.extract.witnesses.corrections import revive
from pipeline.extract.witnesses.layouts.layout import Layout, Taught
from pipeline.extract.witnesses.layouts.locators import ValueLocator, describe
from pipeline.extract.witnesses.layouts.rules import MODEL, PERSON, PROOF, TEACHERS, XML, Rule, sender_of
from pipeline.extract.witnesses.tables import columns_of
from pipeline.record import Evidence, Reading
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Sum

_SETTLED = 6  # Documents after which a layout's marks are known, and labels have nothing more to teach it.
_COMMON = 12  # A mark is indexed for this many layouts at most, which keeps recognition in constant time.
_FEWEST_MARKS, _AMPLE_MARKS = 5, 30
_SHARED = (0.5, 0.6, 0.7)
"""The share of its marks that a layout of one, two or more documents needs. At first they still include what varies."""
_DECIMAL = re.compile(r"\d[.,]\d")
_COLUMNS = 12  # To which a mark's place is rounded.
_LIKELY = 0.9  # The confidence from which the model's answer is remembered as a sure one.
_ONLY_UNSURE = ("weak_support", "close_rival", "unconfirmed_layout", "only_guessed", "missed_value", "unsure_absence")
"""The model's value teaches despite these. Its rule spares the layout's other documents the question, not the doubt."""


class Lesson(NamedTuple):
    layout: str
    changed: bool
    reread: bool
    """A rule rose or fell, so the layout's other records may read differently."""


def marks(document: Document, slack: float = 0) -> set[str]:
    """The short phrases of the first page outside rows of figures, with their place across it where that is exact.

    With `slack`, a phrase that near the edge of its column counts for the next one too.
    """
    page = next((page for page in document.pages if page.lines), None)
    lines = [cells for cells in (page.lines if page else ()) if len([c for c in cells if _DECIMAL.search(c.text)]) < 2]
    cells = [cell for line in lines for cell in line]
    found: set[str] = set()
    for cell in cells[:90] + cells[90:][-20:]:
        if 2 < len(text := words(cell.text.partition(":")[0])) < 60:
            places = (f"{text}@{max(cell.box.left + off, 0) * _COLUMNS:.0f}" for off in (-slack, slack))
            found.update(places if page and page.origin == "pdf" else [text])
    return found


class Layouts:
    """One schema's layouts. `learn` replaces what it changes, so other threads may go on reading."""

    def __init__(self, stored: Iterable[tuple[str, dict[str, Any]]] = ()) -> None:
        self._layouts: dict[str, Layout] = {}
        self._index: dict[str, list[str]] = defaultdict(list)
        for id, data in stored:
            rules = {path: [Rule(**rule) for rule in rules] for path, rules in data["rules"].items()}
            learned = data["columns"], data["senders"], data.get("explained", {})
            self._add(Layout(id, data["marks"], data["documents"], rules, *learned))

    def _add(self, layout: Layout) -> None:
        self._layouts[layout.id] = layout
        for mark in layout.core:
            if layout.id not in (ids := self._index[mark]):
                self._index[mark] = [*ids, layout.id][-_COMMON:]

    def match(self, document: Document) -> Layout | None:
        seen = marks(document, slack=0.01)
        postings = [ids for mark in seen if (ids := self._index.get(mark))]
        votes: Counter[str] = Counter()
        for ids in postings:
            votes.update(dict.fromkeys(ids, _COMMON // len(ids)))
        best, most = None, 0.0
        for layout in (self._layouts[id] for id, _ in votes.most_common(4) if id in self._layouts):
            core = layout.core
            shared = len(core & seen)
            enough = min(_SHARED[min(len(layout.documents), len(_SHARED)) - 1] * len(core), _AMPLE_MARKS)
            if shared >= max(_FEWEST_MARKS, enough, 0.2 * len(seen)) and shared**2 / len(core) > most:
                best, most = layout, shared**2 / len(core)
        return best

    def learn(self, document: Document, schema: Schema, reading: Reading, *, marks_only: bool = False) -> Lesson | None:
        """Teach the document's layout, a new one if need be, and name it in the reading."""
        name = hashlib.sha256(document.text.encode(errors="replace")).hexdigest()[:10]
        layout = self._layouts.get(reading.layout or "") or self.match(document)
        if layout is None:
            if len(marks(document)) < _FEWEST_MARKS or (document.xml and document.pages[0].origin == "text"):
                return None
            layout = Layout(hashlib.sha256(f"{schema.name} {name}".encode()).hexdigest()[:10])
        reading.layout = layout.id
        if new := len(layout.documents) < _SETTLED and name not in layout.documents:
            layout.marks = dict(Counter(layout.marks) + Counter(marks(document)))
            layout.documents = [*layout.documents, name]
            if len(layout.documents) == _SETTLED:
                layout.marks = {mark: layout.marks[mark] for mark in layout.core}
            self._add(layout)
        if marks_only:
            return Lesson(layout.id, new, reread=False)
        before = dict(vars(layout))
        reread = _teach(layout, name, document, schema, reading) | _remember(layout, schema, reading)
        return Lesson(layout.id, new or before != vars(layout), reread)

    def dump(self, id: str) -> dict[str, Any]:
        """For JSON. It shares its parts with the layout, so it must not be changed."""
        layout = self._layouts[id]
        return vars(layout) | {"rules": {path: [rule.dump() for rule in rules] for path, rules in layout.rules.items()}}

    def forget(self, id: str) -> None:
        self._layouts.pop(id, None)

    def describe(self, id: str) -> list[str]:
        layout = self._layouts[id]
        lines = ["Known by: " + ", ".join(sorted(layout.static)[:12])]
        for path, rules in layout.rules.items():
            said = (f"{describe(rule.locator)} (taught by {TEACHERS[rule.teacher]})" for rule in rules if rule.support)
            lines += [f"{path}: {text}" for text in list(dict.fromkeys(said))[:3]]
        for path, columns in layout.columns.items():
            lines += [f'{path}.{name}: column "{heading}"' for name, heading in columns["fields"].items()]
        return lines


def _remember(layout: Layout, schema: Schema, reading: Reading) -> bool:
    """Whether a person has explained something that other records may be waiting for."""
    if reading.problems or not (new := reading.notes.get("new_text")):
        return False
    layout.explained = memory.learned(layout.explained, new, flatten(schema.root, reading.fields))
    return bool(new["keys"]) and any("person" in seen["by"] for seen in reading.evidence.values())


def _teach(layout: Layout, name: str, document: Document, schema: Schema, reading: Reading) -> bool:
    """Whether a rule rose or fell, or a convention changed, so that other records may read differently."""
    stored = raw_values(schema, reading)
    page, reread = None, False
    for field, teacher in _teachers(schema.core, reading):
        seen, value = reading.evidence[field.path], stored[field.path]
        reread |= _teach_conventions(layout, document, field, seen["text"] or "", value, told=teacher >= XML)
        if teacher == PROOF and name not in layout.documents:
            continue
        if field.item:
            reread |= _teach_columns(layout, document, field, reading, value if teacher == PERSON else None)
            continue
        if page is None:
            conventions = values.conventions(document.text, None, layout.conventions(document))
            page = ValueLocator(DocumentIndex(document, conventions), layout.static)
        taught = _taught(page.index, field, reading, value, teacher)
        reread |= layout.learn(page, f"{name} {sender_of(document)}", field, taught)
    return reread


def _taught(index: DocumentIndex, field: Field, reading: Reading, value: Any, teacher: int) -> Taught:
    seen = reading.evidence[field.path]
    value = _as_printed(index, field, value, seen["text"])
    return Taught(
        value,
        _places(index, field, value, seen["box"] if teacher == PROOF else None),
        teacher,
        favoured="page" in seen["by"],
        unsure=teacher == MODEL and not _sure_answer(seen),
        left_blank=teacher == PERSON and value is None and field.path not in reading.notes.get("cleared", ()),
    )


def _teach_columns(layout: Layout, document: Document, field: Field, reading: Reading, corrected: Any) -> bool:
    """Whether a person's rows changed the columns. Those that a person taught yield only to a person."""
    known = layout.columns.get(field.path, {})
    if corrected and field.item:
        conventions = values.conventions(document.text, None, layout.conventions(document))
        taught = columns_of(document, field, conventions, [flatten(field.item, row) for row in corrected])
        if taught:
            layout.columns = layout.columns | {field.path: taught}
        return bool(taught) and taught != known
    if (columns := reading.notes.get("columns", {}).get(field.path)) and not known.get("corrected"):
        layout.columns = layout.columns | {field.path: {"fields": columns["fields"]}}
    return False


def _as_printed(index: DocumentIndex, field: Field, value: Any, text: str | None) -> Any:
    """A name in a person's preferred spelling teaches where the printed one stands."""
    respelled = field.kind == "text" and value and text and value != text and not index.locate(field.kind, value)
    return text if respelled else value


def _teach_conventions(layout: Layout, document: Document, field: Field, text: str, value: Any, *, told: bool) -> bool:
    if field.kind not in ("date", "number", "currency") or value is None:
        return False
    return layout.learn_conventions(document, field.kind, text, value, told) and (told or field.kind == "date")


def _teachers(schema: Schema, reading: Reading) -> Iterator[tuple[Field, int]]:
    """Each field that is beyond doubt, with its best witness other than the layout itself."""
    for path, field in schema.fields.items():
        if path not in reading.evidence or field.kind in ("bool", "choice"):
            continue
        if field.item and field.item.kind != "object":
            continue
        teacher = _best_teacher(field, reading)
        if teacher == PERSON or (teacher and not _in_doubt(schema, reading, field, teacher)):
            yield field, teacher


def _in_doubt(schema: Schema, reading: Reading, field: Field, teacher: int) -> bool:
    problems = [each for each in reading.problems if teacher != MODEL or each.get("code") not in _ONLY_UNSURE]
    doubted = {(problem["field"] or "").partition(".")[0] for problem in problems}
    unsummed = bool(problems and schema.declared(Sum))
    return field.path.partition(".")[0] in doubted or (unsummed and field.kind in ("number", "list"))


def _best_teacher(field: Field, reading: Reading) -> int:
    """0 where none of the field's witnesses may teach."""
    by = reading.evidence[field.path]["by"]
    if "person" in by:
        return PERSON
    if "xml" in by:
        return XML
    if _sure_answer(reading.evidence[field.path]) or _asked_in_vain(field, reading):
        return MODEL
    proved = field.kind not in ("text", "currency") and {"labels", "sums"} & set(by)
    return PROOF if proved and "model" not in by else 0


def _sure_answer(seen: Evidence) -> bool:
    return "model" in seen["by"] and (seen.get("confidence") or 0) >= _LIKELY


def _asked_in_vain(field: Field, reading: Reading) -> bool:
    """A plain field that the model left in doubt. It would do the same on the layout's other documents."""
    asked = any(f" {field.path} " in key for key in reading.notes.get("answers", ()))
    doubted = any(problem["field"] == field.path for problem in reading.problems)
    return asked and doubted and not (field.marked or field.item or "layout" in reading.evidence[field.path]["by"])


def _places(index: DocumentIndex, field: Field, stored: Any, box: list[float] | None) -> list[Span]:
    """Where the value is printed: at `box`, or else wherever the caption suits the field best."""
    value, spans = revive(index, field, stored)
    if value is not None and guessed_captions.kind(field) == "identifier":
        spans = [own for span in spans for own in index.within(span.place, "identifier") if own.text == span.text]
    if box:
        return [span for span in spans if abs(span.box.top - Box(*box).top) + abs(span.box.left - box[0]) < 0.001][:1]
    return _best_captioned(index, field, spans)[:4]


def _best_captioned(index: DocumentIndex, field: Field, spans: list[Span]) -> list[Span]:
    guesses = guessed_captions.candidates(index, field) if len(spans) > 1 else ()
    best = next((span for guess in guesses for span in spans if overlap(guess.span, span)), None)
    return [span for span in spans if best is None or span.place == best.place]
