"""Every option. A command's flags win over ROWMILL_* variables, and those over rowmill.toml."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from pipeline.config import DEFAULT_OUT, FILE, configured, field_name
from pipeline.database_url import DatabaseUrl
from pipeline.errors import UsageError
from pipeline.record import MIN_CONFIDENCE

_REMEMBERED = {
    *("locale", "own", "layouts", "min_confidence", "host", "context", "fallback_model", "enrich", "to"),
    *("frankfurter_url", "geocoding_url", "forecast_url", "archive_url", "formats", "delimiter", "decimal_comma"),
    *("db", "file_as", "file_in"),
    "spot_checks",
}
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


class Settings(BaseModel):
    """What is not given is taken from the variables and the file."""

    model_config = ConfigDict(hide_input_in_errors=True, coerce_numbers_to_str=True)

    out: Path = DEFAULT_OUT
    schemas: list[str] = ["invoice"]
    locale: str | None = Field(None, description="Decides the decimal mark and the order of day and month")
    own: list[str] = Field([], description="Your own names and tax numbers, which are never a sender's")
    layouts: bool = True
    min_confidence: float = Field(MIN_CONFIDENCE, ge=0, le=1, description="A record that is less sure waits")
    max_time: PositiveFloat | None = Field(None, description="Seconds after which a run starts no more documents")
    spot_checks: float = Field(0.02, ge=0, le=1, description="The share of accepted records to draw for a check")
    strict: bool = False
    on_finish: str | None = None

    host: list[str] = Field([], description="Model servers. One that ends in /v1 speaks the OpenAI protocol")
    model: str | None = None
    no_model: bool = Field(False, description="Contact no model server. What needs one waits in `retry`")
    fallback_model: str | None = None
    context: int = Field(8192, gt=0, description="The context window to ask for, in tokens")
    api_key: SecretStr | None = None
    extra_body: dict[str, Any] = Field({}, description="Added to each request to a /v1 server")
    ray: str | None = None

    password: list[SecretStr] = []
    max_bytes: PositiveInt = 200_000_000
    max_pages: PositiveInt = 2000
    max_pixels: PositiveInt = 150_000_000
    max_depth: NonNegativeInt = 5
    max_unpacked_bytes: PositiveInt = 1_000_000_000
    max_read_seconds: PositiveFloat = 1800
    max_rows: PositiveInt = 5000
    max_model_calls: PositiveInt = 50
    max_model_seconds: PositiveFloat = 3600

    enrich: list[str] = []
    to: str = "EUR"
    think: bool = False
    allow: list[str] = Field([], description="Tools with side effects that may run unattended")
    frankfurter_url: str = "https://api.frankfurter.dev"
    geocoding_url: str = "https://geocoding-api.open-meteo.com"
    forecast_url: str = "https://api.open-meteo.com"
    archive_url: str = "https://archive-api.open-meteo.com"
    weather_key: SecretStr | None = None

    formats: list[Literal["parquet", "csv", "jsonl", "xlsx"]] = ["parquet", "csv"]
    delimiter: str = ","
    decimal_comma: bool = False
    db: SecretStr | None = Field(None, description="A database to keep equal to the accepted records")
    file_as: str | None = Field(None, description="The path, made from its fields, of each accepted document's copy")
    file_in: Path | None = Field(None, description="The folder for those copies")

    @model_validator(mode="before")
    @classmethod
    def _configure(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, (value, _) in configured().items()} | given

    @field_validator("schemas", "host", "enrich", "allow", "formats", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        words = [word.strip() for item in cls._listed(value) for word in str(item).split(",")]
        return list(dict.fromkeys(filter(None, words)))

    @field_validator("own", "password", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> list[Any]:
        """Names and passwords may hold commas."""
        return list(value) if isinstance(value, list | tuple) else [value]

    @field_validator("out")
    @classmethod
    def _home(cls, value: Path) -> Path:
        return value.expanduser()

    @field_validator("file_in")
    @classmethod
    def _absolute(cls, value: Path | None) -> Path | None:
        """Later commands may run in another folder."""
        return value and value.expanduser().absolute()

    @field_validator("db")
    @classmethod
    def _database_url(cls, value: SecretStr | None) -> SecretStr | None:
        if value:
            DatabaseUrl.parse(value.get_secret_value())
        return value or None

    @field_validator("extra_body", mode="before")
    @classmethod
    def _json(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    @field_validator("max_time", mode="before")
    @classmethod
    def _duration(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not re.fullmatch(r"(\d+(\.\d+)?[smhd] ?)+|\d+(\.\d+)?", value):
            raise ValueError("Give a time such as 90s, 45m or 1h30m")
        return sum(float(number) * _UNITS[unit] for number, unit in re.findall(r"([\d.]+)([smhd]?)", value))

    @field_validator("spot_checks", mode="before")
    @classmethod
    def _share(cls, value: Any) -> Any:
        return parse_share(value) if isinstance(value, str) else value

    @field_validator("locale")
    @classmethod
    def _known_locale(cls, value: str | None) -> str | None:
        if value is None:
            return None
        from babel import Locale, UnknownLocaleError

        try:
            return str(Locale.parse(value.replace("-", "_")))
        except (ValueError, UnknownLocaleError):
            raise ValueError("Give a locale such as de_DE or en_US") from None

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, value: str) -> str:
        value = "\t" if value in ("tab", r"\t") else value
        if len(value) != 1 or not value.isascii() or value.isalnum() or value in '"\r\n':
            raise ValueError("Give one mark such as ; or the word tab")
        return value

    @property
    def database(self) -> DatabaseUrl | None:
        return DatabaseUrl.parse(self.db.get_secret_value()) if self.db else None

    def shown(self) -> dict[str, str]:
        """Each value as text, with secrets and the logins in addresses hidden."""
        values = self.model_dump(mode="json") | {"extra_body": list(self.extra_body)}
        return {
            name: ", ".join(
                re.sub(r"[^/\s]*:[^/\s]*@|(?<=//)[^/\s]*@", "***@", str(each))
                for each in (value if isinstance(value, list) else [value])
                if each is not None
            )
            for name, value in values.items()
        }

    def remembered(self) -> dict[str, Any]:
        """What an OUT keeps of a run's settings for later commands. An address with a login in it is a secret."""
        kept = self.model_dump(mode="json", include=_REMEMBERED - {"db"}, exclude_defaults=True)
        no_addresses = ("own", "file_as", "file_in")
        kept = {name: value for name, value in kept.items() if name in no_addresses or "@" not in str(value)}
        return kept | ({"db": self.database.public} if self.database else {})


