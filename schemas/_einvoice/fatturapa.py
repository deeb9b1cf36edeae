"""Italy's FatturaPA 1.2, ordinary and simplified. A simplified invoice gives its lines with tax, and has no totals."""

from .xpath import Paths, address, document_type, one_of, words

ROOT = "/*[self::FatturaElettronica or self::FatturaElettronicaSemplificata]"

_SELLER = f"{ROOT}/FatturaElettronicaHeader/CedentePrestatore"
_BUYER = f"{ROOT}/FatturaElettronicaHeader/CessionarioCommittente"
_BODY = f"{ROOT}/FatturaElettronicaBody"
_DOCUMENT = f"{_BODY}/DatiGenerali/DatiGeneraliDocumento"
_SUMMARY = f"{_BODY}/DatiBeniServizi/DatiRiepilogo"
_PAYMENT = f"{_BODY}/DatiPagamento/DettaglioPagamento"
_SIMPLE_LINES = f"{_BODY}/DatiBeniServizi[Importo]"
# A simplified line may give its rate instead of its tax.
_TAXED_SIMPLE_LINES = f"{_BODY}[not(DatiBeniServizi[not(DatiIVA/Imposta)])]/DatiBeniServizi"
# The reader cuts a batch into single invoices. One that arrives whole, as a PDF's attachment, has no one type.
_CODE = f"{ROOT}[count(FatturaElettronicaBody) = 1]/*/DatiGenerali/DatiGeneraliDocumento/TipoDocumento"
# TD16 to TD23, TD27 and TD28 are left out: a business writes them to itself, to declare VAT. Most repeat a supplier's
# invoice, with tax added that the supplier is not owed.
_INVOICES = "TD01 TD02 TD03 TD05 TD06 TD07 TD09 TD24 TD25 TD26"


def _name(party: str) -> tuple[str, ...]:
    at = f"({party}/DatiAnagrafici/Anagrafica | {party}/AltriDatiIdentificativi | {party})"
    return f"{at}/Denominazione", words(f"{at}/Nome", f"{at}/Cognome")


def _tax_id(party: str) -> tuple[str, ...]:
    at = f"({party}/DatiAnagrafici | {party}/IdentificativiFiscali | {party})"
    return f"join('', {at}/IdFiscaleIVA/IdPaese, {at}/IdFiscaleIVA/IdCodice)", f"{at}/CodiceFiscale"


def _address(party: str) -> str:
    at = f"({party} | {party}/AltriDatiIdentificativi)/Sede"
    street, town = words(f"{at}/Indirizzo", f"{at}/NumeroCivico"), words(f"{at}/CAP", f"{at}/Comune", f"{at}/Provincia")
    return address(street, town, f"{at}/Nazione")


INVOICE: Paths = {
    "document_type": document_type(
        credit_note=one_of(_CODE, "TD04 TD08"), invoice=one_of(_CODE, _INVOICES), root=_BODY
    ),
    "invoice_number": f"{_DOCUMENT}/Numero",
    "order_number": f"{_BODY}/DatiGenerali/DatiOrdineAcquisto/IdDocumento",
    "cited_invoice_number": (
        f"{_BODY}/DatiGenerali/DatiFattureCollegate/IdDocumento",
        f"{_BODY}/DatiGenerali/DatiFatturaRettificata/NumeroFR",
    ),
    "issue_date": f"{_DOCUMENT}/Data",
    "due_date": f"{_PAYMENT}/DataScadenzaPagamento",
    "seller_name": _name(_SELLER),
    "seller_address": _address(_SELLER),
    "seller_tax_id": _tax_id(_SELLER),
    "buyer_name": _name(_BUYER),
    "buyer_address": _address(_BUYER),
    "buyer_tax_id": _tax_id(_BUYER),
    # With a direct debit or a bank receipt, the account is the buyer's.
    "iban": f"{_PAYMENT}[not({one_of('ModalitaPagamento', 'MP09 MP10 MP11 MP12 MP16 MP17 MP19 MP20 MP21')})]/IBAN",
    "payment_reference": f"{_PAYMENT}/CodicePagamento",
    "currency": f"{_DOCUMENT}/Divisa",
    # A professional's pension fund is taxed with the lines, but is none of them.
    "charges": f"add({_DOCUMENT}/DatiCassaPrevidenziale/ImportoContributoCassa,"
    f" {_DOCUMENT}/ScontoMaggiorazione[Tipo = 'MG']/Importo)",
    "allowances": f"add({_DOCUMENT}/ScontoMaggiorazione[Tipo = 'SC']/Importo)",
    "net_total": (
        f"add({_SUMMARY}/ImponibileImporto)",
        f"add({_TAXED_SIMPLE_LINES}/Importo, negate({_TAXED_SIMPLE_LINES}/DatiIVA/Imposta))",
    ),
    "tax_total": f"add({_SUMMARY}/Imposta, {_TAXED_SIMPLE_LINES}/DatiIVA/Imposta)",
    "untaxed_charges": f"{_DOCUMENT}/DatiBollo/ImportoBollo",
    "withheld": f"add({_DOCUMENT}/DatiRitenuta/ImportoRitenuta)",
    "total": (
        f"{_DOCUMENT}/ImportoTotaleDocumento",
        f"add({_SUMMARY}/ImponibileImporto, {_SUMMARY}/Imposta, {_DOCUMENT}/Arrotondamento, {_SIMPLE_LINES}/Importo)",
    ),
    "rounding": (f"{_DOCUMENT}/Arrotondamento[. != 0]", f"add({_SUMMARY}/Arrotondamento)"),
    # TP03 is an advance, which has been paid.
    "amount_due": f"add({_PAYMENT}[../CondizioniPagamento != 'TP03']/ImportoPagamento)",
    "taxes": _SUMMARY,
    "lines": (f"{_BODY}/DatiBeniServizi/DettaglioLinee", _SIMPLE_LINES),
}

LINE: Paths = {
    "description": "Descrizione",
    "item_code": "CodiceArticolo/CodiceValore",
    "quantity": "Quantita",
    "unit_price": "PrezzoUnitario",
    "tax_rate": ("AliquotaIVA", "DatiIVA/Aliquota"),
    "amount": ("PrezzoTotale", "Importo"),
}

TAX: Paths = {"rate": "AliquotaIVA", "base": "ImponibileImporto", "amount": "Imposta"}
