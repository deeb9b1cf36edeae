"""ZIP archives, and the Office formats that are one inside. Nothing is written to disk."""

import io
import zipfile
import zlib
from contextlib import suppress
from functools import partial

from pipeline.errors import UnreadableError
from pipeline.read.source import Container, Member, Source

_CLUTTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_ENCRYPTED, _UTF_8, _AES = 0x1, 0x800, 99


def read(source: Source) -> Container:
    archive = zipfile.ZipFile(io.BytesIO(source.data))
    members = [
        Member(_name(entry), entry.file_size, partial(_load, archive, entry, source))
        for entry in archive.infolist()
        if not entry.is_dir()
        and not any(step.startswith(_CLUTTER) and step.strip(".") for step in entry.filename.split("/"))
    ]
    if not members:
        raise UnreadableError("holds no files. Get a new copy of it, or remove it.")
    return Container(None, members)


def office(source: Source) -> zipfile.ZipFile:
    """An Office file's archive, once it is known to be unlocked and within the limit."""
    refuse_locked_office(source)
    archive = zipfile.ZipFile(io.BytesIO(source.data))
    size = sum(entry.file_size for entry in archive.infolist())
    source.limits.check("max_unpacked_bytes", size, "bytes when unpacked")
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise _locked_office()
    return archive


def refuse_locked_office(source: Source) -> None:
    if source.data.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in source.data:
        raise _locked_office()


def _locked_office() -> UnreadableError:
    return UnreadableError("is locked, and --password opens only PDF and ZIP files. Save a copy with no password.")


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without saying so."""
    if not entry.flag_bits & _UTF_8:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _load(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, source: Source) -> bytes:
    if entry.compress_type == _AES:
        raise UnreadableError("is locked with AES, which --password cannot open. Unpack the archive yourself.")
    if not entry.flag_bits & _ENCRYPTED:
        return _unpack(archive, entry)
    for password in source.limits.password:
        # One wrong password in 256 passes the first check and fails on the data.
        with suppress(RuntimeError, zipfile.BadZipFile, zlib.error):
            return _unpack(archive, entry, password.encode())
    raise source.limits.locked()


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, password: bytes | None = None) -> bytes:
    with archive.open(entry, pwd=password) as file:
        return file.read(entry.file_size + 1)  # The size was checked against the limits, but it may be a lie.
