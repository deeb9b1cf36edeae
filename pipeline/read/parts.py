"""A file to its parts, through mails and archives."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from pipeline.document import Document, Page
from pipeline.errors import RowmillError, UnreadableError
from pipeline.read import cover, formats
from pipeline.read.lines import clean
from pipeline.read.source import EMPTY, Container, Limits, Member, Part, Source
from pipeline.record import Mail


def read_parts(data: bytes, name: str, limits: Limits, ocr: bool) -> list[Part]:
    return list(_Walk(name, limits, ocr).parts(Member(name, len(data), lambda: data), "", 0))


def render_page(data: bytes, name: str, part: str, page: Page, limits: Limits, size: int) -> bytes:
    from pipeline.read.image import turned

    try:
        data, inner = PartFinder(data, name, limits).find(part)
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
            for part in self.parts(inner, f"{path}/{inner.name}" if path else inner.name, depth + 1, mail):
                if content.body and part.document and not part.cover:
                    yield part._replace(document=cover.noted(part.document, content.body))
                else:
                    yield part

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


class PartFinder:
    """Takes parts out of a file. A mail or an archive is opened once for all its parts that follow each other."""

    def __init__(self, data: bytes, name: str, limits: Limits) -> None:
        self.data, self.name, self.limits = data, name, limits
        self._last: PartFinder | None = None

    def find(self, part: str) -> tuple[bytes, str]:
        """Its bytes and its own name."""
        if not part:
            return self.data, self.name
        name = part
        while name and name not in self._members:
            name = name.rpartition("/")[0]
        if self._last is None or self._last.name != name:
            self._last = PartFinder(self._members[name].load(), name, self.limits)
        return self._last.find(part[len(name) + 1 :])

    @cached_property
    def _members(self) -> dict[str, Member]:
        container = formats.module(formats.identify(self.data, self.name)).read(Source(self.data, self.limits))
        return {member.name: member for member in _named(container.members)}
