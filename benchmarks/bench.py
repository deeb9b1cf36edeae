"""Rowmill beside the plain Ollama loop, on one server: accuracy, tokens and the ratio of wall-clock times.

    make bench CORPUS=path/to/corpus ARGS="--model NAME --sets invoices,recurring"

Rowmill runs as a command, with default settings and an empty store, and its times include start-up and retries. The
plain loop's times leave its start-up out. The model is loaded before either. Tokens and seconds are for one document.

A first-sight set goes into the store in two runs: the loop's sample, which gives the ratio, and then the rest.
A recurring set goes in over two nights, the second with the last quarter of each layout, and is then corrected. Its
ratios set our seconds for those documents against the loop's for its sample. Corrected records count in the scores.

In the prose sets each nested value is a field, and so is each list: it is right with the same items in any order.
Their summaries are not scored.
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pipeline.errors import RowmillError
from pipeline.llm import connect, hosts, names
from pipeline.settings import Settings

Row = dict[str, Any]

HERE = Path(__file__).resolve().parent
CORRECTIONS = 3
SHARES = ("fields", "accepted", "no_model", "wrong_key", "wrong_name")
COLUMNS = ("set", "run", "documents", *SHARES, "lines_f1", "tokens in / out", "seconds", "times faster")


@dataclass(frozen=True)
class Set:
    docs: Path
    schema: str | Path
    every: int | None
    """The plain loop reads every Nth file. None where it cannot read them."""
    recurring: bool = False
    skip: tuple[str, ...] = ()


def sets(corpus: Path, tools: Path) -> dict[str, Set]:
    unasked = ("issue_date", "commission", "net_amount")
    return {
        "invoices": Set(corpus / "invoices/docs", "invoice", 4),
        "receipts-text": Set(corpus / "receipts/text", "receipt", 6),
        "receipts-images": Set(corpus / "receipts/docs", "receipt", None),
        "forms": Set(corpus / "forms/docs", tools / "form_schema.py", 6),
        "cases": Set(corpus.parent / "cases/docs", "invoice", 4),
        "recurring": Set(corpus / "recurring/docs", tools / "ad_schema.py", 40, True, unasked),
        "recurring-invoices": Set(corpus / "recurring-invoices/docs", "invoice", 30, True),
        "recurring-receipts": Set(corpus / "recurring-receipts/docs", "receipt", 20, True),
        "einvoices": Set(corpus / "einvoices/docs", "invoice", 14),
    } | {path.parent.name: Set(path.parent / "docs", path, 1) for path in sorted(HERE.glob("prose/*/schema.py"))}


def stem(row: Row) -> str:
    return Path(row.get("file") or row["source"]).stem


def leaves(value: Any, path: str = "", *, into: tuple[type, ...] = (dict,)) -> Row:
    """Nested values by their dotted paths."""
    if not isinstance(value, into):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in leaves(item, f"{path}.{key}".lstrip("."), into=into).items()}


def score(scorer: Any, truth: list[Row], results: list[Row]) -> Row:
    """The scorer knows flat fields and `lines`. Other shapes are made flat for it, alike for both sides."""

    def alike(got: Any, want: Any) -> bool:
        if isinstance(want, dict):
            return all(scorer.same(key, got.get(key), value) for key, value in want.items())
        return scorer.same("item_name", got, want)  # Loosely, as names are.

    def flat(result: Row) -> Row:
        fields = leaves(result["fields"] or {})
        for name, want in wanted.get(stem(result), {}).items():
            if isinstance(want, list) and name != "lines" and fields:
                left = list(fields.get(name) or [])
                right = len(left) == len(want)
                for item in want:
                    if matches := [got for got in left if alike(got, item)]:
                        left.remove(matches[0])
                fields[name] = want if right and not left else "other items"
        return result | {"fields": fields}

    wanted = {stem(row): leaves(row["fields"]) for row in truth}
    return scorer.score([row | {"fields": wanted[stem(row)]} for row in truth], [flat(each) for each in results])


def next_correction(scorer: Any, truth: list[Row], records: list[Row]) -> tuple[str, list[str]] | None:
    """A queued record, else a wrong one, and what to type: the labels of its wrong and its doubted fields."""
    labels = {stem(row): row["fields"] for row in truth}
    mine = [record for record in records if stem(record) in labels and record["status"] != "failed"]
    for record in sorted(mine, key=lambda record: record["status"] in ("accepted", "duplicate")):
        want, got = dict(labels[stem(record)]), record["fields"]
        lines, got_lines = want.pop("lines", None) or [], got.get("lines") or []
        doubted = {str(problem["field"]).partition(".")[0] for problem in record["problems"]}
        typed = {k: v for k, v in want.items() if k in doubted or not scorer.same(k, got.get(k), v)}
        if lines and ("lines" in doubted or not scorer.matched_lines(got_lines, lines) == len(lines) == len(got_lines)):
            typed |= {f"lines.{surplus}": None for surplus in reversed(range(len(lines), len(got_lines)))}
            typed |= leaves(lines, "lines", into=(dict, list))
        if typed or record["status"] in ("retry", "review"):
            return record["id"], [f"{k}={'' if v is None else v}" for k, v in typed.items()] or ["--accept"]
    return None


class Trial:
    """One set, in a new store."""

    def __init__(self, name: str, spec: Set, given: argparse.Namespace) -> None:
        self.name, self.spec, self.given = name, spec, given
        self.scorer = SimpleNamespace(**runpy.run_path(str(given.tools / "score.py")))
        self.files = {path.stem: path for path in sorted(spec.docs.iterdir())[: given.limit]}
        self.truth = [
            row | {"fields": {k: v for k, v in row["fields"].items() if k not in spec.skip}}
            for row in self.scorer.load(spec.docs.parent / "truth.jsonl")
            if stem(row) in self.files
        ]
        self.work = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=given.out))
        self.server = "--model", given.model, "--host", given.host

    def rows(self) -> Iterator[list[str]]:
        plain = self.baseline()
        sample, everything = set(map(stem, plain)), set(self.files)
        pace = sum(result["seconds"] for result in plain) / len(plain) if plain else None
        if plain:
            yield self.row("plain loop", plain, sample, pace * len(plain))
        if not self.spec.recurring:
            seconds = self.extract(sample)
            if sample:
                yield self.row("Rowmill, same sample", self.listed("-sample"), sample, seconds, pace)
            seconds += self.extract(everything - sample)
            yield self.row("Rowmill", self.listed(""), everything, seconds)
            return
        layouts = [[row for row in self.truth if row["layout"] == one] for one in {r["layout"]: 0 for r in self.truth}]
        unseen = {stem(row) for rows in layouts for row in rows[len(rows) - len(rows) // 4 :]}
        first, second = self.extract(everything - unseen), self.extract(unseen)
        records = self.listed("")
        yield self.row("Rowmill", records, everything, first + second, pace)
        if unseen:
            yield self.row("Rowmill, second night", records, unseen, second, pace)
        count = sum(map(self.correct, layouts))
        self.rowmill("retry", *self.server)
        yield self.row(f"Rowmill, {count} corrected", self.listed("-corrected"), everything)

    def baseline(self) -> list[Row]:
        if self.given.no_baseline or self.spec.every is None:
            return []
        if (saved := self.given.reuse.get(self.name)) is None:
            saved = self.given.out / f"{self.name}-baseline.jsonl"
            sample = self.folder("sample", set(list(self.files)[:: self.given.every or self.spec.every]))
            script = self.given.tools / "baseline.py"
            saved.write_bytes(self.python(script, sample, "--schema", self.spec.schema, *self.server))
        return [result for result in self.scorer.load(saved) if stem(result) in self.files]

    def extract(self, stems: set[str]) -> float:
        """Add files to the inbox, and time the run."""
        if not stems:
            return 0
        inbox, started = self.folder("inbox", stems), time.perf_counter()
        self.rowmill("extract", inbox, "--schema", self.spec.schema, *self.server)
        return time.perf_counter() - started

    def correct(self, layout: list[Row]) -> int:
        """Look again after each correction, since it may have mended the others."""
        done: list[str] = []
        while len(done) < CORRECTIONS:
            records = [record for record in self.listed("-corrected") if record["id"] not in done]
            if (chosen := next_correction(self.scorer, layout, records)) is None:
                break
            done.append(chosen[0])
            try:
                self.rowmill("correct", chosen[0], *chosen[1])
            except subprocess.CalledProcessError:
                print(f"The correction of {chosen[0]} was refused. It still counts as one.", file=sys.stderr)
        return len(done)

    def listed(self, suffix: str) -> list[Row]:
        saved = self.given.out / f"{self.name}{suffix}.jsonl"
        saved.write_bytes(self.rowmill("list", "--json"))
        return self.scorer.load(saved)

    def row(
        self, run: str, results: list[Row], stems: set[str], seconds: float = 0, pace: float | None = None
    ) -> list[str]:
        """`pace` is the plain loop's seconds a document."""
        truth, results = [r for r in self.truth if stem(r) in stems], [r for r in results if stem(r) in stems]
        figures, count = score(self.scorer, truth, results), len(stems)
        shares = {name: f"{figures[name]:.1%}" for name in SHARES}
        shares["wrong_key"] += f" ({figures['wrong_key_documents']})"
        return [
            *(self.name, run, str(count), *shares.values()),
            f"{figures['lines_f1']:.2f}" if any(row["fields"].get("lines") for row in truth) else "",
            " / ".join(f"{sum(r[key] for r in results) / count:.0f}" for key in ("prompt_tokens", "output_tokens")),
            f"{seconds / count:.2f}" if seconds else "",
            f"{pace * count / seconds:.1f}" if pace else "",
        ]

    def folder(self, name: str, stems: set[str]) -> Path:
        (folder := self.work / name).mkdir(exist_ok=True)
        for each in stems:
            shutil.copy2(self.files[each], folder)  # With its old time, or Rowmill waits for it to stop growing.
        return folder

    def rowmill(self, command: str, *arguments: str | Path) -> bytes:
        return self.python("-m", "pipeline", command, "--out", self.work / "store", *arguments)

    def python(self, *arguments: str | Path) -> bytes:
        """Away from any rowmill.toml and ROWMILL_ variable."""
        env = {name: value for name, value in os.environ.items() if not name.startswith("ROWMILL_")}
        return subprocess.check_output([sys.executable, *arguments], cwd=self.work, env=env)


