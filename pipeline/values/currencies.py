"""Currencies, by code, symbol or name."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from pipeline.values import cldr
from pipeline.values.base import Conventions, Found

_DOLLARS = (
    "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BND FJD JMD TTD BBD BSD BZD XCD NAD BMD KYD GYD SRD LRD SBD"
)
_CROWNS = "SEK NOK DKK ISK"
_RUPEES = "INR PKR LKR NPR MUR"
_SYMBOLS = {
    "$": _DOLLARS, "€": "EUR", "£": "GBP EGP GIP", "¥": "JPY CNY", "₹": "INR", "₨": _RUPEES, "₩": "KRW", "₽": "RUB",
    "₺": "TRY", "₪": "ILS", "₫": "VND", "₴": "UAH", "₦": "NGN", "₱": "PHP", "฿": "THB", "₸": "KZT", "₾": "GEL",
    "₡": "CRC", "₲": "PYG", "₵": "GHS", "৳": "BDT", "US$": "USD", "U$S": "USD", "$US": "USD", "C$": "CAD", "CA$": "CAD",
    "CDN$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD", "SG$": "SGD", "HK$": "HKD", "NT$": "TWD",
    "MX$": "MXN", "R$": "BRL", "RD$": "DOP", "CN¥": "CNY", "JP¥": "JPY", "E£": "EGP", "RM": "MYR", "RMB": "CNY",
    "Kč": "CZK", "zł": "PLN", "人民币": "CNY", "$ US": "USD", "$ CA": "CAD", "$CA": "CAD", "CDN $": "CAD",
    "AU $": "AUD", "NZ $": "NZD", "HK $": "HKD",
}  # fmt: skip
_BESIDE_AN_AMOUNT = {
    "円": "JPY", "元": "CNY TWD", "원": "KRW", "บาท": "THB", "đ": "VND", "kr": _CROWNS, "Kr": _CROWNS, "Rs": _RUPEES,
    "Rp": "IDR", "Ft": "HUF", "Fr.": "CHF", "SFr": "CHF", "Kc": "CZK", "zl": "PLN", "lei": "RON", "Lei": "RON",
    "лв": "BGN", "руб": "RUB", "грн": "UAH", "TL": "TRY", "KSh": "KES", "Ksh": "KES", "S/": "PEN", "NIS": "ILS",
    "Dhs": "AED MAD", "FCFA": "XAF XOF", "د.إ": "AED", "ر.س": "SAR", "Rm": "MYR", "R": "ZAR",
}  # fmt: skip
_NAMES = {
    "euro": "EUR", "eur": "EUR", "usd": "USD", "gbp": "GBP", "chf": "CHF", "dollar": _DOLLARS, "us dollar": "USD",
    "u.s. dollar": "USD", "us-dollar": "USD", "united states dollar": "USD", "canadian dollar": "CAD",
    "australian dollar": "AUD", "new zealand dollar": "NZD", "singapore dollar": "SGD", "hong kong dollar": "HKD",
    "sterling": "GBP", "pound sterling": "GBP", "pounds sterling": "GBP", "british pound": "GBP",
    "franc": "CHF XOF XAF",
    "swiss franc": "CHF", "franken": "CHF", "yen": "JPY", "yuan": "CNY", "renminbi": "CNY", "rupee": _RUPEES,
    "indian rupee": "INR", "ringgit": "MYR", "rupiah": "IDR", "baht": "THB", "reais": "BRL", "zloty": "PLN",
    "forint": "HUF", "kronor": "SEK", "kroner": "NOK DKK", "peso": "MXN ARS CLP COP PHP UYU DOP", "dirham": "AED MAD",
    "peso mexicano": "MXN", "pesos mexicano": "MXN", "mexican peso": "MXN",
}  # fmt: skip
_NO_COMMONEST = (_CROWNS, _NAMES["peso"], _NAMES["kroner"], "XAF XOF", "AED MAD")
_NEVER_WORDS = "USD|EUR|GBP|JPY|CHF|AUD|NZD|SGD|HKD|INR|MYR|DKK|PLN|CZK|HUF|MXN|BRL|ZAR|KRW|TWD|BGN|NGN|PKR|VND|UAH"
"""Any other code may be an abbreviation (CAD, BHD), so it counts only beside an amount or under a caption."""
_WORDS = ("ALL", "TOP", "TRY", "PEN", "CUP", "GEL", "MOP", "BOB", "SOS", "MAD", "RUB", "AMD", "BAM", "R", "Fr.", "Ft")
"""These count only beside an amount with decimals or groups."""

_AMOUNT_AFTER = re.compile(r"\.?[ :]{0,30}[(-]? ?(\d[\d.,']{0,30}+)(?![A-Za-z]{3}|[-/]\w|[ -]{0,3}%| - \d)")
_AMOUNT_BEFORE = re.compile(r"(?<![\w.,'/])(\d[\d.,']{0,30})[)-]? {0,30}$")
_MONEY = re.compile(r"[.,']\d\d")
_IN_A_CODE = re.compile(r"-\d++(?![.,]\d)|[-.@_]?[A-Za-z]")
_NAMES_AN_ACCOUNT = re.compile(r"-[A-Z]?[a-z]{4,}(?![\w-])")  # The rest of a compound such as EUR-Konto.
_CAPTION = re.compile(r"(?:[(:/\[] *|\b(?:IN|EN) |[a-z](?<!Sdn) +)$")  # Sdn BHD is a legal form.
_AMOUNT_REACH = 40  # Characters before a sign, for an amount and the gap between two columns.
_LEAD = 9  # Characters before a sign, which hold the end of a caption or of a name.
_SHORTEST_NUMBER = 5  # Digits of a company's registration number.
_SHORTEST_FORINTS = 3  # Digits. With fewer, Ft is a length in feet.


class Sign(NamedTuple):
    start: int
    end: int
    codes: tuple[str, ...]
    """Commonest first."""
    beside: bool
    """It stands beside a number."""


@cache
def _table() -> dict[str, tuple[str, ...]]:
    table = {**{code: code for code in cldr.currency_codes()}, **_SYMBOLS, **_BESIDE_AN_AMOUNT, **_NAMES}
    return {sign: tuple(codes.split()) for sign, codes in table.items()}


def _either(signs: Collection[str]) -> str:
    return "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))


def sign_pattern() -> str:
    """A regular expression for a currency's code or symbol."""
    codes = "|".join(sorted(cldr.currency_codes().difference(_WORDS)))
    lettered = rf"[A-Z]{{1,2}}[$¥]|(?:(?=[A-Z]{{3}})(?:{codes})|R[Msp]?|kr|Fr|Kč|zł|Ft|lei)(?![A-Za-z])\.?"
    return rf"(?:\$ ?(?:US|CA|AU)\b|[$€£¥₠-₿฿円元원]|(?<![A-Za-z])(?:{lettered}))"


