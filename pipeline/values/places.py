"""The countries and the language that a document's text points to."""

import re

from pipeline import words
from pipeline.values import cldr
from pipeline.values.accounts import account_countries

_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
_ALSO_CODES = "CO|CT|DE|ID|IN|ME|MS|MT|OK|OR|SC|TN"  # As in STORE ID 12345.
_STATE_NAMES = (
    "Alabama|Alaska|Arizona|Arkansas|California|Colorado|Connecticut|Delaware|Florida|Georgia|Hawaii|Idaho|Illinois|"
    "Indiana|Iowa|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|Michigan|Minnesota|Mississippi|Missouri|"
    "Montana|Nebraska|Nevada|New Hampshire|New Jersey|New Mexico|New York|(?:North|South) (?:Carolina|Dakota)|Ohio|"
    "Oklahoma|Oregon|Pennsylvania|Rhode Island|Tennessee|Texas|Utah|Vermont|Virginia|Washington|Wisconsin|Wyoming"
)
_ADDRESSES = {
    "US": rf"(?:, {{0,2}}|(?<=[a-z]) {{1,2}})(?:(?:{_STATES})[.,]? {{1,2}}\d{{5}}(?:-\d{{4}})?"
    rf"(?![\d.,]\d| [A-Z][a-z]+$)|(?:{_STATE_NAMES}),? \d{{5}}\b)"
    rf"|, (?:{_STATE_NAMES})$| (?:{_STATES}) \d{{5}}-\d{{4}}\b"
    rf"|[A-Z]{{3}}[.,]? {{1,2}}(?!{_ALSO_CODES})(?:{_STATES}) {{0,2}}\d{{5}}$"
    rf"|[a-z], (?i:(?!{_ALSO_CODES})(?:{_STATES}))\.? \d{{5}}$",
    "CA": r" [ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d\b",
    "GB": r"[ \n][A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b",
    "AU": r" (?:NSW|VIC|QLD|(?<=[a-z,] )(?:WA|SA|TAS|ACT|NT)),? {1,2}\d{4}(?:$|,|  | Australia)",
    "NL": r"[ \n][1-9]\d{3} ?[A-Z]{2} {1,2}[A-Z][a-z]{3,}(?<!Uhr)(?:$|,|  )",
    "DE": r"[ \n]DE?-\d{5} [A-ZÄÖÜ]",
    "CH": r"[ \n]CH-\d{4} [A-ZÄÖÜ]",
    "AT": r"[ \n]AT?-\d{4} [A-ZÄÖÜ][a-z]",
    "JP": "〒|株式会社|[ぁ-ゖ]{2}",
    "CN": "[发额银买卖销购账单开电]",  # Simplified characters that neither Japanese nor traditional Chinese has.
    "TH": "[ก-ฮ][ก-๎]{3}",
    "NZ": r"\bNZBN\b",
    "MY": r"[ \n](?:SDN|Sdn)\.? ?(?:BHD|Bhd)|[ \n](?:JALAN|Jalan|JLN|Jln)\b|\d{5},? (?i:kuala lumpur)",
    # Where a peso is written $, the tax number's name tells.
    "AR": r"\bC\.?U\.?I\.?T\b",
    "CL": r"\b\d\d?\.\d{3}\.\d{3}-[\dKk]\b",
    "CO": r"\bN\.?I\.?T\b\.?:? ?\d{3}\.?\d{3}\.?\d{3} ?-",
    "MX": r"\bR\.?F\.?C\b.{0,14}\b[A-Z&]{3,4}-?\d{6}| (?i:de c\.?v)\b",
    "SG": r" (?:PTE|Pte)\.? (?:LTD|Ltd)|(?:Singapore|SINGAPORE) \d{6}",
}
_CALLING_CODES: dict[str, str] = dict(
    re.findall(
        r"(\d+) (\w\w)",
        "7 RU 20 EG 27 ZA 30 GR 31 NL 32 BE 33 FR 34 ES 36 HU 39 IT 40 RO 41 CH 43 AT 44 GB 45 DK 46 SE 47 NO 48 PL "
        "49 DE 51 PE 52 MX 54 AR 55 BR 56 CL 57 CO 60 MY 61 AU 62 ID 63 PH 64 NZ 65 SG 66 TH 81 JP 82 KR 84 VN 86 CN "
        "90 TR 91 IN 92 PK 94 LK 212 MA 216 TN 234 NG 254 KE 351 PT 352 LU 353 IE 354 IS 356 MT 357 CY 358 FI 359 BG "
        "370 LT 371 LV 372 EE 380 UA 381 RS 385 HR 386 SI 420 CZ 421 SK 852 HK 880 BD 886 TW 962 JO 965 KW 966 SA "
        "968 OM 971 AE 972 IL 973 BH 974 QA ",
    )
)
_PHONE = re.compile(r"\+ ?(\d{1,3})(?=(?:[ ()./-]{0,3}\d){7})")
_DOMAIN = re.compile(r"(?:@|www\.|WWW\.|://)[\w.-]{1,60}\.([A-Za-z]{2})\b(?![.-]\w)")
_DOMAIN_COUNTRIES = {code.lower(): code for code in _CALLING_CODES.values() if code != "CO"} | {"uk": "GB", "ca": "CA"}
_PHRASE_END = re.compile(
    r"(?:^|(?<=[,|•·\d:-] )|(?<=,)|(?<=  ))([^\W\d][^\d\n,|•·:()-]{1,30}?)\.?(?:$|  | [|•·-] )", re.M
)
_OTHER_NAMES = {"usa": "US", "u.s.a": "US", "united states of america": "US", "uk": "GB", "england": "GB"}
_OTHER_NAMES |= {"scotland": "GB", "wales": "GB", "the netherlands": "NL", "czech republic": "CZ", "hong kong": "HK"}
_ALSO_WORDS = ("georgia", "jersey", "jordan", "chad", "turkey", "chili", "island", "reunion", "réunion", "mali")

