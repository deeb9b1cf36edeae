"""OASIS UBL, as in Peppol, XRechnung, Denmark's OIOUBL and Malaysia's MyInvois."""

from . import untdid
from .xpath import Paths, address, document_type, one_of, words

_IS_CREDIT_NOTE = "self::CreditNote or self::SelfBilledCreditNote"
_TOP = "(/* | /StandardBusinessDocument/*)"  # Peppol delivers in an envelope.
ROOT = f"{_TOP}[self::Invoice or self::SelfBilledInvoice or {_IS_CREDIT_NOTE}][LegalMonetaryTotal]"

_SELLER, _BUYER = f"{ROOT}/AccountingSupplierParty/Party", f"{ROOT}/AccountingCustomerParty/Party"
_TOTALS = f"{ROOT}/LegalMonetaryTotal"
_CODE = f"{ROOT}/InvoiceTypeCode"
# A total may be given a second time, in the currency in which the tax is paid.
_IN_CURRENCY = "[not(@currencyID != ../../DocumentCurrencyCode)]"

# OIOUBL 2 puts the tax into TaxExclusiveAmount, and has one TaxTotal for each kind of tax.
_OIOUBL = f"{ROOT}[contains(CustomizationID, 'OIOUBL')]"
_OIOUBL_TOTALS = f"{_OIOUBL}/LegalMonetaryTotal"

# Several countries number their types from 01. They agree on 01 and 03, but 02 is a credit note only in Malaysia.
_MALAYSIAN_CODE = (
    f"{ROOT}[DocumentCurrencyCode = 'MYR' or TaxCurrencyCode = 'MYR' or */Party//Country/IdentificationCode = 'MYS']"
    "/InvoiceTypeCode"
)


def _name(party: str) -> tuple[str, ...]:
    person = words(*(f"{party}/Person[1]/{part}" for part in ("FirstName", "MiddleName", "FamilyName")))
    return f"{party}/PartyLegalEntity/RegistrationName", f"{party}/PartyName/Name", person


def _tax_id(party: str) -> tuple[str, ...]:
    return f"{party}/PartyTaxScheme[TaxScheme/ID = 'VAT']/CompanyID", f"{party}/PartyTaxScheme/CompanyID"


def _address(party: str) -> str:
    at = f"{party}/PostalAddress"
    return address(
        words(f"{at}/StreetName", f"{at}/BuildingNumber"),
        f"{at}/AdditionalStreetName",
        f"{at}/AddressLine/Line",
        words(f"{at}/PostalZone", f"{at}/CityName"),
        f"{at}/CountrySubentity",
        f"{at}/Country/IdentificationCode",
    )


INVOICE: Paths = {
    "document_type": document_type(
        credit_note=f"{ROOT}[{_IS_CREDIT_NOTE}] or {one_of(_CODE, untdid.CREDIT_NOTES)}"
        f" or {one_of(_MALAYSIAN_CODE, '02 04 12 14')}",
        invoice=f"{ROOT}[not(InvoiceTypeCode)] or {one_of(_CODE, f'{untdid.INVOICES} 01 03')}"
        f" or {one_of(_MALAYSIAN_CODE, '11 13')}",
        root=ROOT,
    ),
    "invoice_number": f"{ROOT}/ID",
    # NA is Peppol's filler, where only the seller's order number is known.
    "order_number": f"{ROOT}/OrderReference/ID[. != 'NA']",
    "cited_invoice_number": f"{ROOT}/BillingReference/InvoiceDocumentReference/ID[. != 'NA']",
    "issue_date": f"{ROOT}/IssueDate",
    "due_date": (f"{ROOT}/DueDate", f"{ROOT}/*[self::PaymentMeans or self::PaymentTerms]/PaymentDueDate"),
    "seller_name": _name(_SELLER),
    "seller_address": _address(_SELLER),
    "seller_tax_id": _tax_id(_SELLER),
    "buyer_name": _name(_BUYER),
    "buyer_address": _address(_BUYER),
    "buyer_tax_id": _tax_id(_BUYER),
    "iban": f"{ROOT}/PaymentMeans/PayeeFinancialAccount/ID",
    # In OIOUBL, PaymentID is the kind of payment slip.
    "payment_reference": (f"{_OIOUBL}/PaymentMeans/InstructionID", f"{ROOT}/PaymentMeans/PaymentID"),
    "currency": (f"{ROOT}/DocumentCurrencyCode", f"{_TOTALS}/PayableAmount/@currencyID"),
    "charges": f"{_TOTALS}/ChargeTotalAmount{_IN_CURRENCY}",
    "allowances": f"{_TOTALS}/AllowanceTotalAmount{_IN_CURRENCY}",
    "net_total": (
        f"add({_OIOUBL_TOTALS}/LineExtensionAmount, {_OIOUBL_TOTALS}/ChargeTotalAmount,"
        f" negate({_OIOUBL_TOTALS}/AllowanceTotalAmount))",
        f"{_TOTALS}/TaxExclusiveAmount{_IN_CURRENCY}",
    ),
    "tax_total": (f"add({_OIOUBL}/TaxTotal/TaxAmount{_IN_CURRENCY})", f"{ROOT}/TaxTotal/TaxAmount{_IN_CURRENCY}"),
    "total": (f"{_TOTALS}/TaxInclusiveAmount{_IN_CURRENCY}", f"{_TOTALS}[not(PrepaidAmount != 0)]/PayableAmount"),
    "rounding": f"{_TOTALS}/PayableRoundingAmount{_IN_CURRENCY}",
    "prepaid": f"{_TOTALS}/PrepaidAmount{_IN_CURRENCY}",
    "amount_due": f"{_TOTALS}/PayableAmount{_IN_CURRENCY}",
    "taxes": f"{ROOT}/TaxTotal[TaxAmount{_IN_CURRENCY}]/TaxSubtotal",
    "lines": f"{ROOT}/*[self::InvoiceLine or self::CreditNoteLine]",
}

PRICE_PER = "Price/BaseQuantity"
LINE: Paths = {
    "description": ("Item/Name", "Item/Description"),
    "item_code": ("Item/SellersItemIdentification/ID", "Item/StandardItemIdentification/ID"),
    "quantity": ("InvoicedQuantity", "CreditedQuantity"),
    "unit_price": "Price/PriceAmount",
    "tax_rate": ("Item/ClassifiedTaxCategory/Percent", "TaxTotal/TaxSubtotal//Percent"),
    "amount": "LineExtensionAmount",
}

TAX: Paths = {
    "rate": ("TaxCategory/Percent", "Percent"),
    "base": "TaxableAmount",
    "amount": "self::TaxSubtotal/TaxAmount",
}
