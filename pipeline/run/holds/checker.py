"""Run a record's holds as it is saved, so that a record that they stop is never accepted, not even for a moment."""

import inspect
import logging
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from pipeline.errors import RowmillError, SchemaError
from pipeline.extract.validation import changed, objections, raw_values, validate
from pipeline.problems import problem
from pipeline.record import Problem, Reading
from pipeline.run.holds.built_in import BUILT_IN, Objection
from pipeline.run.holds.context import StoreContext, instance
from pipeline.run.holds.files import DataFiles
from pipeline.run.holds.lookups import HoldLookups
from pipeline.run.process import duplicates
from pipeline.run.process.matching import set_keys
from pipeline.schema import Schema
from pipeline.schema.holds import HoldRule, rules_of
from pipeline.settings import Settings
from pipeline.store import Entry, Store, holds
from pipeline.store.entry import fingerprint
from pipeline.store.holds import Hold

log = logging.getLogger(__name__)

_UNDECIDED = ("hold_waits", "hold_failed")


class Holds:
    """Each method works in the caller's transaction."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings, self.files = store, settings, DataFiles()
        self.lookups = HoldLookups(store, settings)

    def save(
        self, entry: Entry, schema: Schema | None, packed: bytes | None = None, data: bytes | None = None
    ) -> list[str]:
        """As `duplicates.save`, with the holds that apply to the entry's reading."""
        if schema and set_aside_objections(entry.reading, schema, entry.released):
            entry.verdict = entry.verdict if entry.reading.problems else "accepted"
            set_keys(entry, schema)
        context, again = self._check(entry, schema)
        others = self._store(entry, packed, data)
        self._watch(entry, context, again=again)
        return others

    def check_again(self, entry: Entry, schema: Schema | None) -> list[str]:
        """Gives the records that changed. If its holds are the same, the entry keeps its revision."""
        problems = entry.reading.problems
        context, again = self._check(entry, schema)
        ids = [entry.id, *self._store(entry)] if entry.reading.problems != problems else []
        self._watch(entry, context, again=again)
        return ids

    def _store(self, entry: Entry, packed: bytes | None = None, data: bytes | None = None) -> list[str]:
        """A held record's duplicates are held with it, or one of them would be exported in its place."""
        if found := holds.open_holds(entry.reading):
            for copy in holds.passed_duplicates(self.store, entry.id):
                copy.verdict, copy.reading.problems = "review", [*found]
                self.store.save(copy)
        return duplicates.save(self.store, entry, packed, data)

    def _watch(self, entry: Entry, context: StoreContext | None, *, again: bool) -> None:
        topics, questions = (context.topics, context.questions) if context else ((), ())
        holds.watch(self.store, entry.id, topics, questions, again=again)

    def _check(self, entry: Entry, schema: Schema | None) -> tuple[StoreContext | None, bool]:
        """Set the entry's holds and its verdict. Also gives whether some hold has yet to decide."""
        if schema is None or not is_well_read(entry):
            return None, False
        before = holds.before(self.store, entry)
        before = before._replace(holds=(*before.holds, *holds.open_holds(entry.reading)))
        context = StoreContext(self.store, entry, schema, self.settings.own, before, self.files)
        since = {hold["key"]: hold["since"] for hold in before.holds}
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        found = {
            key: Hold(**objection, hold=name, key=key, since=since.get(key, now))
            for name, (objection, key) in self._objections(context)
        }
        undecided = [key for key, hold in found.items() if hold["code"] in _UNDECIDED]
        # A file or a service that is away for a night must not withdraw what was exported.
        passed = [*entry.released, *(undecided if before.exported == entry.reading.fields else ())]
        entry.reading.problems = [hold for key, hold in found.items() if key not in passed]
        entry.verdict = "review" if entry.reading.problems else "accepted"
        return context, bool(undecided)

    def _objections(self, context: StoreContext) -> Iterator[tuple[str, Objection]]:
        """A schema's hold takes the place of a built-in one of the same name."""
        rules, fields = rules_of(context.schema.model), context.entry.reading.fields
        for name, built_in in BUILT_IN.items():
            if name not in rules:
                yield from ((name, objection) for objection in built_in(context))
        for name, rule in rules.items():
            if not (rule.once and context.before.exported == fields):
                # The wording need not name the value at fault, so a release holds only for these values.
                for found in self._run(name, rule, context):
                    yield name, Objection(found, fingerprint(name, found["message"], fields))

    def _run(self, name: str, rule: HoldRule, context: StoreContext) -> list[Problem]:
        if rule.lookups:
            if (results := self.lookups.results(context.entry, context.schema)) is None:
                return [problem("hold_waits", lookups=" and ".join(rule.lookups))]
            context.lookups = results
        context.folder = file_of(rule).parent
        try:
            given = rule.function(instance(context.schema, context.entry), context)
            return [problem("on_hold", cause=reason) for reason in _reasons(given)]
        except Exception as error:  # A user's hold may raise anything.
            log.debug("The hold %s raised an error.", name, exc_info=True)
            cause = str(error) if isinstance(error, RowmillError) else f"{type(error).__name__}: {error}"
            return [problem("hold_failed", name=name, cause=cause)]


def is_well_read(entry: Entry) -> bool:
    """Nothing but a hold stands against its reading."""
    return entry.verdict in ("accepted", "review") and all("hold" in each for each in entry.reading.problems)


def releasable(entry: Entry, schema: Schema) -> dict[str, str]:
    """The reasons that a person can release the record from, by their keys: holds, or validators' objections."""
    if entry.status not in ("review", "retry") or entry.schema != schema.name:
        return {}
    if shown := [each["message"] for each in entry.reading.problems if each.get("code") == "invalid"]:
        found = objections(schema, raw_values(schema, entry.reading)).messages
        return {key: message for key, message in found.items() if message in shown}
    return {hold["key"]: hold["message"] for hold in holds.open_holds(entry.reading)}


def file_of(rule: HoldRule) -> Path:
    return Path(inspect.unwrap(rule.function).__code__.co_filename).absolute()


def set_aside_objections(reading: Reading, schema: Schema, released: Collection[str]) -> bool:
    """Validate the reading again without the objections released for just these values. Gives whether it had any."""
    others = [each for each in reading.problems if each.get("code") != "invalid"]
    if not released or len(others) == len(reading.problems):
        return False
    values = raw_values(schema, reading)
    reading.fields, errors = validate(schema, values, released)
    reading.problems = others + [why.about(path) for path, why in errors if not others or why.code == "invalid"]
    reading.notes["raw"] = changed(schema, values, reading.fields)
    return True


def _reasons(given: object) -> list[str]:
    reasons = [] if given is None else list(given) if isinstance(given, Iterator | list | tuple | set) else [given]
    if not all(isinstance(reason, str) and reason.strip() for reason in reasons):
        raise SchemaError(f"It gave {reasons!r:.60}. A hold gives its reasons as text, or None.")
    return [str(reason) for reason in reasons]