@cache
def _pattern() -> re.Pattern[str]:
    signs = [*_SYMBOLS, *_BESIDE_AN_AMOUNT]
    letter = "[A-Za-zÀ-ÖØ-öø-ԯ]"
    lettered = [sign for sign in signs if re.search(letter, sign)]
    symbols = [sign for sign in signs if sign not in lettered]
    # `re` skips a choice quickly only if its first letter is spelt out. None need be tried at a figure or a space.
    longest_first = sorted(_NAMES, key=len, reverse=True)
    names = "|".join(f"[{name[0]}{name[0].upper()}](?i:{re.escape(name[1:])})" for name in longest_first)
    return re.compile(
        rf"(?=[^\d .,:\n])(?:(?<!{letter})(?:{_either(lettered)}|[A-Z]{{3}}|(?P<name>{names})[sS]?)(?!{letter})"
        rf"|{_either(symbols)})"
    )


def signs(text: str) -> Iterator[Sign]:
    for match in _pattern().finditer(text):
        sign, (start, end) = match[0], match.span()
        codes = _table().get(sign) or _table().get((match["name"] or "").lower())
        if not codes:
            continue
        after, before = (
            _AMOUNT_AFTER.match(text, end),
            _AMOUNT_BEFORE.search(text, max(start - _AMOUNT_REACH, 0), start),
        )
        amounts = [amount[1] for amount in (after, None if sign == "R" else before) if amount]
        if _NAMES_AN_ACCOUNT.match(text, end) and sign in _NEVER_WORDS.split("|"):
            yield Sign(start, end, codes, False)
        if _IN_A_CODE.match(text, end) and ((sign.isalpha() and sign.isascii()) or not amounts):
            continue
        if _is_money(match, amounts):
            yield Sign(start, end, codes, bool(amounts))


