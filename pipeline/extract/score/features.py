"""What the witnesses say of one option, as named features that mean the same in every schema.

A quantity becomes one feature for each step that it reaches. The steps only cut up its range: what each is worth is
learned.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from pipeline import values
from pipeline.document import Span
from pipeline.extract.commerce.parties.blocks import POSTCODE
from pipeline.extract.commerce.parties.names import shaped
from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, WeighedClaim
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.money import has_decimals, looks_like_money
from pipeline.extract.index.spans import overlap
from pipeline.extract.score import arithmetic, printed
from pipeline.extract.witnesses import labels
from pipeline.extract.witnesses.layouts.rules import TEACHERS
from pipeline.schema import Field
from pipeline.schema.markers import Shape, Sum

OVERLAPS = "taught field, overlaps the model's text"
_CAPTION_STEPS = (1.6, 2.3, 2.9, 4)
_LEAD_STEPS = (1, 2, 4)
_GUESS_STEPS = (guessed_captions.FITTING, 0.9, 1.2)
_PROBABILITY_STEPS = (0.05, 0.5, 0.8, 0.95, 0.99, 0.999)
_FAVOURITE_STEPS = (0.5, 0.9, 0.99)
_UNLIKELY_STEPS = (0.3, 0.03, 0.003)
_COUNT_STEPS = (1, 2, 4, 16)
_LINE_STEPS = (2, 3, 4)
_UNSURE_STEPS = (0.03, 0.1, 0.3)
_MOST_CELLS = 50  # Only the last rows of a table can be taken for its totals.
_TRUTHS = ("anchored", "unproved", "postcode", "titled")
_SUPPORT = re.compile(
    r"(caption|proofs|lead|documents|probability|agree, page) at least"
    r"|^(best|fits|layout|favourite|absent.*, )| sure$|^model$"
)


def _reached(name: str, amount: float, steps: Sequence[float]) -> Iterator[str]:
    return (f"{name} at least {step}" for step in steps if amount >= step)


def is_support(name: str) -> bool:
    """Whether a feature can only speak for its value. A few examples could teach that a proof counts against."""
    return bool(_SUPPORT.search(name))


def of_caption(field: Field, score: float, best: float) -> Iterator[str]:
    """For a value that no rule claims, whose caption has this score, where the field's best has `best`."""
    name, steps = ("unclaimed caption", _CAPTION_STEPS) if field.marked else ("guessed caption", _GUESS_STEPS)
    yield name
    yield from _reached(name, score, steps)
    if score > 0 and score >= best - guessed_captions.NEAR_TIE:
        yield f"best {name}"


def of_rule(weighed: WeighedClaim) -> Iterator[str]:
    """For the value that a witness other than the model claims."""
    claim, facts = weighed.claim, weighed.claim.features
    if claim.witness == "layout":
        name = f"layout taught by {TEACHERS[int(facts['teacher'])]}"
        yield from ("layout", name, *_reached(f"{name}, documents", facts["support"], _COUNT_STEPS[1:3]))
        return
    yield claim.witness
    if not weighed.doubt:
        yield from ("a rule is sure", f"{claim.witness} is sure")
    yield from _reached("caption", facts.get("caption_score", 0), _CAPTION_STEPS)
    yield from _reached("proofs", facts.get("proofs", 0), _COUNT_STEPS[:2])
    yield from _reached(f"{claim.witness}, lead", facts.get("lead", 0), _LEAD_STEPS)
    yield from _reached("address, lines", facts.get("lines", 0), _LINE_STEPS)
    yield from (f"{claim.witness}, {fact}" for fact in _TRUTHS if facts.get(fact))


def of_answer(claim: Claim) -> Iterator[str]:
    """For the value that the model gave."""
    name, facts = "model", claim.features
    if isinstance(claim.value, list):
        name = "model's list"
    elif claim.value is None:
        name = f"{name} gave nothing"
        if facts["excerpt"]:  # However sure it is, it has not seen the rest.
            yield f"{name} from an excerpt"
            return
    elif claim.span is None and not facts.get("category"):
        name = f"{name}, not printed"
    yield name
    if "probability" in facts:
        yield from _reached(f"{name}, probability", facts["probability"], _PROBABILITY_STEPS)
    else:
        yield f"{name}, probability unknown"


def of_replayed_answer(claim: Claim) -> Iterator[str]:
    """For what a layout has from the model alone. It counts as one sure answer, and is doubted if it was less.

    An absence reached that confidence only where the model was certain.
    """
    absent = claim.value is None
    name = "model gave nothing" if absent else "model"
    yield name
    yield from _reached(f"{name}, probability", 1, _PROBABILITY_STEPS if absent else _PROBABILITY_STEPS[:-1])


def against_the_page(own: float, favourite: float) -> Iterator[str]:
    """For the model's value: the probability that the page alone gives it, and that of the page's favourite."""
    name = "model and page agree" if own >= favourite else "model against the page"
    return _reached(f"{name}, page", favourite, _FAVOURITE_STEPS)


def in_a_taught_field(own: float) -> Iterator[str]:
    """For the model's value, with the probability that the page alone gives it.

    A taught page and a model fall for the same rivals, so the model adds less here than where the page knows nothing.
    """
    yield "taught field, model"
    yield from (f"taught field, page below {step}" for step in _UNLIKELY_STEPS if own < step)


def of_value(field: Field, value: Any) -> Iterator[str]:
    if isinstance(value, Decimal) and value < 0 and not field.marked:
        yield "is negative"
    if isinstance(value, str) and (standard := guessed_captions.standard(field)):
        yield "meets its standard" if standard.is_valid(value) else "fails its standard"


