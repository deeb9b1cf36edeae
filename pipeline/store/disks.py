"""Whether a folder is on a network share, where SQLite's write-ahead log is not safe."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

_NETWORK = re.compile(r"nfs|cifs|smb|afp|afs$|9p|ceph|gluster|lustre|gpfs|vboxsf|virtiofs|drvfs")
_NO_LOCKS = re.compile(r"sshfs|rclone|s3fs|gcsfuse|davfs|webdav|gvfs|\b(nolocks?|nobrl|local_lock=(all|posix))\b")
"""With these types and options, a lock is seen only by the machine that took it."""


class Mount(NamedTuple):
    point: Path
    type: str
    options: str = ""

    @property
    def remote(self) -> bool:
        return bool(_NETWORK.search(self.type)) or not self.locks

    @property
    def locks(self) -> bool:
        return not _NO_LOCKS.search(f"{self.type} {self.options if _NETWORK.search(self.type) else ''}")


def mount_of(folder: Path) -> Mount:
    path = folder.resolve()
    if path.drive.startswith("\\\\"):  # Windows resolves a mapped drive to its \\server\share.
        return Mount(Path(path.anchor), "smb")
    around = [mount for mount in reversed(_mounts()) if path.is_relative_to(mount.point)]
    return max(around, key=lambda mount: len(mount.point.parts), default=Mount(path, "unknown"))


def _mounts() -> list[Mount]:
    """The oldest first."""
    if sys.platform == "darwin":
        return _mac_mounts()
    table = Path("/proc/self/mounts")
    return parse_mounts(table.read_text(encoding="utf-8", errors="surrogateescape")) if table.exists() else []


def parse_mounts(table: str) -> list[Mount]:
    """Linux writes a blank within a path as `\\040`."""
    rows = [line.split(" ") for line in table.split("\n") if line]
    return [Mount(Path(re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), row[1])), *row[2:4]) for row in rows]


@cache
def _mac_mounts() -> list[Mount]:
    listed = subprocess.run(["/sbin/mount"], capture_output=True, text=True, errors="surrogateescape").stdout
    return [Mount(Path(point), *rest) for point, *rest in re.findall(r"(?m) on (/.*) \((\w+)(.*)\)$", listed)]
