"""The model as a witness: short questions about what is still open, each different from the last."""

import zlib
from dataclasses import dataclass, field
from typing import Any

from pipeline.document import Span
from pipeline.errors import AnswerError, PromptTooLongError
from pipeline.extract.case import Case, Claim
from pipeline.extract.index import guessed_captions
from pipeline.extract.model import grounding, output_schema, prompts, replies
from pipeline.extract.model.replies import Reply, Usage
from pipeline.extract.witnesses import line_items
from pipeline.extract.witnesses.tables import find_tables, name_columns
from pipeline.llm.model import Model
from pipeline.schema import Field

_RECHECK = "The last answer was doubtful. Check the document again."
_IMAGE_TOKENS = 2100
_SEARCH = 1000  # Tokens to a part, when looking for a value that the excerpt lacked. It is usually in the first.


@dataclass
class _Question:
    stage: str
    fields: list[Field]
    offered: dict[str, list[Span]] = field(default_factory=dict)
    note: str = ""


def _enough(claim: Claim, question: _Question) -> bool:
    """Whether the other parts can be left unread. A doubtful find ends a search, as it is reviewed in any case."""
    return claim.span is not None and (not claim.doubt or question.stage == "whole")


@dataclass
class Asker:
    case: Case
    model: Model | None
    answers: dict[str, Any]
    """By stage and field. They stay with the reading, so that reading a document again asks only what is new."""
    usage: Usage = field(default_factory=Usage)
    unasked: bool = False
    failure: str = ""
    _shown_all: set[str] = field(default_factory=set)
    _found: set[str] = field(default_factory=set)

    def first(self, fields: list[Field]) -> None:
        """Marked fields as a choice among printed values, plain ones openly."""
        self.case.options |= {f.path: guessed_captions.hunches(self.case.sheet, f) for f in fields if not f.marked}
        fields = [f for f in fields if not (f in line_items.fields(self.case) and self._table(f))]
        self._put(_Question("first", fields, self._offer([f for f in fields if f.marked and f.kind != "text"])))

    def again(self, problems: dict[str, str]) -> None:
        """The other way round, with the problem stated.

        Not for a name, a table or a category, which have no other way round.
        """
        fields, note = [], ""
        for path, problem in problems.items():
            f, claim = self.case.schema.fields[path], self.case.claims.get(path)
            # A model that is shown its own answer writes it again, and more surely, so that is never quoted.
            unsure = claim is not None and claim.unsure
            if not (f.marked and f.kind in ("text", "list")) and not (unsure and f.kind in ("bool", "choice")):
                fields.append(f)
                note += f"\nMind {path}: {_RECHECK if unsure else problem}"
        self._put(_Question("again", fields, self._offer([f for f in fields if not f.marked]), note))

    def whole(self, problems: dict[str, str]) -> None:
        """More text helps only where the model did not find the value in what it was shown."""
        lost = [self.case.schema.fields[path] for path in problems if path not in self._shown_all | self._found]
        self._read_all(_Question("whole", lost))

    def belongs(self) -> None:
        """Any text gives some answer, so where no caption bears one out, ask whether it is such a document at all."""
        cached = bool(self._shown_all) and "first parts" not in self.answers  # Then the server has just read it.
        new = self.model and "fits" not in self.answers
        if new and (got := self._call(*prompts.fits(self.case, whole=cached), 30)):
            self.answers["fits"] = list(got["fits"])
        answer, confidence = self.answers.get("fits", (None, None))
        if answer == "no" and (confidence is None or confidence >= grounding.LIKELY):
            self.case.stray = confidence is None or confidence >= grounding.CONFIDENT
            message = "The model takes this for another kind of document. If it is wrong, accept this value."
            self.case.conflicts.append({"field": next(iter(self.case.schema.fields)), "message": message})

    def _invented(self, f: Field) -> bool:
        claim = self.case.claims.get(f.path)
        copied = f.marked or guessed_captions.kind(f) in ("identifier", "text")
        return bool(copied and claim and claim.by == ["model"] and claim.value and not claim.span)

    def _offer(self, fields: list[Field]) -> dict[str, list[Span]]:
        return {f.path: spans for f in fields if not f.item and (spans := prompts.choices(self.case, f))}

    def _put(self, question: _Question) -> None:
        seen = any(f.path in self._shown_all for f in question.fields)
        excerpt = None if seen else prompts.excerpt(self.case, question.fields)
        if excerpt is None:
            self._read_all(question)
            return
        for f, reply in self._ask(question.stage, excerpt, question, question.fields):
            claim = self._claim(question, f, reply)
            if claim.value is None and (not f.marked or self.case.keyed(f) or question.stage != "first"):
                claim.doubt = claim.doubt or "The model did not find it where it was shown to look."
            self.case.propose(f.path, claim)

    def _read_all(self, question: _Question) -> None:
        """Past the context window, in parts. Lists go on through all of them, and other fields until they are sure."""
        fields, lines = question.fields, [line.text for line in self.case.sheet.lines]
        self._shown_all |= {f.path for f in fields}
        parts, done = self._parts(question, lines), 0
        best: dict[str, Claim] = {}
        items: dict[str, Reply] = {}
        while done < len(parts) and fields:
            start, end = parts[done]
            stage = f"{question.stage} {start}-{end}" if len(parts) > 1 else question.stage
            try:
                answered = self._ask(stage, "\n".join(lines[start:end]), question, fields, absent=len(parts) > 1)
            except PromptTooLongError:
                if end - start < 2:
                    self.failure = "A line of the document is longer than the model's context window. Raise `context`."
                    return
                parts[done : done + 1] = [[start, (start + end) // 2], [(start + end) // 2, end]]
                self.answers[f"{question.stage} parts"] = parts
                continue
            if len(answered) < len(fields):
                return  # A list with a part missing would look whole.
            for f, reply in answered:
                if f.item and (earlier := items.get(f.path)):
                    reply = Reply(earlier.value + reply.value, min(earlier.confidence or 0, reply.confidence or 0))
                items[f.path], claim = reply, self._claim(question, f, reply)
                if f.item or f.path not in best or best[f.path].value is None or (claim.span and not claim.doubt):
                    best[f.path] = claim
            fields, done = [f for f in fields if f.item or not _enough(best[f.path], question)], done + 1
        if 0 < done < len(parts):
            page = self.case.sheet.lines[parts[done][0]].page
            message = f"The model had found every field by page {page}, and read no further."
            self.case.warnings.append({"field": None, "message": message})
        for path, claim in best.items():
            self.case.propose(path, claim)

    def _parts(self, question: _Question, lines: list[str]) -> list[list[int]]:
        key = f"{question.stage} parts"
        new = any(self._key(question.stage, f) not in self.answers for f in question.fields)
        if key not in self.answers and new and self.model:
            room = max(self.model.context - _IMAGE_TOKENS * len(self.case.hints.images), 1000)
            room = int(room * (0.35 if any(f.item for f in question.fields) else 0.7))
            parts = list(prompts.parts(lines, min(room, _SEARCH) if question.stage == "whole" else room))
            self.answers |= {key: parts} if len(parts) > 1 else {}
        return list(self.answers.get(key) or [[0, len(lines)]])

    def _ask(
        self, stage: str, text: str, question: _Question, fields: list[Field], absent: bool | None = None
    ) -> list[tuple[Field, Reply]]:
        """`absent` is given for the whole text or a part of it, and says whether a field may lie in another part."""
        if new := [f for f in fields if self._key(stage, f) not in self.answers]:
            offered = {path: prompts.spellings(spans) for path, spans in question.offered.items()}
            format = output_schema.request(new, offered, absent=bool(absent))
            request = prompts.request(self.case.schema, text, new, question.note, whole=absent is not None)
            if got := self._call(*request, format, prompts.limit(text, new), absent is not None):
                self.answers |= {self._key(stage, f): list(got[f.path]) for f in new}
        return [(f, Reply(*stored)) for f in fields if (stored := self.answers.get(self._key(stage, f)))]

    def _claim(self, question: _Question, f: Field, reply: Reply) -> Claim:
        if f.path in question.offered and reply.value == output_schema.OTHER:
            return Claim(None, None, ["model"], "It is none of the values that the model was offered.")
        earlier = self.answers.get(self._key("first", f)) if question.stage != "first" else None
        claim = grounding.claim(
            self.case, f, reply, warned=question.stage != "first", repeated=bool(earlier and earlier[0] == reply.value)
        )
        claim.unsure = bool(claim.doubt)
        if claim.doubt and (known := self.case.claims.get(f.path)):
            known.unsure = True
        if claim.span:
            self._found.add(f.path)
            if self._invented(f) and self.case.claims[f.path].doubt:
                del self.case.claims[f.path]
        return claim

    def _key(self, stage: str, f: Field) -> str:
        return f"{stage} {f.path} {zlib.crc32(output_schema.describe(f).encode()):x}"

    def _call(
        self, system: str, prompt: str, format: dict[str, Any], limit: int, divisible: bool = False
    ) -> dict[str, Reply] | None:
        if self.model is None:
            self.unasked = True
            return None
        try:
            return replies.call(self.model, self.usage, system, prompt, format, limit, self.case.hints.images)
        except AnswerError as error:
            if divisible and isinstance(error, PromptTooLongError):
                raise
            self.failure = str(error)
            return None

    def _table(self, f: Field) -> bool:
        """Whether a table was found once the model had named its columns."""
        sheet, key = self.case.sheet, self._key("columns", f)

        def ask(prompt: str, format: dict[str, Any]) -> dict[str, Any] | None:
            system = prompts.system(self.case.schema)
            if key not in self.answers and (got := self._call(system, prompt, format, 40 * len(format["properties"]))):
                self.answers[key] = {path: reply.value for path, reply in got.items()}
            return self.answers.get(key)

        columns = name_columns(sheet.document, f, sheet.conventions, ask)
        tables = find_tables(sheet.document, f, sheet.conventions, columns=columns) if columns else []
        if tables:
            self.case.propose(f.path, line_items.claim(line_items.best(self.case, f, tables)))
        return bool(tables)
