"""Currency and weather, against loopback servers."""

import datetime as dt
import logging
import threading
from decimal import Decimal

import pytest

from pipeline.enrich import Enricher, currency, web
from pipeline.enrich.tools import MemoryCache
from pipeline.errors import UsageError
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.services import Scripted, Services, call, place

INVOICE = load_schema("invoice")
LETTER = "Brandt Papier GmbH\nLindenweg 4\n04109 Leipzig\nInvoice 17"


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr(web, "FIRST_WAIT", 0)
    monkeypatch.setattr(currency, "_history_end", lambda: dt.date(2024, 12, 31))
    with Services() as running:
        yield running


def converter(services, cache=None, **settings):
    enricher = Enricher(
        INVOICE, services.settings("currency", **settings), None, MemoryCache() if cache is None else cache
    )
    return lambda code, day, total="100.00", signed=None: enricher.enrich(
        {"total": total, "signed_total": signed or total, "currency": code, "issue_date": str(day)}, None
    )


def weather(services, *towns, text=LETTER, day="2024-03-08", cache=None, **settings):
    model = Scripted(*(call("get_weather", city_name=town) for town in towns), "I cannot say.")
    enricher = Enricher(
        INVOICE, services.settings("weather", **settings), model, MemoryCache() if cache is None else cache
    )
    return enricher.enrich({"issue_date": str(day), "seller_name": "Brandt Papier GmbH"}, from_text(text))


def test_an_old_rate_needs_no_model_and_no_network(services):
    assert converter(services)("USD", "2024-03-08").columns == {
        "total_converted": "91.47",
        "converted_to": "EUR",
        "rate": "0.9147457007",  # 1 / 1.0932
        "rate_date": "2024-03-08",
        "rate_source": "ECB",
        "signed_total_converted": "91.47",
        "enrichment_problem": None,
    }
    assert services.requests == []


@pytest.mark.parametrize(
    ("day", "used"),
    [
        ("2024-03-10", "2024-03-08"),
        ("2024-04-01", "2024-03-28"),
        ("2025-01-01", "2024-12-31"),
        ("2025-04-21", "2025-04-17"),
        ("2024-03-08T23:10:00", "2024-03-08"),
    ],
)
def test_a_closed_day_takes_the_last_working_day(services, day, used):
    assert converter(services)("USD", day).columns["rate_date"] == used


def test_the_calendar_agrees_with_the_days_on_which_the_ecb_published():
    days = [dt.date(2002, 1, 1) + dt.timedelta(days=n) for n in range(8400)]
    assert [day for day in days if currency.is_working_day(day) != bool(currency._bundled("USD", day))] == []


def test_the_sign_is_kept_and_the_targets_minor_unit_is_used(services):
    columns = converter(services, to="jpy")("EUR", "2024-03-08", "-10.05").columns
    assert (columns["total_converted"], columns["rate"]) == ("-1618", "160.99")


@pytest.mark.parametrize(("total", "converted"), [("100.00", "91.47"), ("-100.00", "-91.47")])
def test_a_credit_note_counts_against_the_sum_however_it_is_printed(services, total, converted):
    columns = converter(services)("USD", "2024-03-08", total, signed="-100.00").columns
    assert (columns["total_converted"], columns["signed_total_converted"]) == (converted, "-91.47")


def test_a_large_amount_in_a_small_currency_loses_no_digits(services):
    columns = converter(services)("IDR", "2024-03-08", "987654321098765").columns
    exact = 987654321098765 / currency._bundled("IDR", dt.date(2024, 3, 8))
    assert abs(Decimal(columns["total_converted"]) - exact) <= Decimal("0.005")


def test_the_same_currency_needs_no_rate(services):
    columns = converter(services)("EUR", "2025-06-03").columns
    assert (columns["total_converted"], columns["rate"], services.requests) == ("100.00", "1", [])


@pytest.mark.parametrize(
    ("code", "day", "reason", "retry"),
    [
        ("AED", "2024-03-08", "no rate for AED", False),
        ("RUB", "2022-03-02", "no rate for RUB", False),
        ("ISK", "2012-06-01", "no rate for ISK", False),
        ("USD", "1998-12-31", "begin on 1999-01-04", False),
        ("USD", "2999-01-01", "future", True),
        (None, "2024-03-08", "no currency", False),
        ("../x", "2025-06-03", "currency: String should match", False),
    ],
)
def test_no_rate_is_a_stated_outcome(services, code, day, reason, retry):
    result = converter(services)(code, day)
    assert reason in result.columns.pop("enrichment_problem")
    assert (set(result.columns.values()), result.retry, services.requests) == ({None}, retry, [])


