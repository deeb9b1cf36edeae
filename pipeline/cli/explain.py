"""The explain command."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipeline.cli import flags
from pipeline.cli.editing import Id
from pipeline.cli.output import say, table
from pipeline.record import Record, value_at

if TYPE_CHECKING:
    from pipeline.extract.explain import FieldShown, TableShown

_FEW, _MANY = 3, 30  # How many candidates are listed for each of all the fields, and for one field alone.


def explain(
    id: Id,
    field: Annotated[str | None, typer.Argument(metavar="[FIELD]", help="One field, with more candidates.")] = None,
    out: flags.Out = None,
    schema: flags.SchemaAgain = None,
) -> None:
    """Show why a record was accepted or queued, and the evidence for each value. No model is asked."""
    from pipeline.run.output.explain import explain_record

    record, explanation = explain_record(out, id, field, schema)
    _say_status(record)
    for path, shown in explanation["fields"].items() if explanation else ():
        say(f"\n{path}: {_value(shown['value'])} (by {' and '.join(shown['by'])}){_confidence(shown['confidence'])}")
        if (stored := value_at(record.reading.fields, path)) != shown["value"]:
            say(f"  The record holds {_value(stored)}. It was read with another layout, schema or option than today's.")
        _say_evidence(shown, _MANY if field else _FEW)
        if shown["table"]:
            _say_table(shown["table"])


def _say_status(record: Record) -> None:
    say(f"{record.id}  {record.status}  {record.source}{_confidence(record.reading.confidence)}")
    if record.status == "accepted":
        say("  No value is in doubt, and no check objects.")
    if record.duplicate_of:
        say(f"  It repeats record {record.duplicate_of}.")
    for kind, problems in (("problem", record.reading.problems), ("warning", record.reading.warnings)):
        for problem in problems:
            code = f" [{problem['code']}]" if "code" in problem else ""
            say(f"  {kind}{code} {problem['field'] or 'record'}: {problem['message']}")


def _confidence(confidence: float | None) -> str:
    return "" if confidence is None else f", confidence {confidence:.3f}"


def _value(value: Any) -> str:
    if isinstance(value, list):
        return "1 item" if len(value) == 1 else f"{len(value)} items"
    return "nothing" if value is None else str(value)


def _say_evidence(shown: "FieldShown", most: int) -> None:
    for option in shown["options"][:most]:
        weights = ", ".join(f"{name} {weight:+g}" for name, weight in option["weights"].items())
        say(f"  {option['probability']:.3f} for {_value(option['value'])}: {weights}")
    for claim in shown["claims"]:
        say(f"  {claim['witness']} claims {_value(claim['value'])}, which {claim['outcome']}")
        if facts := [f"{name} {fact:g}" for name, fact in claim["features"].items() if fact]:
            say(f"    {', '.join(facts)}")
        if claim["doubt"]:
            say(f"    Not enough alone: {claim['doubt']}")
    for cause in shown["withdrawn"]:
        say(f"  A claim was taken back. {cause}")
    if candidates := shown["candidates"]:
        rows = [
            (each["text"], "ruled out" if each["score"] < 0 else f"{each['score']:g}", each["page"], each["caption"])
            for each in candidates[:most]
        ]
        table([("candidate", "score", "page", "caption"), *rows], indent="  ")
    if len(candidates) > most:
        say(f"  and {len(candidates) - most} more")


def _say_table(shown: "TableShown") -> None:
    say(f"  The columns were told apart by {shown['by']}:")
    columns = shown["columns"]
    headings = [f'"{name}"' if isinstance(name, str) else f"column {name + 1}" for name in columns.values()]
    table([list(columns), headings, *([row.get(path) for path in columns] for row in shown["rows"])], indent="    ")
    if shown["left_out"]:
        say("  Lines left out:")
        table([(cause, text) for text, cause in shown["left_out"]], indent="    ")
