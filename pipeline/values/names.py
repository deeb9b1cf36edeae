"""Companies' names, without what differs between two spellings of one."""

import re
import unicodedata
from functools import cache, lru_cache

from rapidfuzz import fuzz

from pipeline.words import listed

_LONGEST = 200
"""Characters of a name that count. Longer text is no name, and would make the search for legal forms slow."""
_ALIKE = 90
"""Of 100. OCR may slip in one letter of ten."""
_UMLAUT = re.compile(r"(?<=[aou])e")


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """Without case, accents, spacing and punctuation. Müller, Mueller and MULLER give the same."""
    letters = unicodedata.normalize("NFKD", name[:_LONGEST].casefold())
    return _UMLAUT.sub("", "".join(filter(str.isalnum, letters)))


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    """As `spelling`, and without the legal form and words such as "the": Alder & Co. Ltd gives `alder`."""
    words = re.findall(r"\w+", without_legal_form(name[:_LONGEST]).casefold())
    return spelling("".join(word for word in words if word not in listed("name_filler"))) or spelling(name)


def alike(one: str, other: str) -> bool:
    """Whether two texts may be spellings of one name. Their digits must be the same."""
    digits = re.findall(r"\d", one) == re.findall(r"\d", other)
    return digits and fuzz.ratio(stem(one), stem(other)) >= _ALIKE


def without_legal_form(name: str) -> str:
    return _legal_form().sub(" ", unicodedata.normalize("NFKC", name)).strip() or name


@cache
def _legal_form() -> re.Pattern[str]:
    """Those that are ordinary words in another case count in any case at the end of a name."""
    anywhere, cased = (
        "|".join(sorted(listed(key), key=len, reverse=True)) for key in ("legal_form", "legal_form_cased")
    )
    return re.compile(rf"(?<!\w)(?:(?i:{anywhere})(?!\w)|(?:{cased})(?!\w)|(?i:{cased})\.?$)")
