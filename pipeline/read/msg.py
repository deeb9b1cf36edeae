"""Outlook mail."""

from mimetypes import guess_type

from oxmsg import Message

from pipeline.read import html
from pipeline.read.mail import Attachment, container
from pipeline.read.source import Container, Source


def read(source: Source) -> Container:
    message = Message.load(source.data)
    headers = {
        "From": message.sender,
        "To": ", ".join(recipient.email_address or recipient.name for recipient in message.recipients),
        "Date": message.sent_date,
        "Subject": message.subject,
    }
    markup = message.html_body or ""
    attachments = []
    for attachment in message.attachments:
        name = attachment.file_name
        kind = guess_type(name or "")[0] or attachment.mime_type or ""
        attachments.append(Attachment(name, kind, attachment.file_bytes or b"", inline=True))
    return container(headers, html.to_text(markup) if markup else message.body or "", attachments)