def _is_money(match: re.Match[str], amounts: list[str]) -> bool:
    """Whether a code, symbol or name stands for a currency here. `amounts` are the numbers beside it."""
    sign, lead = match[0], match.string[max(match.start() - _LEAD, 0) : match.start()]
    if sign in _SYMBOLS or sign in _NEVER_WORDS.split("|") or (match["name"] and " " in sign):
        return True
    if any(map(_MONEY.search, amounts)):
        return not (sign in _WORDS and re.search(r"[A-Z]{2} $", lead))  # BALL PEN 2.50 is an item and its price.
    digits = max(map(len, amounts), default=0)
    if sign in _WORDS:
        return sign == "Ft" and digits >= _SHORTEST_FORINTS
    return (bool(amounts) and not _ends_a_name(sign, lead, digits)) or _ends_a_caption(match, lead)


def _ends_a_name(sign: str, lead: str, digits: int) -> bool:
    """ACME SDN BHD 123456 is a company and its number."""
    return sign.isupper() and digits >= _SHORTEST_NUMBER and bool(re.search(r"[A-Z)]\.? $", lead))


def _ends_a_caption(match: re.Match[str], lead: str) -> bool:
    """As in "Amount (CAD)" and "Prices in SEK". One or two letters could be anything."""
    last = not re.match(r" ?\w", match.string[match.end() : match.end() + 2])
    return len(match[0]) > 2 and last and bool(_CAPTION.search(lead))


def find_currencies(text: str, conventions: Conventions) -> list[Found]:
    if text == conventions.currency or text.lower() in _NAMES:
        return [Found(0, len(text), parse_currency(text, conventions))]
    found = [Found(sign.start, sign.end, _settle(sign.codes, conventions)) for sign in signs(text)]
    if not found and (code := conventions.currency) and text.endswith(f" {code}"):  # Its amount is in the next cell.
        return [Found(len(text) - len(code), len(text), (code,))]
    return found


def parse_currency(text: str, conventions: Conventions) -> tuple[str, ...]:
    spellings = (text, text.rstrip("."), text.upper(), text.lower(), text.lower().removesuffix("s"))
    if codes := next((_table()[spelling] for spelling in spellings if spelling in _table()), None):
        return _settle(codes, conventions)
    named = [sign.codes for sign in signs(text)]
    printed = [codes[0] for codes in named if len(codes) == 1]
    return tuple(dict.fromkeys(printed or [code for codes in named for code in _settle(codes, conventions)]))


def _settle(codes: tuple[str, ...], conventions: Conventions) -> tuple[str, ...]:
    if len(codes) == 1:
        return codes
    return _resolve(codes, [conventions.currency], conventions.rivals.split(), [cldr.currency_of(conventions.country)])


def _resolve(codes: tuple[str, ...], *evidence: Collection[str | None]) -> tuple[str, ...]:
    """What a shared symbol means, by the first evidence that bears on it, and else by its commonest use."""
    for pointed in evidence:
        if chosen := tuple(code for code in codes if code in pointed):
            return chosen
    return codes if " ".join(codes) in _NO_COMMONEST else codes[:1]


def of_document(printed: list[Sign], learned: str | None, countries: Collection[str]) -> tuple[str, ...]:
    """The currency of most of a document's amounts, or those between which that is open."""
    named = {sign.codes[0] for sign in printed if len(sign.codes) == 1}
    local = {cldr.currency_of(country) for country in countries}
    if len(countries) > 1 and local & set(_DOLLARS.split()):  # Trade across a border is often in US dollars.
        local.add("USD")
    votes: Counter[tuple[str, ...]] = Counter()
    for codes, count in Counter(sign.codes for sign in [s for s in printed if s.beside] or printed).items():
        votes[_resolve(codes, named, [learned], local)] += count
    most = max(votes.values(), default=0)
    return tuple(dict.fromkeys(code for codes, count in votes.most_common() if 2 * count > most for code in codes))
