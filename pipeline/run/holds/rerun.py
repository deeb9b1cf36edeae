"""Run holds again, when a rule, a file that it read or a record that it looked for has changed."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from pipeline.errors import RowmillError
from pipeline.export import Summary
from pipeline.record import add_usage
from pipeline.run.holds import search
from pipeline.run.holds.checker import Holds, file_of, is_well_read
from pipeline.run.stored_schemas import stored_schema
from pipeline.schema import Schema
from pipeline.schema.holds import rules_of
from pipeline.store import edits, holds
from pipeline.store.entry import fingerprint

log = logging.getLogger(__name__)

ROUNDS = 5
"""A record that passes may settle others. Holds that contradict each other stop after these, until the next run."""


def notice_rules(checker: Holds, schemas: Sequence[Schema]) -> None:
    """Make due what changed holds or look-ups bear on. Raises UsageError if a hold names an unknown look-up."""
    store = checker.store
    for schema in schemas:
        rules = rules_of(schema.model)
        files = sorted({file_of(rule) for rule in rules.values()})
        code = [file.read_bytes() for file in files if file.is_file()]
        version = fingerprint(
            list(rules), code, checker.settings.own, rules and checker.lookups.enricher(schema).version
        )
        if version != store.get(f"holds:{schema.name}:version"):
            store.put(f"holds:{schema.name}:version", version)
            holds.set_schema_due(store, schema.name, all_passed=any(not rule.once for rule in rules.values()))


def rerun(
    checker: Holds, given: Sequence[Schema], summary: Summary, in_time: Callable[[object], bool] = lambda _: True
) -> list[str]:
    """Gives the records that changed. Those of a schema whose code is not at hand stay as they are, and due."""
    store, changed = checker.store, []
    schemas: dict[str | None, Schema | None] = {None: None}
    undecided: set[str] = set()
    with store.transaction():
        checker.files.notice_changes(store)
    for _ in range(ROUNDS):
        with store.transaction():
            search.update(store)
            due = [(id, name) for id, name in holds.due(store) if id not in undecided]
        for new in {name for _, name in due if name} - set(schemas):
            with suppress(RowmillError):
                schemas[new] = stored_schema(store, new, given)
        for id, name in takewhile(in_time, [(id, name) for id, name in due if name in schemas]):
            changed += _one(checker, id, schemas[name], summary)
            undecided |= {id} if holds.is_due(store, id) else set()
    return list(dict.fromkeys(changed))


def _one(checker: Holds, id: str, schema: Schema | None, summary: Summary) -> list[str]:
    store = checker.store
    entry = store.entry(id)
    if entry and schema and is_well_read(entry) and (result := checker.lookups.make(entry, schema)):
        add_usage(summary, result)
        for problem in result.problems:
            log.info("%s  %s", id, problem)
    with store.transaction():
        entry = store.entry(id)
        if entry is None or entry.schema != (schema and schema.name):
            return []
        was = entry.status
        changed = checker.check_again(entry, schema)
        if withdrawn := was == "accepted" != entry.status:
            reasons = [hold["message"] for hold in holds.open_holds(entry.reading)]
            edits.add(store, id, "rowmill", "withdrawn", {}, None, holds=reasons)
    if withdrawn:
        log.warning("%s  held       %s was exported before, and is now withdrawn.", id, entry.source)
    elif entry.status != was:
        log.info("%s  %-9s  %s (its holds were run again)", id, entry.status, entry.source)
    return changed
