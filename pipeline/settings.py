"""Every option. A command's flags win over ROWMILL_* variables, and those over rowmill.toml."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ROWMILL_", toml_file="rowmill.toml")

    out: Path = Path("data/out")
    schemas: list[str] = ["invoice"]
    locale: str | None = Field(None, description="Decides the decimal mark and the order of day and month")
    own: list[str] = Field([], description="Your own names and tax numbers, which are never a sender's")
    layouts: bool = True

    host: list[str] = Field([], description="Model servers. One that ends in /v1 speaks the OpenAI protocol")
    model: str | None = None
    fallback_model: str | None = None
    context: int = Field(8192, description="The context window to ask for, in tokens")
    api_key: SecretStr | None = None
    extra_body: dict[str, Any] = Field({}, description="Added to each request to a /v1 server")
    ray: str | None = None

    password: list[SecretStr] = []
    max_bytes: int = 200_000_000
    max_pages: int = 2000
    max_pixels: int = 150_000_000
    max_depth: int = 5
    max_unpacked_bytes: int = 1_000_000_000
    max_read_seconds: float = 1800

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