def options() -> tuple[argparse.Namespace, dict[str, Set]]:
    def absolute(text: str) -> Path:
        return Path(text).resolve()

    def positive(text: str) -> int:
        if int(text) < 1:
            raise ValueError
        return int(text)

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=absolute, metavar="CORPUS")
    parser.add_argument("--tools", type=absolute, help="holds baseline.py and score.py (default: CORPUS/../bench)")
    parser.add_argument("--model", help="default: Rowmill's")
    parser.add_argument("--host", help="an Ollama server (default: found or started, as Rowmill does)")
    parser.add_argument("--sets", help=f"some of {', '.join(sets(Path(), Path()))}, with commas (default: all)")
    parser.add_argument("--every", type=positive, metavar="N", help="the plain loop reads every Nth file")
    parser.add_argument("--no-baseline", action="store_true", help="run Rowmill alone")
    parser.add_argument("--reuse", action="append", default=[], metavar="SET=FILE", help="the loop's saved results")
    parser.add_argument("--limit", type=positive, metavar="N", help="only each set's first N files, for a quick try")
    parser.add_argument("--out", type=absolute, default="data/out/bench", help="for results and stores (%(default)s)")
    given = parser.parse_args()
    given.tools = given.tools or given.corpus.parent / "bench"
    given.reuse = {name: absolute(file) for name, _, file in (pair.partition("=") for pair in given.reuse)}
    known = sets(given.corpus, given.tools)
    chosen = given.sets.split(",") if given.sets else list(known)
    if unknown := {*chosen, *given.reuse} - known.keys():
        parser.error(f"There is no set {min(unknown)}. Name some of {', '.join(known)}.")
    truths = [known[name].docs.parent / "truth.jsonl" for name in chosen]
    for path in (given.tools / "score.py", given.tools / "baseline.py", *truths, *given.reuse.values()):
        if not path.is_file():
            parser.error(f"There is no file {path}. Check CORPUS, --tools, --sets and --reuse.")
    return given, {name: known[name] for name in chosen}


def main() -> None:
    given, chosen = options()
    given.out.mkdir(parents=True, exist_ok=True)
    settings = Settings(host=[given.host] if given.host else [], model=given.model)
    with closing(hosts.servers(hosts.named(settings), settings)[0]) as server:
        server.version()  # Starts a private one.
        with connect(Settings(host=[server.url], model=given.model)) as model:
            _ = model.context  # Fetches and loads it.
            given.host, given.model = server.url, names.tag(model.name)
        print(f"Model: {given.model}\n\n| {' | '.join(COLUMNS)} |\n|---|---|{'--:|' * (len(COLUMNS) - 2)}", flush=True)
        for name, spec in chosen.items():
            for row in list(Trial(name, spec, given).rows()):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (RowmillError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
