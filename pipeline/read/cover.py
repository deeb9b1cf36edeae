"""What a mail says of its attachments is laid over their pages, like a note that is clipped to them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from pipeline import values, words
from pipeline.document import Box, Cell, Document

_FOOT = Box(0, 0.98, 1, 1)
_FEW = 4  # Words. A subject has about so many, and a sentence has as many without a capital.
_AROUND = 2  # Lines before an account, which may speak of it.
_MOST = 3  # Notes. The first is enough for a doubt.


def noted(attachment: Document, body: Document) -> Document:
    """With the body's lines that void a document, or that give an account which the attachment does not."""
    lines = [" ".join(line.text.split()) for line in body.lines]
    notes = [*filter(_voids, lines), *_other_accounts(lines, attachment)]
    if not notes:
        return attachment
    added = [[Cell(f"Mail: {note}", _FOOT, overlay=True)] for note in list(dict.fromkeys(notes))[:_MOST]]
    pages = [replace(page, lines=[*page.lines, *added]) if page.lines else page for page in attachment.pages]
    return replace(attachment, pages=pages)


def _voids(line: str) -> bool:
    """A phrase such as "do not pay" counts anywhere, and a single word beside a title or among a few."""
    folded = values.fold(line)
    said = _any("voiding").findall(folded)
    brief = folded.count(" ") < _FEW
    return any(" " in each or brief or _any("invoice_title").search(folded) for each in said)


@cache
def _any(key: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(re.escape(values.fold(each)) for each in words.listed(key))})\b")


def _other_accounts(lines: list[str], attachment: Document) -> Iterator[str]:
    """Those that a sentence speaks of. A signature has none, and may be the forwarder's."""
    printed: set[str] | None = None
    for at, line in enumerate(lines):
        if accounts := _accounts(line):
            printed = _accounts(attachment.text) if printed is None else printed
            lead = lines[max(at - _AROUND, 0) : at + 1]
            if printed and accounts - printed and any(map(_is_a_sentence, lead)):
                yield line


def _accounts(text: str) -> set[str]:
    found = (each.values[0] for line in text.splitlines() for each in values.find("iban", line))
    return {account for account in found if values.check_digits("iban", account)}


def _is_a_sentence(line: str) -> bool:
    return sum(word.isalpha() and not word[0].isupper() for word in line.split()) >= _FEW
