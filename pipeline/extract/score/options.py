"""What a field might be: each value that a witness names or the page prints, its absence, and all the rest."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.document import Span
from pipeline.extract.context import Context
from pipeline.extract.evidence import WITHDRAWN, Candidate, Claim, WeighedClaim
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import agree, overlap
from pipeline.extract.score import features, neighbours, printed
from pipeline.extract.score.printed import key
from pipeline.schema import Field
from pipeline.schema.markers import When

REST = object()
"""The value of the option that stands for every value that has no option of its own. It is never chosen."""

_MOST_CAPTIONED = 8  # Also the most values among which a model is taken to have chosen.


@dataclass
class Option:
    value: Any
    span: Span | None = None
    by: list[str] = dataclasses.field(default_factory=list)
    page: set[str] = dataclasses.field(default_factory=set)
    """The features that owe nothing to the model."""
    model: set[str] = dataclasses.field(default_factory=set)
    """Those from its answers, or from a layout that only it has taught."""
    described: bool = False
    """`page` also holds what is printed around it, for which a field has weights of its own."""


class Options:
    """One field's options, by `key`. Those that only the page prints cost more to describe, and come on request."""

    def __init__(self, context: Context, field: Field) -> None:
        self.context, self.field = context, field
        self.found: dict[Any, Option] = {REST: Option(REST, page=set(features.of_the_rest(context, field)))}
        self.overruled = any(gone.path == field.path and gone.by_a_person for gone in context.withdrawals)
        """A person has taught this layout that the page's own signs mislead."""
        if field.item:
            self._add_list()
            return
        self._add_claims([weighed for weighed in context.claims if weighed.claim.path == field.path])
        if not (field.required or field.markers(When) or self._option(None).page):
            self._option(None).page.update(features.of_absence(context, field))
        if not self.overruled:
            self._add_captions()
        for option in self.found.values():
            if not option.page:  # Only the model names it, so to the page it is one among the rest.
                option.page.update(
                    self.found[REST].page, [f"one of {printed.scale(min(self._offered(), _MOST_CAPTIONED))}"]
                )
            option.page.update(features.of_place(context, option.span), features.of_shape(field, option.value))
            if not option.page & {"a rule is sure", "proofs at least 1"}:
                option.page.update(features.of_value(field, option.value), self._taken(option.span))

    @property
    def proved(self) -> bool:
        """By a sum of which the rules are sure."""
        return any({"sums", "balances"} & set(option.by) and "sums is sure" in option.page for option in self)

    @property
    def complete(self) -> bool:
        """The page prints no further rival: a sum has proved the value, or other fields have all of its kind."""
        absent = self.found.get(None)
        return self.proved or bool(self.field.marked and absent and "absent, and no such value is left" in absent.page)

    def __iter__(self) -> Iterator[Option]:
        return iter(self.found.values())

    def add_printed(self, others: Mapping[str, Any]) -> None:
        """Every printed value of the field's kind, or every category, and what the page shows of each.

        `others` are the values of the field's `neighbours`, as far as they are known.
        """
        shown = printed.values_for(self.context.index, self.field)
        unnamed = {*self.found[REST].page, f"one of {printed.scale(len(shown))}"}
        self.found[REST].page.add("not printed")
        ruled_out = self._ruled_out()
        taken = {key(span.value) for span in features.taken_places(self.context, self.field)}
        for known, each in shown.items():
            if known in self.found:
                self.found[known].page.update(each.features)
            elif not (known in ruled_out or self.context.barred(self.field, each.value)):
                own = {*unnamed, *each.features, *features.of_value(self.field, each.value)}
                own.update(features.of_shape(self.field, each.value))
                own.update(["another field has it"] if known in taken else ())
                self.found[known] = Option(each.value, next(iter(each.spans), None), page=own)
        places, kind = neighbours.places(self.context, others), guessed_captions.kind(self.field)
        for known, option in self.found.items():
            spans = shown[known].spans if known in shown else [option.span] if option.span else []
            if option.span and known not in shown:
                option.page.update(printed.describe(self.context.index, option.span, kind))
            option.page.update(neighbours.features(spans, places))
            option.described = True

    def spread_the_answer(self) -> None:
        """The model finds a text's place more surely than its ends, which a taught page may know better."""
        answered = [option.span for option in self if option.model and option.span]
        for option in self:
            if option.span and not option.model and any(overlap(option.span, span) for span in answered):
                option.model.add(features.OVERLAPS)

    def _option(self, value: Any, span: Span | None = None, by: Iterable[str] = ()) -> Option:
        """The option for a value, new if need be. A marked name joins one that is alike, and keeps its spelling."""
        option = self.found.get(key(value))
        if option is None and self.field.marked and self.field.kind == "text":
            option = next((other for other in self if agree(other.value, value)), None)
        if option is None:
            option = self.found[key(value)] = Option(value)
        option.span = option.span or span
        option.by += [witness for witness in by if witness not in option.by]
        return option

    def _add_list(self) -> None:
        held = self.context.decisions.get(self.field.path)
        own = set(features.of_list(self.context, self.field))
        self.found = {REST: Option(REST), None: Option(held and held.value, page=own)}
        answers = [
            w.claim for w in self.context.claims if w.claim.path == self.field.path and w.claim.witness == "model"
        ]
        if held and answers and held.value == answers[-1].value:
            self.found[None].model.update(features.of_answer(answers[-1]))

    def _add_claims(self, claims: list[WeighedClaim]) -> None:
        usable = [w for w in claims if w.outcome != WITHDRAWN and self._possible(w.claim)]
        answers = [w.claim for w in usable if w.claim.witness == "model" and not w.claim.flaw]
        rules = {w.claim.witness: w for w in usable if w.claim.witness != "model"}  # Each one's last word.
        if answers and answers[-1].features["corrects"]:
            answers = answers[-1:]
            rules.pop("layout", None)
        self._add_favourite(rules)
        for weighed in rules.values():
            claim = weighed.claim
            if not claim.taught_by_the_model:
                self._option(claim.value, claim.span, claim.by).page.update(features.of_rule(weighed))
            elif not answers:  # The model is one witness, whether it speaks now or through what it taught.
                self._option(claim.value, claim.span, claim.by).model.update(features.of_replayed_answer(claim))
        if answers:
            self._add_answer(answers)

    def _possible(self, claim: Claim) -> bool:
        missing = claim.value is None and self.field.required
        if claim.witness == "model" and self.field.role == "recipient" and self._is_the_sender(claim.value):
            return False  # A small model fills an optional name with the only one that there is.
        return not (missing or claim.features.get("superseded") or self.context.barred(self.field, claim.value))

    def _is_the_sender(self, name: Any) -> bool:
        sender, known = self.context.schema.role("sender"), self.context.values
        return bool(name and sender and not known.get(self.field.path) and agree(name, known.get(sender.path)))

    def _add_favourite(self, rules: dict[str, WeighedClaim]) -> None:
        """The value that the rules agreed on while they were heard."""
        held = self.context.decisions.get(self.field.path)
        if held and any(not w.claim.taught_by_the_model and agree(w.claim.value, held.value) for w in rules.values()):
            self._option(held.value, held.span).page.add("favourite of the rules")

    def _add_answer(self, answers: list[Claim]) -> None:
        """Only the last that gives a value counts: a model that agrees with itself is no second witness."""
        claim = next((each for each in reversed(answers) if each.value is not None), answers[-1])
        if key(claim.value) not in self._ruled_out():
            option = self._option(claim.value, claim.span, claim.by)
            option.model.update(features.of_answer(claim), features.used_elsewhere(self.context, claim))
            option.model.update(features.of_an_amount(self.context, self.field, claim.value))

    def _add_captions(self) -> None:
        """A rule that is sure has weighed the other captions already, so they add nothing."""
        sure = next((option for option in self if "a rule is sure" in option.page), None)
        captioned = self._captioned(sure.span if sure else None)
        for span, score in captioned:
            option = self._option(span.value, span)
            if self.field.marked and set(option.by) - {"layout", "model"}:
                continue  # The rule that claims it has told of its caption.
            if sure and "a rule is sure" not in option.page:
                option.page.add("passed over by a sum" if self.proved else "passed over by a rule")
                continue
            option.page.update(features.of_caption(self.field, score, captioned[0].score))
            if not (self.field.marked or guessed_captions.set_apart(self.context.index, option.span or span)):
                option.page.add("guessed caption, within a sentence")

    def _captioned(self, claimed: Span | None) -> list[Candidate]:
        """The best caption of each possible value, best first. Another reading of the `claimed` place is none."""
        ruled_out, best = self._ruled_out(), dict[Any, Candidate]()
        for candidate in self.context.candidates.get(self.field.path, ())[:_MOST_CAPTIONED]:
            span, known = candidate.span, key(candidate.span.value)
            reread = claimed and overlap(claimed, span) and known not in self.found
            if candidate.score > 0 and not (
                reread or known in ruled_out or self.context.barred(self.field, span.value)
            ):
                best.setdefault(known, candidate)
        return list(best.values())

    def _ruled_out(self) -> set[Any]:
        """The values that a witness has withdrawn, or that are printed only under a caption that `never` rules out."""
        candidates = self.context.candidates.get(self.field.path, ()) if self.field.marked else ()
        never = {key(c.span.value) for c in candidates} - {key(c.span.value) for c in candidates if c.score >= 0}
        withdrawn = (w.claim for w in self.context.claims if w.outcome == WITHDRAWN and w.claim.path == self.field.path)
        return (never | {key(claim.value) for claim in withdrawn if claim.span}) - self.found.keys()

    def _offered(self) -> int:
        """About how many values the page has for the field."""
        index, kind = self.context.index, guessed_captions.kind(self.field)
        if kind in ("bool", "choice"):
            return len(self.field.choices) or 2
        return len(index.places if kind == "text" else {span.values for span in index.spans(kind)})

    def _taken(self, span: Span | None) -> Iterator[str]:
        if span and any(overlap(span, other) for other in features.taken_places(self.context, self.field)):
            yield "another field has it"