def of_shape(field: Field, value: Any) -> Iterator[str]:
    """A name that ends in a legal form, for example."""
    if field.kind == "text" and isinstance(value, str) and field.markers(Shape) and shaped(field, value):
        yield "fits its shape"
    if field.role == "sender_address" and isinstance(value, str) and (code := POSTCODE.search(value)):
        yield f"{min(len(value[code.end() :].split()), _COUNT_STEPS[2])} words follow its postcode"


def of_place(context: Context, span: Span | None) -> Iterator[str]:
    if span and any(span.start <= at < span.end for at in context.index.cell(span.place).unsure):
        yield "OCR is unsure of it"


def used_elsewhere(context: Context, claim: Claim) -> Iterator[str]:
    """The model gave the same place for another field."""
    others = (weighed.claim for weighed in context.claims if weighed.claim.witness == "model")
    if claim.span and any(o.path != claim.path and o.span and overlap(o.span, claim.span) for o in others):
        yield "model gave it for another field too"


def of_an_amount(context: Context, field: Field, value: Any) -> Iterator[str]:
    """For the model's total. A small model stops at the amount before fees or tax, and is sure of it."""
    total = field.role == "amount" if field.marked else guessed_captions.usual_name(field) in ("total", "amount_due")
    if total and field.kind == "number" and isinstance(value, Decimal):
        shown = printed.values_for(context.index, field).get(abs(value))
        if shown and arithmetic.STARTS in shown.features:
            yield "model's amount is not the last of its calculation"


def of_absence(context: Context, field: Field) -> Iterator[str]:
    """A value that most documents print, as a key or a sum needs it, has features apart from one that many lack."""
    summed = any(field.path in equation.paths and equation.must for equation in context.schema.declared(Sum))
    name = "absent though usual" if context.keyed(field) or summed else "absent"
    if field.marked and context.values.get(field.path) is not None:
        yield "absent against a witness"
        return
    yield name
    candidates = context.candidates.get(field.path, ())
    if field.marked and not any(candidate.score > 0 for candidate in candidates):
        yield f"{name}, and no caption fits"
        yield from [f"{name}, in a known language"] if _understood(context) else ()
    if field.kind in labels.PARSED and not _values_left(context, field):
        yield "absent, and no such value is left"


def taken_places(context: Context, field: Field) -> list[Span]:
    """Those of the other fields of which the rules are sure, and of their tables' cells."""
    others = (held for path, held in context.decisions.items() if path != field.path and not held.doubt)
    return [span for held in others for span in (held.span, *list(held.cells.values())[-_MOST_CELLS:]) if span]


def _values_left(context: Context, field: Field) -> bool:
    """Whether the page has a value of the field's kind that no other field has. Beside money, only money counts."""
    taken = taken_places(context, field)
    candidates = context.candidates.get(field.path, ())
    printed = [c.span for c in candidates if c.score >= 0] if field.marked else context.index.spans(field.kind)
    if field.kind in ("iban", "tax_id"):  # Many a code has the look of one.
        printed = [c.span for c in candidates if c.score > 0 or values.check_digits(field.kind, c.span.value)]
    elif field.marked and field.kind == "number" and any(map(_is_money, taken)):
        printed = list(filter(_is_money, printed))
    return any(all(span.values != other.values and not overlap(span, other) for other in taken) for span in printed)


def _is_money(span: Span) -> bool:
    return isinstance(span.value, Decimal) and looks_like_money(span.value)


def _understood(context: Context) -> bool:
    """Labels that found all that is required speak the document's language, so their silence means absence."""
    needed = [field for field in context.schema.fields.values() if field.required and field.kind in labels.PARSED]
    return bool(needed) and all((held := context.sure(f.path)) and held.by != ("layout",) for f in needed)


def of_the_rest(context: Context, field: Field) -> Iterator[str]:
    """For all the values that no witness names, printed or not."""
    yield "unnamed"
    if not context.index.document.exact:
        yield "unnamed, in OCR"
        yield from _reached("unnamed, OCR unsure of a share", _unsure_share(context), _UNSURE_STEPS)
    if (kind := guessed_captions.kind(field)) in labels.PARSED:
        count = len({span.values for span in context.index.spans(kind)})
        yield from _reached("unnamed, values of its kind", count, _COUNT_STEPS)


def _unsure_share(context: Context) -> float:
    cells = [context.index.cell(place) for place in context.index.places]
    return sum(len(cell.unsure) for cell in cells) / max(sum(len(cell.text) for cell in cells), 1)


def of_list(context: Context, field: Field) -> Iterator[str]:
    """For the one reading of a list that is left. Rows that do not add up, or leave a line out, are vetoed instead."""
    held = context.decisions.get(field.path)
    if held is None or not held.value:
        yield "no rows" if may_have_rows(context, field) and held is None else "no rows, and none are left to find"
        return
    yield "rows written by the model" if held.by[0] == "model" and not held.columns else "rows copied from a table"


def may_have_rows(context: Context, field: Field) -> bool:
    """Marked rows that need a price can only be where an amount is printed that no field has taken."""
    assert field.item
    if not field.marked or field.required:
        return True
    priced = any(leaf.kind == "number" and leaf.required for leaf in field.item.leaves)
    taken = {held.span.value for held in context.decisions.values() if held.span}
    return not priced or any(has_decimals(s.value) and s.value not in taken for s in context.index.spans("number"))
