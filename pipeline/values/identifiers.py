"""Document numbers, IBANs and tax numbers."""

import importlib
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from pipeline.values.base import DIGIT, Conventions, Found

_CHAR = r"[0-9A-Za-zÀ-ÖØ-öø-ԯ]"
_TOKEN = re.compile(rf"{_CHAR}+(?:[-/._]{{1,2}}{_CHAR}+)*")
_CAPTION = re.compile(r"(?:[^\W\d]{2,}\.-?|[^\W\d]*(?:No|NO|Nr|NR)-?(?=\d)|[^\W\d]?[a-zß-ÿ]{3,}-?(?=[A-Z\d]))(?=\w)")
_JOINT = re.compile(r" | ?[-/] ?")
_AMOUNT = re.compile(r"\d+\.\d\d")
_MOST_GROUPS = 5

_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
        29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
    }.items()
    for country in countries.split()
}  # fmt: skip
_IBAN_START = re.compile(r"(?:(?<![A-Za-z\d])|(?<=IBAN))([A-Z]{2}|[a-z]{2}) ?\d\d(?=[ .-]?[A-Za-z\d]{2})")

_VAT = {
    "AT": r"U\d{8}", "BE": r"[01]?\d{9}", "BG": r"\d{9,10}", "CY": r"\d{8}[A-Z]", "CZ": r"\d{8,10}", "DE": r"\d{9}",
    "DK": r"\d{8}", "EE": r"\d{9}", "EL": r"\d{9}", "ES": r"[A-Z\d]\d{7}[A-Z\d]", "EU": r"\d{9}", "FI": r"\d{8}",
    "FR": r"[A-Z\d]{2}\d{9}", "GB": r"\d{9}|\d{12}", "HR": r"\d{11}", "HU": r"\d{8}", "IE": r"\d[A-Z\d]\d{5}[A-Z]{1,2}",
    "IT": r"\d{11}", "LT": r"\d{9}|\d{12}", "LU": r"\d{8}", "LV": r"\d{11}", "MT": r"\d{8}", "NL": r"\d{9}B\d\d",
    "PL": r"\d{10}", "PT": r"\d{9}", "RO": r"\d{6,10}", "SE": r"\d{12}", "SI": r"\d{8}", "SK": r"\d{10}",
    "XI": r"\d{9}", "CH": r"E\d{9}(?:MWST|TVA|IVA)?", "NO": r"\d{9}MVA",
}  # fmt: skip
_VAT_START = re.compile(rf"(?<![A-Z])(?:{'|'.join(_VAT)})(?=[ .-]{{0,2}}[A-Z]{{0,2}}[ -]?\d)")
_NATIONAL = {  # As printed: the country, and python-stdnum's module.
    r"\d\d\.\d{3}\.\d{3}/\d{4}-\d\d": ("BR", "br.cnpj"),
    r"\d{3}\.\d{3}\.\d{3}-\d\d": ("BR", "br.cpf"),
    r"\d\d[A-Z]{5}\d{4}[A-Z][A-Z\d]Z[A-Z\d]": ("IN", "in_.gstin"),
    r"\d\d \d{3} \d{3} \d{3}": ("AU", "au.abn"),
    r"\d{9} ?RT ?\d{4}": ("CA", "ca.bn"),
    r"\d\d-\d{7}": ("US", "us.ein"),
    r"\d{2,3}/\d{3,4}/\d{4,5}": ("DE", "de.stnr"),
    r"\d{3} \d{3} \d{3} ?\d{5}": ("FR", "fr.siret"),
    r"\d{3} \d{4} \d\d": ("GB", "gb.vat"),
    r"[A-HJNP-SUVW]-?\d{7}[\dA-J]": ("ES", "es.nif"),
    r"[A-Z&]{3,4}\d\d[01]\d[0-3]\d[A-Z\d]{3}": ("MX", "mx.rfc"),
    r"T\d{13}": ("JP", "jp.cn"),
    r"\d{3}-\d\d-\d{5}": ("KR", "kr.brn"),
    r"\d{3}-\d{3}-\d\d-\d\d|\d{3}-\d\d-\d\d-\d{3}": ("PL", "pl.nip"),
    r"\d\d-\d{8}-\d": ("AR", "ar.cuit"),
    r"\d\d?\.\d{3}\.\d{3}-[\dK]": ("CL", "cl.rut"),
    r"\d{7}-\d": ("FI", "fi.ytunnus"),
    r"\d{8}-\d-\d\d|\d{2,3}-\d{3}-\d{3}|[A-Z]\d\d-\d{4}-\d{8}|\d{3} \d{3} \d{3}|[A-Z]?\d{8,15}[A-Z]?": ("", ""),
}
_NATIONAL_FORMS = re.compile(rf"(?<![A-Za-z\d/-])(?:{'|'.join(f'({form})' for form in _NATIONAL)})(?![\w/-]|[.,]\d)")
_NOT_ALNUM = re.compile(r"[^A-Z\d&]")


