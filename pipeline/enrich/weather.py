"""A day's weather in a town that the document prints, from Open-Meteo."""

import datetime as dt
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pipeline.document import Document
from pipeline.enrich.lookup import Lookup
from pipeline.enrich.tools import Cache, NoResultError, Tool, UnavailableError, digest, tool
from pipeline.enrich.web import Day, Service
from pipeline.schema import Schema
from pipeline.settings import Settings

ROLES = {"day": "date"}
SENDS = (
    "A town's name, its coordinates and a day go to Open-Meteo. "
    "Its free service is for non-commercial use only, and its data is under CC BY 4.0."
)

_ASK = "The sender's address has a street, a postcode and a city. Get the weather in the city."
_CITY = 100_000
"""A place of this many people may have another name in English, as Köln has."""
_SKIES = {  # By the lowest WMO code of each.
    0: "clear", 1: "partly cloudy", 3: "overcast", 45: "fog", 51: "drizzle",
    61: "rain", 71: "snow", 80: "rain showers", 85: "snow showers", 95: "thunderstorm",
}  # fmt: skip


class Weather(BaseModel):
    weather_place: str
    weather: str | None
    temperature_max_c: float | None
    temperature_min_c: float | None
    precipitation_mm: float | None
    weather_source: str = "Open-Meteo.com (CC BY 4.0)"


class _Place(BaseModel):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    population: int = 0
    postcodes: list[str] = []


class _Places(BaseModel):
    results: list[_Place] = []


class _Daily(BaseModel):
    time: list[dt.date] = []
    weather_code: list[Annotated[int, Field(ge=0)] | None] = []
    temperature_2m_max: list[float | None] = []
    temperature_2m_min: list[float | None] = []
    precipitation_sum: list[float | None] = []


class _Days(BaseModel):
    daily: _Daily = _Daily()


_VARIABLES = [name for name in _Daily.model_fields if name != "time"]


def make_lookup(schema: Schema, get_weather: Tool, bind: dict[str, str]) -> Lookup:
    texts = [path for path, f in schema.core.fields.items() if f.kind == "text" and f is not schema.role("recipient")]
    return Lookup("weather", get_weather, bind=bind, ask=_ASK, show=texts, top=12)


def make_tool(settings: Settings, cache: Cache) -> Tool:
    geocoding, forecast, archive = (
        Service("Open-Meteo", getattr(settings, setting), setting, settings.weather_key)
        for setting in ("geocoding_url", "forecast_url", "archive_url")
    )

    def find(town: str) -> list[_Place]:
        if kept := cache.get(key := "places:" + digest(settings.geocoding_url, town.casefold())):
            return _Places.model_validate_json(kept).results
        places = geocoding.get("/v1/search", {"name": town, "count": 20}, _Places, absent=(400,))
        if places.results:
            cache.put(key, places.model_dump_json())
        return places.results

    def observe(place: _Place, day: dt.date) -> list[Any]:
        params = {"latitude": place.latitude, "longitude": place.longitude, "timezone": "auto"}
        params |= {"start_date": str(day), "end_date": str(day), "daily": ",".join(_VARIABLES)}
        if kept := cache.get(key := "weather:" + digest(settings.archive_url, params)):
            return _values(_Days.model_validate_json(kept).daily, day)
        service, path = (forecast, "/v1/forecast") if (dt.date.today() - day).days <= 7 else (archive, "/v1/archive")
        days = service.get(path, params, _Days, absent=(400,))
        values = _values(days.daily, day)
        if None not in values:
            cache.put(key, days.model_dump_json())
        return values

    @tool(timeout=None)
    def get_weather(
        city_name: Annotated[str, Field(description="The city's name, without street or postcode")],
        day: Day,
        document: Document,
    ) -> Weather:
        """Get the weather in a city."""
        if day >= dt.date.today():
            raise UnavailableError(f"The weather of {day} is not known until that day is over.")
        if day.year < 1940:
            raise NoResultError(f"There is no weather for {day}: the records begin in 1940.")
        town, nearby = _printed(city_name, document)
        place = _choose(town, find(town), nearby)
        code, high, low, rain = observe(place, day)
        return Weather(
            weather_place=", ".join(dict.fromkeys(filter(None, [place.name, place.admin1, place.country]))),
            weather=None if code is None else _SKIES[max(first for first in _SKIES if first <= code)],
            temperature_max_c=high,
            temperature_min_c=low,
            precipitation_mm=rain,
        )

    return get_weather


def _printed(town: str, document: Document) -> tuple[str, str]:
    """The name that may leave the machine, and the lines around it. A postcode or a region with it is left out.

    A shorter number is a house's, so what stands beside it is a street.
    """
    words = [word for word in town.partition(",")[0].split() if sum(map(str.isdigit, word)) < 4]
    name = " ".join(words)
    if not (2 <= len(name) <= 40 and len(words) <= 5 and all(c.isalpha() or c in " -.'’" for c in name)):
        raise NoResultError("That is not a city's name. Give the city alone, without street or postcode.")
    lines = [line.text for line in document.lines]
    first = next((i for i in range(len(lines)) if _holds(lines[i], name)), None)
    if first is None:
        first = next((i for i in range(len(lines)) if _holds(" ".join(lines[i : i + 2]), name)), None)
    if first is None:
        raise NoResultError(f"The document does not print {name}. Spell the town as it does.")
    return name, " ".join(lines[max(first - 1, 0) : first + 3])


def _choose(town: str, places: list[_Place], nearby: str) -> _Place:
    """Namesakes are told apart here, by the postcode, region and country beside the name, so that those stay here."""

    def support(place: _Place) -> tuple[bool, bool, bool]:
        region = not _holds(place.admin1, town) and _holds(nearby, place.admin1)
        return any(_holds(nearby, code) for code in place.postcodes), region, _holds(nearby, place.country)

    # The search is fuzzy, and finds some village for almost any word.
    likely = [p for p in places if _holds(town, p.name) or support(p)[0] or p.population >= _CITY]
    if not likely:
        raise NoResultError(f"Open-Meteo knows no town named {town}.")
    return max(likely, key=support)


def _holds(text: str, phrase: str) -> bool:
    from pipeline.values import fold

    return bool(words := fold(phrase)) and f" {words} " in f" {fold(text)} "


def _values(daily: _Daily, day: dt.date) -> list[Any]:
    values = [dict(zip(daily.time, getattr(daily, name), strict=False)).get(day) for name in _VARIABLES]
    if all(value is None for value in values):
        raise UnavailableError(f"Open-Meteo has no weather for {day} yet.")
    return values
