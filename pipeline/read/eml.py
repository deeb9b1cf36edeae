"""Mail in the Internet's format."""

from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from pipeline.read import html
from pipeline.read.mail import Attachment, container
from pipeline.read.source import Container, Source
from pipeline.read.text import decode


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
            continue
        data = cast(bytes, part.get_payload(decode=True) or b"")
        if kind in ("text/plain", "text/html") and not name and not part.is_attachment():
            text = _text(data, part.get_content_charset())
            texts.append(html.to_text(text) if kind == "text/html" else text)
        elif data or name:
            inline = not part.is_attachment() or "Content-ID" in part
            attachments.append(Attachment(name, kind, data, inline))
    headers = {name: message[name] for name in ("From", "To", "Date", "Subject")}
    return container(headers, "\n\n".join(texts), attachments)


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    if part.get_content_maintype() != "multipart":
        yield part
        return
    leaves = [leaf for inner in part.iter_parts() for leaf in _leaves(cast(EmailMessage, inner))]
    kinds = {leaf.get_content_type() for leaf in leaves}
    # HTML keeps its tables, and the plain twin is often only "view this in a browser".
    twin = "text/plain" if part.get_content_subtype() == "alternative" and "text/html" in kinds else None
    yield from (leaf for leaf in leaves if leaf.get_content_type() != twin or leaf.get_filename())


def _text(data: bytes, charset: str | None) -> str:
    # Mailers often label Windows-1252 as Latin-1, which has no euro sign.
    with suppress(LookupError, UnicodeError):
        return data.decode("cp1252" if charset == "iso-8859-1" else charset or "ascii")
    return decode(data)