def find_identifiers(text: str, conventions: Conventions) -> list[Found]:
    tokens = [(*match.span(), bool(DIGIT.search(match[0]))) for match in _TOKEN.finditer(text)]
    places = []
    for index, (start, end, digits) in enumerate(tokens):
        starts = [start]
        while digits and len(starts) < 4 and (caption := _CAPTION.match(text, starts[-1], end)):
            starts.append(caption.end())
        ends = [end] * digits + list(_group_ends(text, tokens[index : index + _MOST_GROUPS]))
        places += [(first, last) for first in starts for last in ends]
    return [Found(start, end, (text[start:end],)) for start, end in places]


def _group_ends(text: str, tokens: list[tuple[int, int, bool]]) -> Iterator[int]:
    """Where `RE 2026 0417` may end: each group holds a digit, but for short capitals at the start."""
    seen = False
    for index, (start, end, digits) in enumerate(tokens):
        word = text[start:end]
        prefix = not seen and index < 2 and len(word) <= 4 and word.isupper()
        if not (digits or prefix) or _AMOUNT.fullmatch(word):
            return
        if index and not _JOINT.fullmatch(text, tokens[index - 1][1], start):
            return
        seen |= digits
        if index and digits:
            yield end


def find_ibans(text: str, conventions: Conventions) -> list[Found]:
    found: list[Found] = []
    for start in _IBAN_START.finditer(text) if len(text) >= 15 else ():
        length = _IBAN_LENGTHS.get(start[1].upper())
        if length and (match := _characters(length).match(text, start.start())):
            value = compact(match[0])
            shaped = sum(map(str.isdigit, value)) > 0.6 * length and not text[match.end() : match.end() + 1].isdigit()
            if (shaped and start[1].isupper() and not (found and found[-1].end > match.start())) or _mod_97(value):
                found.append(Found(*match.span(), (value,)))
    return found


@cache
def _characters(count: int) -> re.Pattern[str]:
    return re.compile(rf"[A-Za-z](?:[ .-]?[A-Za-z0-9]){{{count - 1}}}")


def _mod_97(iban: str) -> bool:
    from stdnum.iso7064 import mod_97_10

    return bool(mod_97_10.is_valid(iban[4:] + iban[:4]))


def find_tax_ids(text: str, conventions: Conventions) -> list[Found]:
    found = list(vat_numbers(text))
    inside = {offset for vat in found for offset in range(vat.start, vat.end)}
    national = [match for match in _NATIONAL_FORMS.finditer(text) if match.start() not in inside]
    return found + [Found(*match.span(), (compact(match[0]),)) for match in national]


def vat_numbers(text: str) -> Iterator[Found]:
    """Those with a country's prefix."""
    for start in _VAT_START.finditer(text):
        match = re.compile(r"(?:[ .-]{0,2}[A-Z0-9]){6,16}").match(text, start.end())
        ends = range(match.end(), start.end() + 5, -1) if match else ()
        for end in ends:
            if text[end - 1].isalnum() and not text[end : end + 1].isalnum():
                value = compact(text[start.start() : end])
                if re.fullmatch(_VAT[start[0]], value[2:]):
                    if not any(iban.start == start.start() for iban in _ibans_at(text, start.start())):
                        yield Found(start.start(), end, (re.sub("(?:MWST|TVA|IVA)$", "", value),))
                    break


def _ibans_at(text: str, start: int) -> list[Found]:
    ibans = find_ibans(text[start : start + 70], Conventions())
    return [iban._replace(start=start + iban.start) for iban in ibans if _mod_97(iban.values[0])]


def tax_countries(text: str) -> set[str]:
    """The countries whose tax numbers, told by prefix or by a form that nothing else has, are in the text."""
    countries = {{"EL": "GR", "XI": "GB"}.get(vat.values[0][:2], vat.values[0][:2]) for vat in vat_numbers(text)}
    for match in _NATIONAL_FORMS.finditer(text):
        country, module = list(_NATIONAL.values())[(match.lastindex or 0) - 1]
        if country in ("AU", "BR", "CA", "IN", "JP") and _valid(module, match[0].removeprefix("T")):
            countries.add(country)
    return countries - {"EU"}


def compact(text: str) -> str:
    return _NOT_ALNUM.sub("", text.upper())


@lru_cache(maxsize=1024)
def check_digits(kind: str, value: str) -> bool | None:
    """Whether an IBAN's or tax number's check digits hold. None where it has none, or its kind cannot be told."""
    code = compact(value)
    if kind == "iban":
        return len(code) == _IBAN_LENGTHS.get(code[:2], len(code)) >= 15 and code[:2].isalpha() and _mod_97(code)
    if kind != "tax_id":
        return None
    if code[:2] in _VAT and code[:2] != "EU" and re.fullmatch(_VAT[code[:2]], code[2:]):
        return _valid(
            {"CH": "ch.uid", "GB": "gb.vat", "NO": "no.mva"}.get(code[:2], "eu.vat"), code.removesuffix("MWST")
        )
    match = _NATIONAL_FORMS.fullmatch(value.strip())
    country, module = list(_NATIONAL.values())[(match.lastindex or 0) - 1] if match else ("", "")
    return _valid(module, code.removeprefix("T")) if country in ("AU", "BR", "CA", "IN", "JP") else None


def _valid(module: str, value: str) -> bool:
    return bool(importlib.import_module(f"stdnum.{module}").is_valid(value))
