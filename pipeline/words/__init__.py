"""The built-in words, in one file a language. en.toml has every key, and says what each means."""

import re
import tomllib
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent

_COMMONEST_FIRST = ("en", "de", "fr", "nl", "es", "it", "pt", "pl", "cs", "sv", "da")
"""Where a text fits two languages equally well, the earlier one is taken. Any others follow."""


@cache
def _files() -> dict[str, dict[str, str | list[str]]]:
    languages = dict.fromkeys([*_COMMONEST_FIRST, *sorted(file.stem for file in FOLDER.glob("*.toml"))])
    return {name: tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8")) for name in languages}


def by_language(key: str) -> dict[str, list[str]]:
    """The phrases of each language that has the key. A key that en.toml lacks raises KeyError."""
    if key not in _files()["en"]:
        raise KeyError(f"{FOLDER / 'en.toml'} has no key {key}.")
    return {language: _phrases(file[key]) for language, file in _files().items() if key in file}


@cache
def listed(key: str) -> tuple[str, ...]:
    """The phrases of all languages, each once."""
    return tuple(dict.fromkeys(phrase for phrases in by_language(key).values() for phrase in phrases))


def joined(*keys: str) -> str:
    """The phrases under these keys with commas between them, as `Labels` takes them."""
    return ", ".join(phrase for key in keys for phrase in listed(key))


def either(key: str) -> str:
    """A regular expression for any one of the phrases, the longest first."""
    return "|".join(map(re.escape, sorted(listed(key), key=len, reverse=True)))


def _phrases(value: str | list[str]) -> list[str]:
    """Phrases are one string with commas, which loads many times faster than an array. Patterns may hold commas."""
    if isinstance(value, list):
        return value
    return [phrase for part in value.split(",") if (phrase := part.strip())]
