"""CSV that a spreadsheet opens as it is meant."""

from pipeline.errors import UsageError
from pipeline.settings import Settings

FORMULA = r"^\s*[=+@＝＋－＠-]|^[\t\r]"
NEGATIVE = r"^-[0-9]+([.,][0-9]+)?$"
"""Text that matches FORMULA but not NEGATIVE is written after an apostrophe."""


def delimiter(settings: Settings) -> str:
    chosen = "\t" if settings.delimiter in ("tab", r"\t") else settings.delimiter
    if len(chosen) != 1 or not chosen.isascii() or chosen.isalnum() or chosen in '"\r\n':
        raise UsageError(f"{chosen!r} cannot separate CSV columns. Set the delimiter to one of , ; | or tab.")
    return chosen
