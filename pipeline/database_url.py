"""The address of the user's database, with its password kept apart from all that is shown, logged or stored."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

SQLITE = "sqlite:///"

_POSTGRES = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?:(?P<user>[^:/?]*)(?::(?P<password>[^/?]*))?@)?"
    r"(?P<place>(?:[^@/?:\[]|\[[\w:.%]+\]|:(?=\d+(?:[,/?]|$)))*(?:/[^@?]*)?)(?:\?(?P<query>\w+=.*))?"
)
_ADVICE = (
    "Give postgresql://USER@HOST/DATABASE or sqlite:///FILE. In a password, write / as %2F and ? as %3F,"
    " or give it in PGPASSWORD"
)


@dataclass(frozen=True)
class DatabaseUrl:
    public: str
    password: str | None = field(default=None, repr=False)

    @property
    def file(self) -> Path | None:
        """Of an SQLite database."""
        return Path(self.public.removeprefix(SQLITE)) if self.public.startswith(SQLITE) else None

    def is_gone(self) -> bool:
        return self.file is not None and not self.file.exists()

    @classmethod
    def parse(cls, text: str) -> "DatabaseUrl":
        """Raises ValueError, in words that hold none of the text."""
        if text.startswith(SQLITE) and text != SQLITE:
            path = Path(text.removeprefix(SQLITE)).expanduser().absolute()
            if path.name == "rowmill.db":
                raise ValueError("rowmill.db is Rowmill's own store. Give another file")
            return cls(f"{SQLITE}{path}")
        if not (parts := _POSTGRES.fullmatch(text)):
            raise ValueError(_ADVICE)
        options = dict(option.partition("=")[::2] for option in (parts["query"] or "").split("&") if option)
        password = options.pop("password", parts["password"])
        if any("password" in unquote(name).lower() for name in options):
            raise ValueError("Give the password as password=, and keep any other secret in a libpq service file")
        user = f"{parts['user'].replace('@', '%40')}@" if parts["user"] else ""
        query = "&".join(f"{name}={value}" for name, value in options.items())
        return cls(f"postgresql://{user}{parts['place']}{'?' * bool(query)}{query}", password and unquote(password))
