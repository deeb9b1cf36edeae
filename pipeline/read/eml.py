"""Mail in the Internet's format."""

from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from pipeline.read import html
from pipeline.read.mail import Attachment, container, plain_is_fuller
from pipeline.read.source import Container, Source
from pipeline.read.text import decode

_BODIES = ("text/plain", "text/html")


def read(source: Source) -> Container:
    message = message_from_bytes(source.data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if not message.keys():
        raise ValueError("it has no headers")
    texts, attachments = [], []
    for part in _leaves(message):
        kind, name = part.get_content_type(), part.get_filename()
        if kind == "message/rfc822":
            inner = cast(EmailMessage, part.get_payload(0))
            attachments.append(Attachment(name or "message.eml", kind, inner.as_bytes(), inline=False))
        elif _body_kind(part):
            texts.append(_body(part))
        elif (data := _data(part)) or name:
            inline = not part.is_attachment() or "Content-ID" in part
            attachments.append(Attachment(name, kind, data, inline))
    headers = {name: message[name] for name in ("From", "To", "Date", "Subject")}
    return container(headers, getattr(message["Date"], "datetime", None), "\n\n".join(texts), attachments)


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    if part.get_content_maintype() != "multipart":
        yield part
        return
    leaves = [leaf for inner in part.iter_parts() for leaf in _leaves(cast(EmailMessage, inner))]
    if part.get_content_subtype() == "alternative":
        plain, rich = ("\n".join(_body(leaf) for leaf in leaves if _body_kind(leaf) == kind) for kind in _BODIES)
        twin = "text/html" if plain_is_fuller(plain, rich) else "text/plain"
        leaves = [leaf for leaf in leaves if _body_kind(leaf) != twin]
    yield from leaves


def _body_kind(part: EmailMessage) -> str | None:
    kind = part.get_content_type()
    return kind if kind in _BODIES and not part.get_filename() and not part.is_attachment() else None


def _body(part: EmailMessage) -> str:
    text = _text(_data(part), part.get_content_charset())
    return html.to_text(text) if part.get_content_type() == "text/html" else text


def _data(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _text(data: bytes, charset: str | None) -> str:
    # Mailers often label Windows-1252 as Latin-1, which has no euro sign.
    with suppress(LookupError, UnicodeError):
        return data.decode("cp1252" if charset == "iso-8859-1" else charset or "ascii")
    return decode(data)
