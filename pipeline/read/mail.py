"""What EML and MSG have in common."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from mimetypes import guess_extension
from pathlib import PurePosixPath
from typing import NamedTuple

from pipeline.read.lines import clean
from pipeline.read.source import Container, Member
from pipeline.read.text import from_text
from pipeline.record import Mail

# Signatures, contact cards and invitations come with a mail but are not what it delivers.
_TRIMMINGS = (".p7s", ".asc", ".sig", ".vcf", ".ics")
_LOGO_PIXELS = 250_000
_LOGO_SIDE = 300
_LOGO_BYTES = 50_000
_LINK = re.compile(r"(?:https?://|mailto:|cid:|www\.)\S+", re.IGNORECASE)
_WORD = re.compile(r"(\d[\d.,]*)|[^\W\d_]+")
_FIGURE = 10
"""The words that a figure is worth, so that a long disclaimer does not outweigh a short table."""
# Mail programs quote the headers of what they forward in the user's language: the sender first, then three or so more.
_QUOTED_HEADERS = re.compile(
    r"^[> *]*[^\W\d][^:\n]{0,20}:[^\n]*\w@\w[^\n]*\n((?:[> *]*[^\W\d][^:\n]{0,20}:[^\n]+\n){2,6})", re.MULTILINE
)
_SENT = re.compile(r"\d\d[^\n]*\d[:.h]\d\d")
_AMOUNT = re.compile(r"\d(?<!\.\d\d)(?<!\.\d)[.,]\d\d(?![.,]?\d)|\d\.\d{3},\d\d")  # And no part of a date.


class Attachment(NamedTuple):
    name: str | None
    mime_type: str
    data: bytes
    inline: bool


def container(
    headers: Mapping[str, object], sent: datetime | None, body: str, attachments: list[Attachment]
) -> Container:
    """A forwarded body comes without the outer headers, whose sender and date are not the document's."""
    given = {name: " ".join(clean(str(value)).split()) for name, value in headers.items() if value}
    if sent and not sent.tzinfo:  # The offset -0000 is UTC, from a sender whose own zone is unknown.
        sent = sent.replace(tzinfo=UTC)
    mail = Mail(sender=given.get("From"), subject=given.get("Subject"), date=sent.isoformat() if sent else None)
    members = [_member(attachment) for attachment in attachments if not _is_logo(attachment)]
    members = [member for member in members if not member.name.lower().endswith(_TRIMMINGS)]
    head = "\n".join(f"{name}: {value}" for name, value in given.items())
    return Container(from_text(_as_forwarded(body) or f"{head}\n\n{body}"), members, mail)


def _as_forwarded(body: str) -> str | None:
    """If the body forwards a mail: that mail, and then the notes above it, so that it starts with its own sender.

    Notes that name an amount are a reply with a bill. They are kept in any case, since they may say "do not pay".
    """
    body, start = clean(body).replace("\r\n", "\n"), None
    for quoted in _QUOTED_HEADERS.finditer(body):
        if _AMOUNT.search(body, start.end() if start else 0, quoted.start()):
            break
        if _SENT.search(quoted[1]) and not _AMOUNT.search(quoted[1]):
            start = quoted
    if not start:
        return None
    notes = _QUOTED_HEADERS.sub("", body[: start.start()])
    return re.sub(r"(?m)^(?:> ?)+", "", f"{body[start.start() :]}\n\n{notes}")


def plain_is_fuller(plain: str, rich: str) -> bool:
    """Of a body's two versions the HTML one keeps its tables, but either may be a stub that points to the other."""
    return not rich.strip() or _content(plain) > 1.5 * _content(rich) + _FIGURE


def _content(text: str) -> int:
    """Only the plain version spells its links out, so they do not count."""
    return sum(_FIGURE if figure else 1 for figure in _WORD.findall(_LINK.sub("", text)))


def _member(attachment: Attachment) -> Member:
    name = attachment.name or "attachment"
    if not PurePosixPath(name).suffix and attachment.mime_type != "application/octet-stream":
        name += guess_extension(attachment.mime_type) or ""
    return Member(name, len(attachment.data), lambda: attachment.data)


def _is_logo(attachment: Attachment) -> bool:
    """Phones send a photo of a receipt inline too, so the size decides."""
    if not (attachment.inline and attachment.mime_type.startswith("image/")):
        return False
    from pipeline.read.image import open_image

    try:
        width, height = open_image(attachment.data).size
    except (OSError, ValueError):  # An SVG logo, or a damaged photo, which must be reported.
        return len(attachment.data) < _LOGO_BYTES
    return height < _LOGO_SIDE or width * height < _LOGO_PIXELS
