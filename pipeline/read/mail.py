"""What EML and MSG have in common."""

import re
from collections.abc import Mapping
from mimetypes import guess_extension
from pathlib import PurePosixPath
from typing import NamedTuple

from pipeline.read.source import Container, Member
from pipeline.read.text import from_text

# Signatures, contact cards and invitations come with a mail but are not what it delivers.
_TRIMMINGS = (".p7s", ".asc", ".sig", ".vcf", ".ics")
_LOGO_PIXELS = 250_000
_LOGO_SIDE = 300
_LOGO_BYTES = 50_000
_LINK = re.compile(r"(?:https?://|mailto:|cid:|www\.)\S+", re.IGNORECASE)
_WORD = re.compile(r"(\d[\d.,]*)|[^\W\d_]+")
_FIGURE = 10
"""The words that a figure is worth, so that a long disclaimer does not outweigh a short table."""


class Attachment(NamedTuple):
    name: str | None
    mime_type: str
    data: bytes
    inline: bool


def container(headers: Mapping[str, object], body: str, attachments: list[Attachment]) -> Container:
    head = "\n".join(f"{name}: {' '.join(str(value).split())}" for name, value in headers.items() if value)
    members = [_member(attachment) for attachment in attachments if not _is_logo(attachment)]
    members = [member for member in members if not member.name.lower().endswith(_TRIMMINGS)]
    return Container(from_text(f"{head}\n\n{body}"), members)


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
