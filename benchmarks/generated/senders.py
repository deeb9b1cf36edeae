"""Invented senders: where each is, and the words and habits that all of its documents share."""

import random
import tomllib
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from babel.dates import format_date
from stdnum import iban, vatin

from benchmarks.invoices import NAMES, TRADES

CAPTIONS = tomllib.loads(Path(__file__).with_name("captions.toml").read_text(encoding="utf-8"))


class Country(NamedTuple):
    """In its patterns # is a digit and {} a name. Choices stand between bars."""

    locale: str
    currency: str
    symbol: str
    marks: str
    """The thousands separator and the decimal mark."""
    digit_dates: str
    rates: tuple[int, int]
    legal_form: str
    street: str
    town: str
    tax_id: str = ""
    bban: str = ""


COUNTRIES = [
    Country("en_GB", "GBP", "£", ",.", "%d/%m/%Y|%d/%m/%y", (20, 5), "Ltd|LLP", "## {} Road", "{} LS# #AB",
            "GB#########", "ABCD##############"),
    Country("en_US", "USD", "$", ",.", "%m/%d/%Y|%m/%d/%y", (8, 4), "Inc.|LLC", "### {} Street", "{}, OH 4####"),
    Country("en_IE", "EUR", "€", ",.", "%d-%m-%Y|%Y-%m-%d", (23, 9), "Limited|DAC", "## {} Quay", "{}, Ireland",
            "", "ABCD##############"),
    Country("de_DE", "EUR", "€", ".,", "%d.%m.%Y|%d.%m.%y", (19, 7), "GmbH|e.K.|eG", "{}straße ##", "##### {}",
            "DE#########", "#" * 18),
    Country("de_CH", "CHF", "Fr.", "'.", "%d.%m.%Y", (8, 3), "AG|GmbH", "{}gasse ##", "CH-#### {}", "", "#" * 17),
    Country("fr_FR", "EUR", "€", " ,", "%d/%m/%Y", (20, 10), "SARL|SAS|SCOP", "## rue {}", "##### {}",
            "FR###########", "#" * 23),
    Country("es_ES", "EUR", "€", ".,", "%d/%m/%Y|%d-%m-%y", (21, 10), "S.L.|S.A.", "Calle {} ##", "##### {}",
            "ESB########", "#" * 20),
    Country("nl_NL", "EUR", "€", ".,", "%d-%m-%Y", (21, 9), "B.V.|V.O.F.", "{}straat ##", "#### AB {}",
            "NL#########B01", "ABCD##########"),
    Country("pl_PL", "PLN", "zł", " ,", "%d.%m.%Y|%Y-%m-%d", (23, 8), "Sp. z o.o.|S.A.", "ul. {} ##", "##-### {}",
            "PL##########", "#" * 24),
    Country("tr_TR", "TRY", "TL", ".,", "%d.%m.%Y|%d/%m/%Y", (20, 10), "A.Ş.|Ltd. Şti.", "{} Cad. No ##", "##### {}",
            "", "#####0" + "#" * 16),
]  # fmt: skip


def fill(pattern: str, chance: random.Random) -> str:
    """One of the pattern's choices, with random digits and a random name. No number starts with a zero."""
    text = ""
    for char in chance.choice(pattern.split("|")):
        text += str(chance.randint(0 if text[-1:].isdigit() else 1, 9)) if char == "#" else char
    return text.replace("{}", chance.choice(NAMES))


@dataclass(frozen=True)
class Party:
    name: str
    address: tuple[str, str]
    tax_id: str | None
    iban: str | None


def party(country: Country, chance: random.Random) -> Party:
    """A company whose numbers have the right check digits. One in four has no legal form in its name."""
    name = f"{chance.choice(NAMES)} {chance.choice(TRADES)}"
    if chance.random() < 0.75:
        name += f" {fill(country.legal_form, chance)}"
    tax_id = account = None
    while country.tax_id and not (tax_id and vatin.is_valid(tax_id)):
        tax_id = fill(country.tax_id, chance)
    if country.bban:
        code, bban = country.locale[-2:], fill(country.bban, chance)
        account = code + iban.calc_check_digits(f"{code}00{bban}") + bban
    return Party(name, (fill(country.street, chance), fill(country.town, chance)), tax_id, account)


class Sender:
    """A Party with a template. `habit` answers the same for every document that it sends."""

    def __init__(self, number: int, caption: str) -> None:
        """It is from a country whose language has that `caption`."""
        self.number, chance = number, random.Random(f"sender {number}")
        self.country = chance.choice([each for each in COUNTRIES if caption in CAPTIONS[each.locale[:2]]])
        self.party = party(self.country, chance)
        self.says = {key: chance.choice(text.split("|")) for key, text in CAPTIONS[self.country.locale[:2]].items()}
        self.numbering = chance.choice(["INV-#####", "R#######", "F24/####", "#######", "2024-####", "A ####", "###"])
        self._dates = chance.choice([*self.country.digit_dates.split("|") * 2, "medium", "long"])
        self._grouped = chance.random() < 0.8
        self._sign = chance.choice([self.country.symbol, self.country.symbol, self.country.currency])

    def habit(self, name: str, share: float) -> bool:
        """Whether it is among the share of senders that do this."""
        return random.Random(f"{name} {self.number}").random() < share

    def date(self, day: date) -> str:
        if "%" in self._dates:
            return day.strftime(self._dates)
        return " ".join(format_date(day, self._dates, self.country.locale).split())

    def number_of(self, cents: int) -> str:
        text = f"{abs(cents) / 100:{',' if self._grouped else ''}.2f}".translate(
            str.maketrans(",.", self.country.marks)
        )
        if cents >= 0:
            return text
        return f"{text}-" if self.habit("trailing minus", 0.2) else f"-{text}"

    def money(self, cents: int) -> str:
        """With its currency."""
        if self.country.marks[1] == ",":
            return f"{self.number_of(cents)} {self._sign}"
        return f"{self._sign}{' ' if len(self._sign) > 1 else ''}{self.number_of(cents)}"
