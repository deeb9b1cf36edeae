"""A file inside a CMS signature (.p7m), as Italy's e-invoices come. The signature is not verified."""

import base64
import re

from asn1crypto.cms import ContentInfo

from pipeline.errors import UnreadableError
from pipeline.read.source import Container, Member, Source

_SEQUENCE = b"\x30"
"""How the binary form starts. The text form is that in Base64, with or without PEM's first and last lines."""


def read(source: Source) -> Container:
    data = source.data
    if not data.startswith(_SEQUENCE):
        data = base64.b64decode(re.sub(rb"-----[^-]+-----", b"", data))
    envelope = ContentInfo.load(data)
    if envelope["content_type"].native != "signed_data":
        raise UnreadableError("is encrypted. Save a decrypted copy of it.")
    content = envelope["content"]["encap_content_info"]["content"].native
    if not content:
        raise UnreadableError("holds a signature, but not the file that was signed. Get that file.")
    # Other formats are known by their first bytes, but XML need not say what it is.
    name = "signed.xml" if re.match(rb"(\xef\xbb\xbf)?\s*<", content) else "signed"
    return Container(None, [Member(name, len(content), lambda: content)])
