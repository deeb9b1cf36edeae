"""Poland's KSeF, in the forms FA(2) and FA(3). A correction states the difference from the invoice that it corrects."""

from .xpath import Paths, address, document_type, one_of

ROOT = "/Faktura/Fa"

_SELLER, _BUYER = "/Faktura/Podmiot1", "/Faktura/Podmiot2"
_BASES = f"{ROOT}/*[starts-with(name(), 'P_13_')]"
_TAXES = f"{ROOT}/*[starts-with(name(), 'P_14_') and not(contains(name(), 'W'))]"  # W repeats a tax in złoty.
_LINES = f"{ROOT}/FaWiersz[P_11 or P_11A or P_9A * P_8B or P_9B * P_8B]"
_ACCOUNT = f"{ROOT}/Platnosc/RachunekBankowy/NrRB"

# A negative correction is a credit note, and a positive one is to be paid. But some programs write a credit without
# its minus. So a positive one is an invoice where it shows the state before or asks for payment, a credit note where
# it does neither and gives a discount or a return as its reason, and else left to a person.
_CORRECTION = f"{ROOT}[{one_of('RodzajFaktury', 'KOR KOR_ZAL KOR_ROZ')}]"
_RAISES = "FaWiersz/StanPrzed or P_15ZK or Platnosc/TerminPlatnosci or Rozliczenie/DoZaplaty"
_REASON = "translate(PrzyczynaKorekty, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')"
_LOWERS = " or ".join(f"contains({_REASON}, '{word}')" for word in ("rabat", "upust", "zwrot", "discount", "return"))


def _advances(amount: str, total: str) -> str:
    """A final invoice lists the whole order, and totals only what the advances have left. It does not state them."""
    final = f"{ROOT}[{one_of('RodzajFaktury', 'ROZ KOR_ROZ')}]/FaWiersz/{amount}"
    after, before = f"{_LINES}[not(StanPrzed)]/{amount}", f"{_LINES}[StanPrzed]/{amount}"
    return f"when({final}, add({after}, negate({before}), negate({total})))"


def _tax_id(party: str) -> tuple[str, ...]:
    at = f"{party}/DaneIdentyfikacyjne"
    return f"join('', {party}/PrefiksPodatnika, {at}/NIP)", f"join('', {at}/KodUE, {at}/NrVatUE)", f"{at}/NrID"


def _address(party: str) -> str:
    return address(f"{party}/Adres/AdresL1", f"{party}/Adres/AdresL2", f"{party}/Adres/KodKraju")


def _signed(*paths: str) -> tuple[str, ...]:
    """A line that shows the state before a correction counts against the one that shows the state after."""
    return *(f"when(StanPrzed = 1, negate({path}))" for path in paths), *paths


def _rate(group: str, usual: int, former: int) -> tuple[str, ...]:
    """A total is for either of two rates, and only the lines say which."""
    return f"self::P_13_{group}/../FaWiersz/P_12[. = {usual} or . = {former}]", f"when(self::P_13_{group}, '{usual}')"


INVOICE: Paths = {
    "document_type": document_type(
        credit_note=f"{_CORRECTION}[P_15 <= 0 or (not({_RAISES}) and ({_LOWERS}))]",
        invoice=f"{one_of(f'{ROOT}/RodzajFaktury', 'VAT ZAL ROZ UPR')} or {_CORRECTION}[{_RAISES}]",
        root=ROOT,
    ),
    "invoice_number": f"{ROOT}/P_2",
    "order_number": f"{ROOT}/WarunkiTransakcji/Zamowienia/NrZamowienia",
    "cited_invoice_number": f"{ROOT}/DaneFaKorygowanej/NrFaKorygowanej",
    "issue_date": f"{ROOT}/P_1",
    "due_date": f"{ROOT}/Platnosc/TerminPlatnosci/Termin",
    "seller_name": f"{_SELLER}/DaneIdentyfikacyjne/Nazwa",
    "seller_address": _address(_SELLER),
    "seller_tax_id": _tax_id(_SELLER),
    "buyer_name": f"{_BUYER}/DaneIdentyfikacyjne/Nazwa",
    "buyer_address": _address(_BUYER),
    "buyer_tax_id": _tax_id(_BUYER),
    # A Polish account number is its IBAN without the country.
    "iban": (_ACCOUNT, f"when(string-length(translate({_ACCOUNT}, ' ', '')) = 26, concat('PL', {_ACCOUNT}))"),
    "payment_reference": f"{ROOT}/Platnosc/IPKSeF",
    "currency": f"{ROOT}/KodWaluty",
    "allowances": (_advances("P_11", _BASES), _advances("P_11A", f"{ROOT}/P_15")),
    "net_total": f"add({_BASES})",
    "tax_total": f"when({_BASES}, add({_TAXES}, '0.00'))",
    "total": f"{ROOT}/P_15",
    "amount_due": f"{ROOT}/Rozliczenie/DoZaplaty",
    "taxes": _BASES,
    "lines": _LINES,
}

LINE: Paths = {
    "description": ("P_7", "Indeks", "NrWierszaFa"),
    "item_code": ("Indeks", "GTIN"),
    "quantity": _signed("P_8B"),
    "unit_price": ("P_9A", "P_9B"),
    "tax_rate": ("P_12", "substring-before(P_12, ' ')", "P_12_XII"),  # FA(3) writes 0 KR, 0 WDT and 0 EX.
    "amount": _signed("P_11", "P_11A", "add(multiply(P_8B, (P_9A | P_9B)[1]), negate(P_10))"),
}

TAX: Paths = {
    "rate": (
        *_rate("1", 23, 22),
        *_rate("2", 8, 7),
        "when(self::P_13_3, '5')",
        *_rate("4", 4, 3),
        "when(starts-with(name(), 'P_13_6'), '0')",
    ),
    "base": "self::*[starts-with(name(), 'P_13_')]",
    "amount": (
        "self::*[starts-with(name(), 'P_13_')]/following-sibling::*[1][starts-with(name(), 'P_14_')]",
        "when(starts-with(name(), 'P_13_'), '0.00')",
    ),
}
