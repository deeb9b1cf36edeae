"""Outlook mail."""

from mimetypes import guess_type

from oxmsg import Message
from oxmsg.domain.constants import PID_DISPLAY_NAME

from pipeline.errors import UnreadableError
from pipeline.read import html
from pipeline.read.mail import Attachment, container, plain_is_fuller
from pipeline.read.source import Container, Member, Source


def read(source: Source) -> Container:
    message = Message.load(source.data)
    headers = {
        "From": message.sender,
        "To": ", ".join(recipient.email_address or recipient.name for recipient in message.recipients),
        "Date": message.sent_date,
        "Subject": message.subject,
    }
    plain, rich = message.body or "", html.to_text(message.html_body or "")
    attachments, links = [], []
    for attachment in message.attachments:
        if attachment.file_bytes is None:
            links.append(Member(attachment.properties.str_prop_value(PID_DISPLAY_NAME) or "", 0, _refuse))
            continue
        name = attachment.file_name
        kind = guess_type(name or "")[0] or attachment.mime_type or ""
        attachments.append(Attachment(name, kind, attachment.file_bytes, inline=True))
    mail = container(headers, message.sent_date, plain if plain_is_fuller(plain, rich) else rich, attachments)
    return mail._replace(members=mail.members + links)


def _refuse() -> bytes:
    raise UnreadableError("is an Outlook item or a link, not a file. Open it in Outlook and save it on its own.")