EUROPEAN = re.compile(
    r" (?:GmbH|SARL|S\.?A\.?S|[BN]\.V|S\.[rp]\.[lA]|S\.L|ApS|Oy|[Rr]ue d[eu])\b|(?:straße|strasse|straat) \d"
)
"""A company or a street on the continent, in whichever country."""
AMERICAN = re.compile(
    rf"(?:[a-z],? |[A-Z]{{3}}, ?)(?!{_ALSO_CODES})(?:{_STATES})\b(?![ :#.]*\d{{1,4}}\b)|\b(?:{_STATES})\s\d{{5}}\b"
    rf"|\b(?i:{_STATE_NAMES}|sales tax|l\.?l\.?c|inc\.|zip|ein)(?!\w)|\bU\.?S\b|\b\d{{5}}-\d{{4}}\b"
    r"|(?<![\d-])(?:\([2-9]\d\d\) ?|(?:1-)?[2-9]\d\d[-.])[2-9]\d\d[-.]\d{4}\b"
    r"|\b(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.? ?\d\d?(?:st|nd|rd|th)?[,'] ?\d\d"
)
"""Short of an address: a state, a ZIP code, a tax, a legal form, a telephone number, or a date such as May 4, 2026."""
NOT_AMERICAN = re.compile(
    r"\b(?:GST|HST|[PQ]ST|TPS|TVQ|IVA|ITBIS|ABN|BSB|Pty|PTY|[Cc]heques?|(?i:tax invoice))\b"
    r"|^\d+ [^\d\n]+(?:\n|, )[A-Z][a-z]+(?: [A-Z][a-z]+)? (?!19|20)\d{4}$"
    r"|[a-z], ?(?:AB|BC|MB|N[BLS]|ON|QC|SK)\b"
    r"|\b(?:Alberta|British Columbia|Manitoba|Nova Scotia|Qu[eé]bec|Saskatchewan)",
    re.M,
)
"""Taxes, numbers and spellings that the United States does not have, a four-digit postcode, or a Canadian province."""

_FREQUENT, _LETTERS = words.by_language("frequent"), words.by_language("letters")
_MOST_FOR_LETTERS = 2  # A long text in any language has a few foreign names, so letters count as two words at most.
_FEWEST_WORDS = 2  # One short word may be a name or a code.


def language(text: str) -> str | None:
    """The language with most of its short words in the text, if any has enough.

    Only English is counted in capitals too: Los Angeles and Van Nuys are no Spanish and no Dutch.
    """
    printed, lowered = set(text.split()), set(text.lower().replace(":", " ").split())
    scores = {}
    for name, frequent in _FREQUENT.items():
        pairs_of_letters = sum(map(text.count, _LETTERS.get(name, ()))) // 2
        shared = (lowered if name == "en" else printed).intersection(frequent)
        scores[name] = len(shared) + min(pairs_of_letters, _MOST_FOR_LETTERS)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= _FEWEST_WORDS else None


def countries(text: str, language: str | None) -> set[str]:
    """By addresses, telephone numbers, web domains, IBANs and tax numbers."""
    found = {country for country, pattern in _ADDRESSES.items() if re.search(pattern, text, re.M)}
    names = cldr.country_names(language)
    phrases = {phrase.strip().lower() for phrase in _PHRASE_END.findall(text)}.difference(_ALSO_WORDS)
    pointed = [names.get(phrase) or _OTHER_NAMES.get(phrase) for phrase in phrases]
    pointed += [_CALLING_CODES.get(digits[:length]) for digits in _PHONE.findall(text) for length in (1, 2, 3)]
    pointed += [_DOMAIN_COUNTRIES.get(ending.lower()) for ending in _DOMAIN.findall(text)]
    return found | {country for country in pointed if country} | account_countries(text)