def parse_share(text: str) -> float:
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ValueError("Give a share such as 2% or 0.02") from None


def load_settings(flags: Mapping[str, Any] = {}, remembered: Mapping[str, Any] = {}) -> Settings:
    """A flag that is None or empty was not given. `remembered` counts only where nothing else gives a value."""
    given = _given(flags)
    # An OUT may be anybody's, so it must not set what Rowmill never stores there, such as a command to run.
    remembered = {name: value for name, value in remembered.items() if name in _REMEMBERED}
    for name, (_, origin) in given.items():
        # Other programs may use a ROWMILL_ variable, but an unknown name elsewhere is a slip.
        if name not in Settings.model_fields and not origin.startswith("ROWMILL_"):
            close = get_close_matches(name, Settings.model_fields, 1)
            advice = f"Did you mean {close[0]}?" if close else "`rowmill doctor` lists them all."
            raise UsageError(f"There is no setting {name}{f' (in {FILE})' if origin == FILE else ''}. {advice}")
    try:
        return Settings(**{**remembered, **{name: value for name, (value, _) in given.items()}})
    except ValidationError as error:
        fault = error.errors()[0]
        name, message = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
        origin = given[name][1] if name in given else "the last run"
        raise UsageError(f"The setting {name} (from {origin}) is not valid. {message}.") from None


def origins(flags: Mapping[str, Any] = {}) -> dict[str, str]:
    """Where each setting comes from."""
    given = _given(flags)
    return {name: given[name][1] if name in given else "default" for name in Settings.model_fields}


def _given(flags: Mapping[str, Any]) -> dict[str, tuple[Any, str]]:
    return configured() | {
        field_name(name): (value, "--" + name.replace("_", "-"))
        for name, value in flags.items()
        if value not in (None, [], ())
    }