def test_later_rates_are_fetched_once_against_the_euro_and_crossed(services):
    cache = MemoryCache()
    for _ in range(2):
        columns = converter(services, cache, to="GBP")("USD", "2025-06-08").columns
        assert list(columns.values())[:5] == ["64.00", "GBP", "0.64", "2025-06-06", "ECB via Frankfurter"]
    query = {"date": "2025-06-06", "providers": "ECB"}
    assert services.requests == [(f"/frankfurter/v2/rate/EUR/{code}", query) for code in ("USD", "GBP")]


QUOTE = {"date": "2025-06-03", "base": "EUR", "quote": "USD", "rate": 1.1}


@pytest.mark.parametrize(
    ("replies", "reason", "retry"),
    [
        ([(404, {"status": 404, "message": "not found"})], "no rate for USD", False),
        ([(422, {"status": 422, "message": "invalid currency"})], "invalid currency", False),
        ([(503, {"status": 503, "message": "deadline"})] * 3, "HTTP 503", True),
        ([(500, b"<html>")], "HTTP 500", True),
        ([(200, b"")], "unexpected reply", True),
        ([(200, [])], "unexpected reply", True),
        ([(200, QUOTE | {"rate": 0})], "unexpected reply", True),
        ([(200, QUOTE | {"date": "2025-06-02"})], "not there yet", True),
        ([(200, QUOTE | {"quote": "CAD"})], "not there yet", True),
        ([(200, b" " * (web.MAX_BYTES + 1))], "too long", True),
        ([(302, b"", {"Location": "/frankfurter/v2/rate/EUR/USD?date=2025-06-03"})], "redirects", True),
        ([lambda handler: None], "cannot be reached", True),
    ],
)
def test_a_bad_reply_gives_a_reason_and_is_not_cached(services, replies, reason, retry):
    services.replies, cache = list(replies), MemoryCache()
    result = converter(services, cache)("USD", "2025-06-03")
    assert reason in result.problems[0]
    assert (result.columns["rate"], result.retry, cache, len(services.requests)) == (None, retry, {}, len(replies))


def test_a_busy_service_is_asked_again(services):
    services.replies = [(429, {"error": True, "reason": "Minutely API request limit exceeded."})]
    assert weather(services, "Leipzig").problems == []


def test_a_silent_service_costs_one_timeout_and_not_one_a_record(services, monkeypatch):
    monkeypatch.setattr(web, "SECONDS", 0.2)
    release, convert = threading.Event(), converter(services)
    services.replies = [lambda handler: release.wait()]
    results = [convert("USD", day) for day in ("2025-06-03", "2025-06-04")]
    release.set()
    assert all(result.retry and "no answer in" in result.problems[0] for result in results)
    assert convert("USD", "2024-03-08").problems == []


def test_a_reply_that_trickles_for_ever_is_cut_off(services, monkeypatch):
    def trickle(handler):
        handler.send_response(200)
        handler.end_headers()
        while not threading.Event().wait(0.01):
            handler.wfile.write(b" ")

    monkeypatch.setattr(web, "SECONDS", 0.2)
    services.replies = [trickle]
    assert "no answer in" in converter(services)("USD", "2025-06-03").problems[0]


@pytest.mark.parametrize(("setting", "told"), [({"to": "EURO"}, "--to"), ({"frankfurter_url": "here"}, "not a URL")])
def test_a_bad_setting_is_refused_before_any_work(services, setting, told):
    with pytest.raises(UsageError, match=told):
        converter(services, **setting)


def test_weather_sends_only_the_town_its_coordinates_and_the_day(services):
    assert weather(services, "04109 Leipzig, Germany").columns == {
        "weather_place": "Leipzig, Saxony, Germany",
        "weather": "rain",
        "temperature_max_c": 14.2,
        "temperature_min_c": 6.1,
        "precipitation_mm": 3.4,
        "weather_source": "Open-Meteo.com (CC BY 4.0)",
        "enrichment_problem": None,
    }
    search, (path, query) = services.requests
    assert search == ("/geocoding/v1/search", {"name": "Leipzig", "count": "20"})
    assert (path, query["start_date"], query["end_date"]) == ("/archive/v1/archive", "2024-03-08", "2024-03-08")
    assert set(query) == {"latitude", "longitude", "timezone", "start_date", "end_date", "daily"}


