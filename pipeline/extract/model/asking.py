"""The model as a witness: short questions about what is still open, each different from the last."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise, takewhile
from typing import Any

from pipeline.document import Span
from pipeline.errors import AnswerError, PromptTooLongError
from pipeline.extract.checks.unexplained.leftover import Leftover
from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, Finding, Veto, features
from pipeline.extract.model import grounding, leftovers, output_schema, passages, prompts, replies
from pipeline.extract.model.grounding import CONFIDENT, LIKELY
from pipeline.extract.model.replies import Reply
from pipeline.extract.triage.type_signals import prints_its_values
from pipeline.extract.witnesses import line_items
from pipeline.extract.witnesses.tables import name_columns
from pipeline.extract.witnesses.tables.completeness import possible_rows
from pipeline.llm.model import Model
from pipeline.problems import Reason, reason
from pipeline.record import Usage
from pipeline.schema import Field

_IMAGE_TOKENS = 2100
_SEARCH = 1000  # Tokens to a part, when looking for a value that the excerpt lacked. It is usually in the first.
_TEXT_SHARE, _TEXT_SHARE_WITH_LISTS = 0.7, 0.35  # Of the context window. The rest is for the question and the answer.


@dataclass(frozen=True)
class _Question:
    context: Context
    stage: str
    fields: list[Field]
    offered: dict[str, list[Span]] = field(default_factory=dict)
    note: str = ""
    page_starts: tuple[int, ...] = ()
    """Where rows are written out page by page, the first line of each later page that has some."""

    @property
    def parts_key(self) -> str:
        return f"{self.stage} {'pages' if self.page_starts else 'parts'}"


@dataclass
class Asker:
    """One document's conversation with the model. It keeps what was asked and answered, and returns findings."""

    model: Model | None
    answers: dict[str, Any]
    """By stage and field. They stay with the reading, so that reading a document again asks only what is new."""
    usage: Usage = field(default_factory=Usage)
    unasked: bool = False
    failure: Reason | None = None
    stray: bool = False
    """The model is sure that this is no document of the schema, and the page lacks the schema's kinds of value."""
    _opening_passages: str | None = None
    _shown_all: set[str] = field(default_factory=set)
    _found: set[str] = field(default_factory=set)

    def first(self, context: Context, fields: list[Field]) -> list[Finding]:
        """Marked fields as a choice among printed values, plain ones openly."""
        offered = _offer(context, [f for f in fields if f.marked and f.kind != "text"])
        return self._put(_Question(context, "first", fields, offered))

    def again(self, context: Context, problems: dict[str, str]) -> list[Finding]:
        """With each failed check stated. What is only unsure is not asked twice, as the answer is as often worse."""
        fields = [context.schema.fields[path] for path, failed in problems.items() if failed]
        fields = [f for f in fields if not (f.marked and f.kind in ("text", "list"))]
        note = "".join(f"\nMind {f.path}: {problems[f.path]}" for f in fields)
        offered = _offer(context, [f for f in fields if not f.marked])
        return self._put(_Question(context, "again", fields, offered, note))

    def whole(self, context: Context, problems: dict[str, str]) -> list[Finding]:
        """More text helps only where the model did not find the value in what it was shown."""
        lost = [context.schema.fields[path] for path in problems if path not in self._shown_all | self._found]
        needed = [f for f in lost if not f.marked or context.matters(f)]
        return list(self._read_all(_Question(context, "whole", needed)))

    def table(self, context: Context, f: Field) -> list[Finding]:
        """The table that is found once the model has named its columns."""
        index, key = context.index, _key("columns", f)

        def ask(prompt: str, format: dict[str, Any]) -> dict[str, Any] | None:
            system, limit = prompts.system(context.schema), 40 * len(format["properties"])
            if key not in self.answers and (got := self._call(context, system, prompt, format, limit)):
                self.answers[key] = {path: reply.value for path, reply in got.items()}
            return self.answers.get(key)

        return line_items.with_columns(context, f, name_columns(index.document, f, index.conventions, ask))

    def belongs(self, context: Context) -> list[Veto]:
        """Any text gives some answer, so where no caption bears one out, ask whether it is such a document at all."""
        in_one = self.answers.keys().isdisjoint({"first parts", "first pages"})
        cached = bool(self._shown_all) and in_one  # Then the server has just read it.
        read = self._opening_passages or (context.index.document.text if cached else None)
        new = self.model and "fits" not in self.answers
        if new and (got := self._call(context, *prompts.fits(context, read), 30)):
            self.answers["fits"] = list(got["fits"])
        answer, confidence = self.answers.get("fits", (None, None))
        if answer != "no" or (confidence is not None and confidence < LIKELY):
            return []
        sure = confidence is None or confidence >= CONFIDENT
        self.stray = sure and not prints_its_values(context.index.document, context.schema)
        return [Veto(next(iter(context.schema.fields)), reason("model_other_type"), "conflict")]

    def explain(self, context: Context, left: list[Leftover]) -> list[Veto]:
        """The doubts that remain. After the first, a person has to look in any case, so no more is asked."""
        questions = [leftovers.question(context, each) for each in left]
        asked = [each for each in questions if each] if all(questions) and len(left) <= leftovers.MOST else []
        settled = list(takewhile(partial(self._settles, context), asked))
        return [each.veto() for each in left[len(settled) :]]

    def _settles(self, context: Context, question: leftovers.Question) -> bool:
        key = f"unexplained {zlib.crc32(repr(question).encode(errors='replace')):x}"
        if key not in self.answers and (got := self._call(context, *question.request, leftovers.ANSWER_TOKENS)):
            self.answers[key] = list(got[question.key])
        if key not in self.answers:
            return False
        reply = Reply(*self.answers[key])
        narrowed = question.narrowed(reply)
        return self._settles(context, narrowed) if narrowed else question.settled(reply)

    def _put(self, question: _Question) -> list[Finding]:
        """A table over several pages is written out page by page, as a model that is shown them all skips rows."""
        tables = [f for f in question.fields if f in line_items.fields(question.context.schema)]
        paged = {f: starts for f in tables if (starts := _later_pages_with_rows(question.context, f))}
        found = self._put_together(replace(question, fields=[f for f in question.fields if f not in paged]))
        for f, starts in paged.items():
            found += self._read_all(replace(question, fields=[f], page_starts=starts))
        return found

    def _put_together(self, question: _Question) -> list[Finding]:
        seen = any(f.path in self._shown_all for f in question.fields)
        excerpt = None if seen else prompts.excerpt(question.context, question.fields)
        if excerpt is None:
            return list(self._read_passages(question) if _by_passages(question) else self._read_all(question))
        answered = self._ask(question.stage, excerpt, question, question.fields)
        return [self._claim(question, f, reply, excerpt=True) for f, reply in answered]

    def _read_passages(self, question: _Question) -> Iterator[Finding]:
        """First the passages that bear on the fields. Then, for what they lack, all others that could hold it."""
        text = passages.Passages(question.context.index)
        self._shown_all |= {f.path for f in question.fields}
        shown = text.text(text.best(question.fields))
        self._opening_passages = self._opening_passages or shown
        claims = self._ask_passages("best", shown, question, question.fields)
        lacking = [f for f, claim in claims.items() if not text.settles(f, claim)]
        rest = text.rest(lacking)
        if replies.tokens(more := text.text(rest)) > passages.LONG or any(f.item for f in lacking):
            yield from (claim for f, claim in claims.items() if f not in lacking)
            yield from self._read_all(replace(question, fields=lacking))
            return
        if rest:  # Without an answer to these, nothing is known of the fields.
            claims = {f: claim for f, claim in claims.items() if f not in lacking}
            claims |= self._ask_passages("other", more, question, lacking)
        yield from claims.values()

    def _ask_passages(self, which: str, text: str, question: _Question, fields: list[Field]) -> dict[Field, Claim]:
        answered = self._ask(f"{question.stage} {which} passages", text, question, fields, absent=True)
        return {f: self._claim(question, f, reply, excerpt=False) for f, reply in answered}

    def _read_all(self, question: _Question) -> Iterator[Finding]:
        """Past the context window, in parts. Lists go on through all of them, and other fields until they are sure."""
        context, fields = question.context, question.fields
        self._shown_all |= {f.path for f in fields}
        parts, done = self._parts(question), 0
        best: dict[str, Claim] = {}
        so_far: dict[str, Reply] = {}
        while done < len(parts) and fields:
            answered = self._ask_part(question, fields, parts, done)
            if len(answered) < len(fields):
                yield from map(_superseded, best.values())  # A list with a part missing would look whole.
                return
            for f, reply in answered:
                so_far[f.path] = _joined(so_far.get(f.path), reply) if f.item else reply
                claim = self._claim(question, f, so_far[f.path], excerpt=False)
                best[f.path], *beaten = _better_first(f, best.get(f.path), claim)
                yield from map(_superseded, beaten)
            fields, done = [f for f in fields if f.item or not _enough(best[f.path], question)], done + 1
        if 0 < done < len(parts):
            yield Veto(None, reason("model_stopped_early", page=context.index.lines[parts[done][0]].page), "warning")
        yield from best.values()

    def _parts(self, question: _Question) -> list[list[int]]:
        key, lines = question.parts_key, question.context.index.lines
        new = any(_key(question.stage, f) not in self.answers for f in question.fields)
        if key not in self.answers and new and self.model:
            room = max(self.model.context - _IMAGE_TOKENS * len(question.context.hints.images), 1000)
            room = int(room * (_TEXT_SHARE_WITH_LISTS if any(f.item for f in question.fields) else _TEXT_SHARE))
            room = min(room, _SEARCH) if question.stage == "whole" else room
            parts = [
                [top + start, top + end]
                for top, bottom in pairwise([0, *question.page_starts, len(lines)])
                for start, end in prompts.parts([line.text for line in lines[top:bottom]], room)
            ]
            if len(parts) > 1:
                self.answers[key] = parts
        return list(self.answers.get(key) or [[0, len(lines)]])

    def _ask_part(
        self, question: _Question, fields: list[Field], parts: list[list[int]], at: int
    ) -> list[tuple[Field, Reply]]:
        """The replies for `parts[at]`, which is halved in place for as long as the server finds it too long."""
        while True:
            (start, end), several = parts[at], len(parts) > 1
            text = "\n".join(line.text for line in question.context.index.lines[start:end])
            try:
                stage = f"{question.stage} {start}-{end}" if several else question.stage
                return self._ask(stage, text, question, fields, absent=several, divisible=True)
            except PromptTooLongError:
                if end - start < 2:
                    self.failure = reason("line_too_long")
                    return []
                parts[at : at + 1] = [[start, (start + end) // 2], [(start + end) // 2, end]]
                self.answers[question.parts_key] = parts

    def _ask(
        self,
        stage: str,
        text: str,
        question: _Question,
        fields: list[Field],
        absent: bool | None = None,
        *,
        divisible: bool = False,
    ) -> list[tuple[Field, Reply]]:
        """`absent` is given for the whole text or a part of it, and says whether a field may lie in another part.

        The fields after one that repeats itself are asked for again, without it.
        """
        while new := [f for f in fields if _key(stage, f) not in self.answers]:
            offered = {path: prompts.spellings(spans) for path, spans in question.offered.items()}
            format = output_schema.request(new, offered, absent=bool(absent))
            request = prompts.request(question.context.schema, text, new, question.note, whole=absent is not None)
            got = self._call(question.context, *request, format, prompts.limit(text, new), divisible) or {}
            if not (answers := {_key(stage, f): list(got[f.path]) for f in new if f.path in got}):
                break
            self.answers |= answers
        return [(f, Reply(*stored)) for f in fields if (stored := self.answers.get(_key(stage, f)))]

    def _claim(self, question: _Question, f: Field, reply: Reply, *, excerpt: bool) -> Claim:
        asked = features(excerpt=excerpt, corrects=question.stage == "again")
        if f.path in question.offered and reply.value == output_schema.OTHER:
            return grounding.flawed(f, reason("model_none_offered"), asked)
        claim = grounding.claim(question.context, f, reply, asked)
        if claim.span:
            self._found.add(f.path)
        return claim

    def _call(
        self, context: Context, system: str, prompt: str, format: dict[str, Any], limit: int, divisible: bool = False
    ) -> dict[str, Reply] | None:
        if self.model is None:
            self.unasked = True
            return None
        try:
            return replies.call(self.model, self.usage, system, prompt, format, limit, context.hints.images)
        except AnswerError as error:
            if divisible and isinstance(error, PromptTooLongError):
                raise
            self.failure = reason("model_failed", cause=error)
            return None


def _later_pages_with_rows(context: Context, f: Field) -> tuple[int, ...]:
    """The first line of each. There are none for a list that is spread through prose, such as a contract's parties."""
    document = context.index.document
    if f.item is None or len(document.pages) == 1:
        return ()
    tables = possible_rows(document, context.index.conventions, f.item)
    pages = sorted({document.lines[line].page for lines in tables for line in lines})
    starts = {line.page: at for at, line in reversed(list(enumerate(document.lines)))}
    return tuple(starts[page] for page in pages[1:])


def _by_passages(question: _Question) -> bool:
    """Not for rows, a category or a yes or no, of which no passage can show that the others do not bear on it."""
    context = question.context
    findable = all((f.item or f).kind not in ("object", "list", "choice", "bool") for f in question.fields)
    return bool(question.fields) and findable and not context.hints.images and passages.is_long_prose(context.index)


def _key(stage: str, f: Field) -> str:
    return f"{stage} {f.path} {zlib.crc32(output_schema.describe(f).encode()):x}"


def _offer(context: Context, fields: list[Field]) -> dict[str, list[Span]]:
    printed = (f for f in fields if f.kind not in ("list", "bool", "choice"))
    return {f.path: spans for f in printed if (spans := prompts.choices(context, f))}


def _joined(earlier: Reply | None, reply: Reply) -> Reply:
    """A list's items from one more part."""
    if earlier is None:
        return reply
    return Reply(earlier.value + reply.value, min(earlier.confidence or 0, reply.confidence or 0))


def _better_first(f: Field, earlier: Claim | None, claim: Claim) -> list[Claim]:
    if earlier is None:
        return [claim]
    better = f.item or earlier.value is None or (_likely(claim) and not _likely(earlier))
    return [claim, earlier] if better else [earlier, claim]


def _superseded(claim: Claim) -> Claim:
    return replace(claim, features=features(**claim.features, superseded=True))


def _likely(claim: Claim) -> bool:
    return claim.span is not None and claim.features.get("probability", LIKELY) >= LIKELY


def _enough(claim: Claim, question: _Question) -> bool:
    """Whether the other parts can be left unread. A doubtful find ends a search, as it is reviewed in any case."""
    return claim.span is not None and (question.stage == "whole" or _likely(claim))
