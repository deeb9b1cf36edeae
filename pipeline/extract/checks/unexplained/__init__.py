"""The record must explain the page: what it leaves over, and could change it, is a doubt.

Something is explained when the record holds it, an equation uses it, its words are known to mean something else, or the
sender's accepted documents print it too. The model is asked about the rest, once. Else a person is.
"""

from collections.abc import Callable

from pipeline.extract.checks.unexplained import citations, memory, rivals, wording
from pipeline.extract.checks.unexplained.leftover import Leftover
from pipeline.extract.context import Context
from pipeline.extract.evidence import Veto, objections
from pipeline.record import Reading

_MOST_REMARKS = 3  # With more new text than this, it is the template that has changed.
_FINDERS = (
    wording.stamps,
    wording.titles,
    wording.outcomes,
    wording.denials,
    wording.replacements,
    wording.self_billed,
    citations.taken_for_own,
    rivals.find,
)


def settle(context: Context, reading: Reading, ask: Callable[[Context, list[Leftover]], list[Veto]]) -> None:
    """Add to the reading the doubts that `ask` does not lift, and what its layout is to remember if it is accepted.

    `context` holds the decisions.
    """
    known = memory.of_the_sender(context)
    found = [each for finder in _FINDERS for each in finder(context) if not known.explains(context, each)]
    remarks = [each for each in wording.remarks(context) if not known.explains(context, each)]
    left: dict[str, Leftover] = {}
    for each in [*found, *(remarks if known.steady and len(remarks) <= _MOST_REMARKS else ())]:
        if not each.answered and each.path not in context.hints.fixed:
            left.setdefault(each.text, each)
    if doubts := objections(ask(context, list(left.values())), "conflict"):
        reading.problems += doubts
        reading.notes["doubts"] = [*reading.notes.get("doubts", ()), *doubts]
    known.note(reading, found, remarks)
