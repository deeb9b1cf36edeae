"""IBANs and tax numbers, and their check digits."""

import importlib
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from pipeline.values.base import Conventions, Found, blank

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
_CHECKED = {  # Forms that nothing else is printed in, and python-stdnum's module for each.
    "au.abn": r"\d\d \d{3} \d{3} \d{3}",
    "br.cnpj": r"\d\d\.\d{3}\.\d{3}/\d{4}-\d\d",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ca.bn": r"\d{9} ?RT ?\d{4}",
    "in_.gstin": r"\d\d[A-Z]{5}\d{4}[A-Z][A-Z\d]Z[A-Z\d]",
    "jp.cn": r"T\d{13}",
}
_UNCHECKED = (
    r"\d\d-\d{7}",  # United States
    r"\d{2,3}[/ ]\d{3,4}[/ ]\d{4,5}|\d{5}/\d{5}",  # Germany
    r"\d{3} \d{3} \d{3}(?: ?\d{5})?",  # France
    r"\d{3} \d{4} \d\d",  # Britain
    r"[A-HJNP-SUVW]-?\d{7}[\dA-J]",  # Spain
    r"[A-Z&]{3,4}\d\d[01]\d[0-3]\d[A-Z\d]{3}",  # Mexico
    r"\d{3}-\d\d-\d{5}",  # Korea
    r"\d{3}-\d{3}-\d\d-\d\d|\d{3}-\d\d-\d\d-\d{3}",  # Poland
    r"\d\d-\d{8}-\d|\d\d?\.\d{3}\.\d{3}-[\dK]",  # Argentina, Chile
    r"\d{7}-\d|\d{8}-\d-\d\d",  # Finland, Hungary
    r"\d{2,3}-\d{3}-\d{3}|[A-Z]\d\d-\d{4}-\d{8}",  # New Zealand, Malaysia
    r"[A-Z]?\d{8,15}[A-Z]?|\d{8}[A-Z\d]{10}",
)
_NATIONAL = re.compile(
    r"(?<![A-Za-z\d/-])(?=[A-Z&]{0,4}-?\d)"  # How every form starts, so that none is tried on a word.
    rf"(?:{'|'.join((*_CHECKED.values(), *_UNCHECKED))})(?![\w/-]|[.,]\d)"
)
_VAT_BODY = re.compile(r"(?:[ .-]{0,2}[A-Z0-9]){6,16}")
_NOT_ALNUM = re.compile(r"[^A-Z\d&]")
_SHORTEST_IBAN = 15  # Characters, in Norway.
_IBAN_DIGITS = 0.6  # The least share of digits. Most IBANs have a bank code of four letters at most.
_SHORTEST_VAT = 6  # Characters after the country's prefix, in Romania.


def find_ibans(text: str, conventions: Conventions) -> list[Found]:
    found: list[Found] = []
    for start in _IBAN_START.finditer(text) if len(text) >= _SHORTEST_IBAN else ():
        length = _iban_length(start[1].upper())
        if length and (match := _characters(length).match(text, start.start())):
            value = compact(match[0])
            if _mod_97(value) or _looks_like_an_iban(match):
                found.append(Found(*match.span(), (value,)))
    return found


def _looks_like_an_iban(match: re.Match[str]) -> bool:
    """Without its check digits to vouch for it, a run of other numbers could pass for one."""
    groups = re.split("[ .-]", match[0])
    whole = not match.string[match.end() : match.end() + 1].isalnum()
    digits = sum(map(str.isdigit, match[0])) / len("".join(groups))
    return whole and match[0].isupper() and digits > _IBAN_DIGITS and (len(groups) == 1 or len(groups[0]) in (2, 4))


@cache
def _iban_length(country: str) -> int | None:
    from stdnum import numdb

    form = "".join(facts.get("bban", "") for _, facts in numdb.get("iban").info(country))  # Such as 8!n10!n.
    return 4 + sum(map(int, re.findall(r"\d+", form))) if form else None


@cache
def _characters(count: int) -> re.Pattern[str]:
    return re.compile(rf"[A-Za-z](?:[ .-]?[A-Za-z0-9]){{{count - 1}}}")


def _mod_97(iban: str) -> bool:
    from stdnum.iso7064 import mod_97_10

    return bool(mod_97_10.is_valid(iban[4:] + iban[:4]))


def find_tax_ids(text: str, conventions: Conventions) -> list[Found]:
    text = blank(text, find_ibans(text, conventions))
    found = list(_vat_numbers(text))
    return found + [Found(*match.span(), (compact(match[0]),)) for match in _NATIONAL.finditer(blank(text, found))]


def _vat_numbers(text: str) -> Iterator[Found]:
    """Those with a country's prefix. One printed without spaces may have a digit too many or too few."""
    for prefix in _VAT_START.finditer(text):
        body = _VAT_BODY.match(text, prefix.end())
        for end in range(body.end(), prefix.end() + _SHORTEST_VAT - 1, -1) if body else ():
            printed = text[prefix.end() : end]
            whole = printed[-1].isalnum() and not text[end : end + 1].isalnum()
            if whole and (re.fullmatch(_VAT[prefix[0]], compact(printed)) or re.fullmatch(r"\d{8,12}", printed)):
                yield Found(prefix.start(), end, (prefix[0] + re.sub("MWST|TVA|IVA", "", compact(printed)),))
                break


def account_countries(text: str) -> set[str]:
    """The countries of the IBANs and tax numbers in a text, where their form tells."""
    ibans = find_ibans(text, Conventions())
    vats = [vat for vat in _vat_numbers(blank(text, ibans)) if _has_vat_form(vat.values[0])]
    prefixes = {found.values[0][:2] for found in ibans + vats}
    for number in set(_NATIONAL.findall(text)):
        prefixes |= {module[:2].upper() for module in _modules(number) if _valid(module, number.removeprefix("T"))}
    return {{"EL": "GR", "XI": "GB"}.get(prefix, prefix) for prefix in prefixes - {"EU"}}


def _has_vat_form(code: str) -> bool:
    return code[:2] in _VAT and re.fullmatch(_VAT[code[:2]], code[2:]) is not None


def _modules(printed: str) -> list[str]:
    return [module for module, form in _CHECKED.items() if re.fullmatch(form, printed)]


def compact(text: str) -> str:
    return _NOT_ALNUM.sub("", text.upper())


@lru_cache(maxsize=1024)
def check_digits(kind: str, value: str) -> bool | None:
    """Whether an IBAN's or tax number's check digits hold. None where it has none, or its kind cannot be told."""
    code = compact(value)
    if kind == "iban":
        right_length = len(code) >= _SHORTEST_IBAN and _iban_length(code[:2]) in (None, len(code))
        return right_length and code[:2].isalpha() and _mod_97(code)
    if kind != "tax_id":
        return None
    if _has_vat_form(code) and code[:2] != "EU":
        module = {"CH": "ch.uid", "GB": "gb.vat", "NO": "no.mva"}.get(code[:2], "eu.vat")
        return _valid(module, re.sub("MWST|TVA|IVA", "", code))
    if modules := _modules(value.strip()):
        return _valid(modules[0], code.removeprefix("T"))
    possible = {11: ("au.abn", "br.cpf"), 14: ("br.cnpj", "fr.siret")}.get(len(code), ())
    return any(_valid(module, code) for module in possible) or None  # Bare digits may be of any other country.


def _valid(module: str, value: str) -> bool:
    return bool(importlib.import_module(f"stdnum.{module}").is_valid(value))
