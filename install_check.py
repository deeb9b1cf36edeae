"""Stop an install at once where a dependency has no wheel, and say what to do.

The Makefile runs this file, and pip loads it as a build hook. It must run on any Python 3, with nothing installed.
"""

import platform
import re
import sys
import sysconfig

MACOS_13, MACOS_14 = 22, 23
"""Their kernels' versions. Some Pythons are told that every recent macOS is 10.16."""

_OTHER_PYTHON = "Install Python 3.13, and use it: make PYTHON=python3.13, or python3.13 -m venv --clear .venv"


def obstacle(python: "tuple[int, ...]", system: str, machine: str, release: "tuple[int, ...]") -> str:
    """Why Rowmill cannot be installed, or "". `release` is the version of macOS's kernel, or of Linux's glibc."""
    if not (3, 11) <= python < (3, 15):
        return "Rowmill needs Python 3.11 to 3.14, the newest for which its OCR runtime is built. " + _OTHER_PYTHON
    if system == "Windows" and machine != "amd64":
        return (
            "Rowmill's OCR and picture libraries are not built for this Python (" + machine + "). Install the "
            '"Windows installer (64-bit)" of Python 3.13, which also runs on ARM, and make .venv again with it.'
        )
    if system == "Darwin" and release < (MACOS_13,):
        return "Rowmill's OCR runtime needs macOS 13 or newer. Update macOS, or use Linux in a container."
    if system == "Darwin" and python >= (3, 14) and (machine != "arm64" or release < (MACOS_14,)):
        return "On an Intel Mac or macOS 13, Rowmill's OCR runtime is built for Python 3.13 at most. " + _OTHER_PYTHON
    if system == "Linux" and (machine not in ("x86_64", "aarch64") or release < (2, 28)):
        return (
            "Rowmill's OCR runtime needs x86-64 or ARM64 Linux with glibc 2.28 or newer, which Alpine lacks. "
            "Use a system or container such as Debian 12 or Ubuntu 22.04."
        )
    return ""


def main() -> None:
    system, machine, release = platform.system(), platform.machine(), platform.release()
    if system == "Windows":  # What counts is this Python's build, and not the processor.
        machine = sysconfig.get_platform().rpartition("-")[2]
    if system == "Linux":
        library, version = platform.libc_ver()
        release = version if library == "glibc" else ""
    if why := obstacle(sys.version_info[:2], system, machine, tuple(map(int, re.findall(r"\d+", release)))):
        sys.exit(why)


def get_build_hook() -> type:
    """Hatchling calls this before it builds anything. The check is all that we add."""
    from hatchling.builders.hooks.plugin.interface import BuildHookInterface

    main()
    return BuildHookInterface


if __name__ == "__main__":
    main()