def test_the_last_week_comes_from_the_forecast_service(services):
    weather(services, "Leipzig", day=dt.date.today() - dt.timedelta(days=2))
    assert services.requests[-1][0] == "/forecast/v1/forecast"


@pytest.mark.parametrize(
    "town", ["Paris", "Leip", "", "17", "Leipzig&x=y", "Brandt Papier GmbH Lindenweg Leipzig Invoice", "Lindenweg 4"]
)
def test_only_a_short_printed_name_may_be_sent(services, town):
    result = weather(services, town)
    assert (result.columns["weather"], services.requests) == (None, [])


@pytest.mark.parametrize(("day", "retry"), [(dt.date.today() + dt.timedelta(days=1), True), ("1939-12-31", False)])
def test_a_day_without_observations_sends_nothing(services, day, retry):
    result = weather(services, "Leipzig", day=day)
    assert (result.columns["weather"], result.retry, services.requests) == (None, retry, [])


def test_the_model_may_try_again_after_an_unknown_town(services):
    result = weather(services, "Lindenweg", "Leipzig")
    assert "knows no town named Lindenweg" in result.trace[0]["reply"]
    assert result.columns["weather"] == "rain"


PARIS = [
    place("Paris", admin1="Île-de-France", country="France", population=2_000_000),
    place("Paris", admin1="Texas", country="United States", postcodes=["75460"]),
]


@pytest.mark.parametrize(
    ("town", "text", "found", "chosen"),
    [
        ("Paris", "Paris", PARIS, "Paris, Île-de-France, France"),
        ("Paris", "Paris, TX 75460", PARIS, "Paris, Texas, United States"),
        ("Paris", "Paris\nTexas", PARIS, "Paris, Texas, United States"),
        ("Köln", "KÖLN", [place("Cologne", population=900_000)], "Cologne"),
        ("Total", "Total 12.00", [place("Totalán", population=700)], None),
    ],
)
def test_the_place_is_chosen_by_what_is_printed_beside_it(services, town, text, found, chosen):
    services.places[town] = found
    assert weather(services, town, text=text).columns["weather_place"] == chosen


@pytest.mark.parametrize(
    ("reply", "reason", "retry"),
    [
        ((400, {"error": True, "reason": "start_date is out of range"}), "out of range", False),
        ((200, {}), "no weather for 2024-03-08", True),
        ((200, {"daily": {"time": ["2024-03-08"], "weather_code": [None]}}), "no weather for", True),
        ((200, {"daily": {"time": ["2024-03-09"], "weather_code": [3]}}), "no weather for", True),
    ],
)
def test_missing_weather_has_a_reason(services, reply, reason, retry):
    services.replies = [(200, {"results": services.places["Leipzig"]}), reply]
    result = weather(services, "Leipzig")
    assert reason in result.problems[0]
    assert (result.columns["weather"], result.retry) == (None, retry)


def test_one_missing_measurement_leaves_the_others(services):
    services.daily["weather_code"] = None
    columns = weather(services, "Leipzig").columns
    assert (columns["weather"], columns["temperature_max_c"]) == (None, 14.2)


def test_a_retry_after_an_outage_needs_no_model_and_a_third_run_no_service(services):
    services.replies, cache = [(500, b"")], MemoryCache()
    assert weather(services, "Leipzig", cache=cache).retry
    for _ in range(2):
        assert weather(services, cache=cache).columns["weather"] == "rain"
        assert len(services.requests) == 3


@pytest.mark.parametrize(
    "replies", [[], [(400, {"reason": "Bad key s3cret"})], [(403, {"reason": "s3cret"})], [lambda handler: None]]
)
def test_the_key_is_sent_but_never_shown_logged_or_stored(services, caplog, replies):
    caplog.set_level(logging.DEBUG)
    services.replies, cache = list(replies), MemoryCache()
    result = weather(services, "Leipzig", cache=cache, weather_key="s3cret")
    assert services.requests[0][1]["apikey"] == "s3cret"
    assert "s3cret" not in f"{result}{cache}{caplog.text}"
