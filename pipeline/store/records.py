"""Records, in and out of the database."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import orjson

from pipeline.document import Document
from pipeline.errors import UsageError
from pipeline.problems import CLASHES, problem
from pipeline.record import Reading, Record, Status
from pipeline.store.database import Database, to_json
from pipeline.store.entry import Entry
from pipeline.store.packing import unpack

_OWN = [field.name for field in dataclasses.fields(Entry) if field.name != "reading"]
_READING = [field.name for field in dataclasses.fields(Reading) if field.name not in ("evidence", "notes")]
_JSON = {"pages", "enriched", "tried", "fixed", "released", "mail"}
_JSON |= {"fields", "problems", "warnings", "evidence", "notes"}
_COLUMNS = [*_OWN, *_READING]
_LOADED = [*_COLUMNS, "evidence", "notes"]
_INSERT = f"INSERT INTO records ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_UPDATE = f"UPDATE records SET ({', '.join(_COLUMNS)}) = ({', '.join('?' * len(_COLUMNS))}) WHERE n = ?"
_LISTED = (
    "iif(clash IS NULL, NULL, (SELECT clash_cause FROM records WHERE n = r.n)), "
    "(SELECT mail FROM records own WHERE own.n = r.n), "
    "id, source, pages, schema, status, duplicate_of, clash, enriched, fields, problems, warnings, layout, model, "
    "model_calls + lookup_calls, prompt_tokens + lookup_prompt_tokens, output_tokens + lookup_output_tokens, "
    "(SELECT confidence FROM records own WHERE own.n = r.n)"
)


class Store(Database):
    """`where` is always SQL written in this package, with its values in `arguments`."""

    def entry(self, id: str) -> Entry | None:
        query = f"SELECT {', '.join(_LOADED)} FROM records JOIN details USING (n) WHERE id = ?"
        if (row := self.db.execute(query, (id,)).fetchone()) is None:
            return None
        values = {name: orjson.loads(v) if name in _JSON else v for name, v in zip(_LOADED, row, strict=True)}
        own = {name: values.pop(name) for name in _OWN}
        return Entry(**own, reading=Reading(**values))

    def find(self, start: str) -> Entry:
        """The record whose id is, or starts with, what a person typed. A copy's id finds the record that it shows."""
        own = start.partition("-")[0]
        ids = self.ids("id BETWEEN ? AND ?", own, own + "~") if len(own) >= 4 else []
        if len(ids) > 1:
            raise UsageError(f"{len(ids)} records start with {start}. Give more of the id.")
        if not (ids and (entry := self.entry(ids[0]))):
            raise UsageError(f"There is no record {start} in {self.out}. `rowmill list` shows the ids.")
        return entry

    def revision(self, id: str) -> int:
        """0 for a record that is not stored. Where it differs from an Entry's, someone else has saved since."""
        return self.value("SELECT revision FROM records WHERE id = ?", id) or 0

    def status(self, id: str) -> Status | None:
        return self.value("SELECT status FROM records WHERE id = ?", id)  # type: ignore[no-any-return]

    def schema_names(self) -> list[str]:
        """All that were ever used here."""
        return self.column("SELECT name FROM schemas ORDER BY name")

    def ids(self, where: str, *arguments: Any) -> list[str]:
        """Oldest first."""
        return self.column(f"SELECT id FROM records WHERE {where} ORDER BY +n", *arguments)

    def entries(self, where: str, *arguments: Any) -> Iterator[Entry]:
        """Each is loaded when its turn comes, so the store may change meanwhile."""
        return filter(None, map(self.entry, self.ids(where, *arguments)))

    def save(self, entry: Entry, packed: bytes | None = None) -> None:
        """Write the entry as its next revision, with its packed Document if that is new."""
        entry.revision += 1
        values = vars(entry) | vars(entry.reading)
        row = [to_json(values[name]) if name in _JSON else values[name] for name in _COLUMNS]
        details = to_json(entry.reading.evidence), to_json(entry.reading.notes)
        if n := self.value("SELECT n FROM records WHERE id = ?", entry.id):
            self.db.execute(_UPDATE, (*row, n))
            self.db.execute("UPDATE details SET evidence = ?, notes = ? WHERE n = ?", (*details, n))
        else:
            n = self.db.execute(_INSERT, row).lastrowid
            self.db.execute("INSERT INTO details (evidence, notes, n) VALUES (?, ?, ?)", (*details, n))
        if packed:
            self.db.execute("REPLACE INTO documents VALUES (?, ?)", (n, packed))

    def delete(self, id: str) -> None:
        self.db.execute("DELETE FROM records WHERE id = ?", (id,))

    def document(self, id: str) -> Document | None:
        data = self.value("SELECT data FROM documents JOIN records USING (n) WHERE id = ?", id)
        return unpack(data) if data else None

    def records(
        self, statuses: Sequence[str] = (), schema: str | None = None, *, since: int = 0, evidence: bool = False
    ) -> Iterator[Record]:
        """By source, copies of files included."""
        tests = {
            f"status IN ({', '.join('?' * len(statuses))})": statuses,
            "schema = ?": [schema] if schema else [],
            "id IN (SELECT id FROM changes WHERE seq > ?)": [since] if since else [],
        }
        where = " AND ".join(test for test, values in tests.items() if values) or "1"
        table = "records" if list(statuses) == ["accepted"] else "listing"  # No copy is accepted.
        extra = "(SELECT evidence FROM details WHERE n = r.n)" if evidence else "'{}'"
        query = f"SELECT {_LISTED}, {extra} FROM {table} r WHERE {where} ORDER BY source, n"
        return map(_record, self.db.execute(query, [value for values in tests.values() for value in values]))

    def record(self, id: str) -> Record:
        query = f"SELECT {_LISTED}, evidence FROM records r JOIN details USING (n) WHERE id = ?"
        return _record(self.db.execute(query, (id,)).fetchone())

    def counts(self) -> dict[str, int]:
        own = dict(self.db.execute("SELECT status, count(*) FROM records GROUP BY 1"))
        query = """SELECT iif(verdict IN ('failed', 'skipped'), verdict, 'duplicate'), count(*)
            FROM files CROSS JOIN records USING (hash) WHERE copy GROUP BY 1"""
        copies = dict(self.db.execute(query))
        return {status: own.get(status, 0) + copies.get(status, 0) for status in get_args(Status)}

    def history(self, id: str) -> list[dict[str, Any]]:
        """Who changed what and when, oldest first. `changes` has each path's old and new value.

        A release also has its `reason`, and the `holds` that it lifted.
        """
        query = "SELECT at, who, action, changes, details FROM edits WHERE record = ? ORDER BY n"
        return [
            {"at": at, "who": who, "action": did, "changes": orjson.loads(what), **orjson.loads(details)}
            for at, who, did, what, details in self.db.execute(query, (id,))
        ]

    def runs(self, limit: int) -> list[dict[str, Any]]:
        """The summaries of the last runs, oldest first."""
        summaries = self.column("SELECT summary FROM runs ORDER BY n DESC LIMIT ?", limit)
        return [orjson.loads(summary) for summary in reversed(summaries)]


def _record(row: tuple[Any, ...]) -> Record:
    cause, mail, id, source, pages, schema, status, first, clash, enriched, *read = row
    fields, problems, warnings, layout, *rest, evidence = read
    loads = orjson.loads
    problems = [] if first else loads(problems)
    if clash:
        problems.append(problem("key_clash", other=clash, id=id, cause=cause or CLASHES["key"]))
    reading = Reading(loads(fields), loads(evidence), problems, loads(warnings), layout, {}, *rest)
    return Record(id, source, loads(pages), schema, status, reading, loads(enriched), first, loads(mail or "null"))
