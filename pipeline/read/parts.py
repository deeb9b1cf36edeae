"""A file to its parts, through mails and archives."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from pipeline.document import Document, Page
from pipeline.errors import RowmillError, UnreadableError
from pipeline.read import formats
from pipeline.read.lines import clean
from pipeline.read.source import EMPTY, Container, Limits, Member, Part, Source
from pipeline.record import Mail


def read_parts(data: bytes, name: str, limits: Limits, ocr: bool) -> list[Part]:
    return list(_Walk(name, limits, ocr).parts(Member(name, len(data), lambda: data), "", 0))


def render_page(data: bytes, name: str, part: str, page: Page, limits: Limits, size: int) -> bytes:
    from pipeline.read.image import turned

    try:
        data, inner = find_part(data, name, part, limits)
        kind = formats.identify(data, inner)
        picture = formats.module(kind).picture(Source(data, limits), page.number, size)
    except Exception as error:
        raise UnreadableError(f"Page {page.number} of {name} cannot be drawn. Has the file changed?") from error
    picture = turned(picture, page.angle)
    picture.thumbnail((size, size))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


@dataclass
class _Walk:
    file: str
    limits: Limits
    ocr: bool
    unpacked: int = 0

    def parts(self, member: Member, path: str, depth: int, mail: Mail | None = None) -> Iterator[Part]:
        try:
            content = self._open(member, depth)
        except RowmillError as error:
            yield Part(path, None, f"{self.file}/{path} {error}" if path else f"{self.file} {error}", mail=mail)
            return
        if isinstance(content, Document):
            yield Part(path, content, mail=mail)
            return
        mail = content.mail or mail
        if content.body is not None:
            yield Part(path, content.body, cover=bool(content.members), mail=mail)
        for inner in _named(content.members):
            yield from self.parts(inner, f"{path}/{inner.name}" if path else inner.name, depth + 1, mail)

    def _open(self, member: Member, depth: int) -> Document | Container:
        self.limits.check("max_bytes", member.size, "bytes")
        label = "file"
        try:
            data = member.load()
            if not data or data.isspace():
                raise UnreadableError(EMPTY)
            kind = formats.identify(data, member.name)
            label = kind.label
            content: Document | Container = formats.module(kind).read(Source(data, self.limits, self.ocr))
        except RowmillError:
            raise
        except ImportError as error:
            raise RowmillError(f"needs a library that does not load ({error}). Install Rowmill again.") from error
        except Exception as error:  # Each library fails on a broken file in its own ways.
            cause = " ".join(str(error).split())[:160].rstrip(".") or type(error).__name__
            raise UnreadableError(f"is broken, or is no {label} ({cause}). Get a new copy of it.") from error
        if isinstance(content, Document):
            self.limits.check("max_pages", len(content.pages), "pages")
        elif content.members:
            self.limits.check("max_depth", depth + 1, "levels of archives and mails")
            unpacked = self.unpacked + sum(inner.size for inner in content.members)
            self.limits.check("max_unpacked_bytes", unpacked, "bytes when unpacked")
            self.unpacked = unpacked
        return content


def _named(members: list[Member]) -> Iterator[Member]:
    """Each with a name of its own, on one line: a part's name is half of its record's identity."""
    taken = set()
    for member in members:
        steps = " ".join(clean(member.name).split()).replace("\\", "/").split("/")
        path = PurePosixPath("/".join(step for step in steps if step.strip(".")) or "attachment")
        name, copy = str(path), 1
        while name in taken:
            copy += 1
            name = str(path.with_stem(f"{path.stem} ({copy})"))
        taken.add(name)
        yield member._replace(name=name)


def find_part(data: bytes, name: str, part: str, limits: Limits) -> tuple[bytes, str]:
    while part:
        members = _named(formats.module(formats.identify(data, name)).read(Source(data, limits)).members)
        member = next(member for member in members if f"{part}/".startswith(f"{member.name}/"))
        data, name, part = member.load(), member.name, part[len(member.name) + 1 :]
    return data, name
