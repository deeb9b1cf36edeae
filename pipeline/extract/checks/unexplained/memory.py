"""What each sender's accepted documents have printed, kept with their layout."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.extract.checks.unexplained import wording
from pipeline.extract.checks.unexplained.leftover import Leftover, checksum
from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, Finding, Withdrawal, features
from pipeline.record import NewText, Reading
from pipeline.schema.markers import When
from pipeline.values.names import stem

_HISTORY = 8  # Documents for which it is kept whether they brought new text.
_FEWEST = 2  # Of those, before a sender can count as steady.
_RARELY = 0.25  # The share of them that may have brought new text.
_MOST_KEYS, _MOST_SENDERS = 200, 200


@dataclass(frozen=True)
class SenderHistory:
    sender: str
    seen: Mapping[str, str]
    """By a Leftover's key: the checksum of the value that it is tied to, or nothing."""
    history: str
    """For each of the latest documents after the first, 1 if it brought new text and else 0."""

    @property
    def steady(self) -> bool:
        """Its documents say the same each time, so a new remark means something."""
        return len(self.history) >= _FEWEST and self.history.count("1") <= _RARELY * len(self.history)

    def explains(self, context: Context, leftover: Leftover) -> bool:
        if not leftover.tied:
            return leftover.key in self.seen
        return self.seen.get(leftover.key) == checksum(context.decisions[leftover.path].value)

    def note(self, reading: Reading, found: list[Leftover], remarks: list[Leftover]) -> None:
        keys = {each.key: each.path if each.tied else "" for each in (*remarks, *found)}
        if keys or self.history != "0" * _HISTORY:
            reading.notes["new_text"] = NewText(sender=self.sender, keys=keys, remarks=bool(remarks))


def of_the_sender(context: Context) -> SenderHistory:
    """By its name. A schema that holds none has one sender for each layout."""
    field = context.schema.role("sender")
    held = context.decisions.get(field.path) if field else None
    sender = checksum(stem(str(held.value)) if held and held.value else "")
    stored = context.layout.explained.get(sender, {}) if context.layout else {}
    return SenderHistory(sender, stored.get("seen", {}), stored.get("history", ""))


def learned(explained: dict[str, Any], new: NewText, values: Mapping[str, Any]) -> dict[str, Any]:
    """A layout's `explained` once a record is accepted, with these values by path."""
    old = explained.get(new["sender"])
    keys = {key: checksum(values.get(path)) if path else "" for key, path in new["keys"].items()}
    seen = dict([*((old["seen"] if old else {}) | keys).items()][-_MOST_KEYS:])
    history = f"{old['history']}{int(new['remarks'])}"[-_HISTORY:] if old else ""
    return dict([*(explained | {new["sender"]: {"seen": seen, "history": history}}).items()][-_MOST_SENDERS:])


def testify(context: Context) -> Iterator[Finding]:
    """The type of a document whose title a person has explained before."""
    if not (context.layout and any(any(each["seen"].values()) for each in context.layout.explained.values())):
        return
    known = of_the_sender(context)
    for title in (*wording.titles(context), *wording.self_billed(context)):
        field = context.schema.fields[title.path]
        for choice in field.choices if field.markers(When) and not context.final(field.path) else ():
            if known.seen.get(title.key) == checksum(choice) and context.values.get(field.path) != choice:
                yield Withdrawal(field.path, "A person has said what this title means.")
                yield Claim(field.path, "title", choice, title.spans[0], ("labels", "layout"), features(titled=True))
