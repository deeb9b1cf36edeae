"""Whatever babel prints comes back as the same value, as ambiguous or not at all, and no text breaks a finder."""

from datetime import date
from decimal import Decimal

import pytest
from babel import localedata
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.values import Conventions, check_digits, conventions, find, parse

KINDS = ("number", "percent", "date", "datetime", "time", "currency", "identifier", "iban", "tax_id")
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=400)

locales = st.sampled_from(sorted(set(localedata.locale_identifiers()) - {"root"}))
amounts = st.builds(lambda n, places: Decimal(n).scaleb(-places), st.integers(-(10**11), 10**11), st.integers(0, 3))
days = st.dates(date(1990, 1, 1), date(2049, 12, 31))
PIECES = [
    *"0123456789 .,'-/:()%$€+#\n\0年月日元万−٣²①½ßİſı෩",
    *["12", "31", "2018", "000", " - ", "Mar", "mai", " de ", "EUR", "CR", "kr", "DE", "DE89", "CHE", "No.", "pm"],
    *["T", "Z", "令和", " million", "uſd"],
]
COMMON = (
    "en_US en_GB en_IN de_DE de_AT de_CH fr_FR es_MX pt_BR it_IT nl_NL pl_PL cs_CZ sv_SE fi_FI hu_HU el_GR tr_TR "
    "ru_RU he_IL hi_IN ar_EG id_ID vi_VN ja_JP zh_CN ko_KR"
)
texts = st.lists(st.sampled_from(PIECES), max_size=16).map("".join) | st.text(max_size=30)


@SEEDED
@given(locales, amounts, st.booleans())
def test_a_number_never_comes_back_as_another(locale, amount, told):
    known = conventions("", locale) if told else Conventions()
    exact = {"locale": locale, "decimal_quantization": False}
    for text in (
        format_decimal(amount, **exact),
        format_decimal(amount, numbering_system="default", **exact),
        format_currency(amount, "EUR", **exact),
        format_currency(amount, "EUR", format_type="accounting", **exact),
    ):
        values = parse("number", text, known)
        assert not values or amount in values, text


@SEEDED
@given(locales, days, st.sampled_from(["short", "medium", "long", "full"]))
def test_a_date_never_comes_back_as_another(locale, day, form):
    text = format_date(day, form, locale)
    assert all(day in each.values for each in find("date", text, conventions("", locale))), text


@pytest.mark.parametrize("locale", COMMON.split())
def test_common_locales_come_back_exactly(locale):
    known = conventions("", locale)
    for day in (date(2024, month, 3) for month in range(1, 13)):
        for text in (format_date(day, form, locale) for form in ("short", "medium", "long")):
            assert [each.values for each in find("date", text, known)] == [(day,)], text
    for amount in map(Decimal, ("-1234567.89", "1234", "1.234")):
        assert find("number", format_decimal(amount, locale=locale), known)[0].values == (amount,)


def survives(text):
    known = conventions(text)
    for kind in KINDS:
        assert all(0 <= each.start < each.end <= len(text) and each.values for each in find(kind, text, known))
        assert isinstance(parse(kind, text, known), tuple)
        assert check_digits(kind, text) in (True, False, None)


@SEEDED
@given(texts)
def test_any_text_gives_places_within_it(text):
    survives(text)


@pytest.mark.parametrize("piece", ["1", "1 ", "111 ", "1.", "a", "a-", "(", "$ ", "DE11 ", "1 May ", "1/1/11-"])
def test_a_very_long_cell_gives_finds_in_step_with_its_length(piece):
    text = piece * (4000 // len(piece)) + "1"
    survives(text)
    assert all(len(find(kind, text, Conventions())) < 3 * len(text) for kind in KINDS)
