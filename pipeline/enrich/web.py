"""A JSON web service, asked politely: one request at a time, bounded in time and size, and never redirected."""

import datetime as dt
import json
import logging
import threading
import time
from decimal import Decimal
from typing import Annotated, Any, TypeVar
from urllib.parse import quote_plus

import stamina
from pydantic import BaseModel, BeforeValidator, Field, SecretStr

from pipeline.enrich.tools import NoResultError, UnavailableError
from pipeline.errors import UsageError

R = TypeVar("R", bound=BaseModel)

Day = Annotated[
    dt.date,
    BeforeValidator(lambda value: value.partition("T")[0] if isinstance(value, str) else value),
    Field(description="YYYY-MM-DD"),
]
"""A date, or the date of a timestamp."""

SECONDS = 15.0
MAX_BYTES = 1_000_000
BUSY = (429, 502, 503, 504)
ATTEMPTS, FIRST_WAIT, WAIT_FACTOR = 3, 1.0, 4.0
"""A service that says it is busy is asked again after 1 s, and after 4 s more. Then the look-up is queued."""
REST = 60.0
"""Seconds for which a failed service is left alone, so that an outage does not cost every record a timeout."""

logging.getLogger("stamina").addHandler(logging.NullHandler())  # We report failures in our own words.


class _BusyError(Exception):
    """The service asks us to come back later. The message is its reason."""


class Service:
    def __init__(self, name: str, url: str, setting: str, key: SecretStr | None = None) -> None:
        import httpx

        try:
            parsed = httpx.URL(url)
        except httpx.InvalidURL:
            parsed = httpx.URL()
        if parsed.scheme not in ("http", "https") or not parsed.host:
            raise UsageError(f"The setting {setting} is not a URL. Give one that starts with https:// or http://.")
        self._url, self._setting, self._name = url.rstrip("/"), setting, f"{name} at {parsed.host}"
        self._local = parsed.host in ("localhost", "127.0.0.1", "::1")
        self._key = key.get_secret_value() if key else ""
        self._lock, self._failure, self._rest_until = threading.Lock(), "", 0.0
        logging.getLogger("httpx").addFilter(_holds_no_key)

    def get(self, path: str, params: dict[str, Any], reply: type[R], *, absent: tuple[int, ...] = ()) -> R:
        """A status in `absent` raises NoResultError, and any other failure UnavailableError."""
        with self._lock:
            if time.monotonic() < self._rest_until:
                raise UnavailableError(self._failure)
            status, body = self._request_until_answered(path, params)
            if status in absent:
                raise NoResultError(f"{self._name} has no answer: {self._reason(status, body)}.")
            if 300 <= status < 400:
                raise self._down(f"redirects elsewhere, which is not followed. Set {self._setting} to its new address")
            if status != 200:
                raise self._down(f"answered {self._reason(status, body)}")
        try:
            return reply.model_validate(json.loads(body, parse_float=Decimal))
        except (ValueError, RecursionError):
            raise UnavailableError(f"{self._name} sent an unexpected reply. Check {self._setting}.") from None

    def _request_until_answered(self, path: str, params: dict[str, Any]) -> tuple[int, bytes]:
        attempts = stamina.retry_context(
            on=_BusyError,
            attempts=ATTEMPTS,
            timeout=None,
            wait_initial=FIRST_WAIT,
            wait_exp_base=WAIT_FACTOR,
            wait_jitter=0,
        )
        try:
            for attempt in attempts:
                with attempt:
                    status, body = self._request(path, params)
                    if status in BUSY:
                        raise _BusyError(self._reason(status, body))
        except _BusyError as error:
            raise self._down(f"answered {error}") from None
        return status, body

    def _request(self, path: str, params: dict[str, Any]) -> tuple[int, bytes]:
        import httpx

        params = params | ({"apikey": self._key} if self._key else {})
        deadline, body = time.monotonic() + SECONDS, b""
        try:
            with httpx.stream(
                "GET",
                self._url + path,
                params=params,
                timeout=SECONDS,
                follow_redirects=False,
                trust_env=not self._local,  # A proxy is for reaching other machines.
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise self._down("sent too long a reply")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException:
            raise self._down(f"gave no answer in {SECONDS:g} s") from None
        except httpx.HTTPError as error:  # Its message may hold the URL, and so the key.
            raise self._down(f"cannot be reached ({type(error).__name__})") from None
        return response.status_code, body

    def _down(self, what: str) -> UnavailableError:
        self._failure, self._rest_until = f"{self._name} {what}.", time.monotonic() + REST
        return UnavailableError(self._failure)

    def _reason(self, status: int, body: bytes) -> str:
        try:
            said = json.loads(body)
            reason = str(said.get("reason") or said["message"])
        except (ValueError, KeyError, AttributeError, RecursionError):
            return f"HTTP {status}"
        if self._key:
            reason = reason.replace(self._key, "***").replace(quote_plus(self._key), "***")
        return f"HTTP {status} ({reason[:200]})"


def _holds_no_key(record: logging.LogRecord) -> bool:
    """httpx logs each URL that it asks for."""
    return "apikey=" not in record.getMessage()
