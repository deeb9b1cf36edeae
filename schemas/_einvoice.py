"""Where e-invoices hold an invoice's fields: UBL, and CII as in Factur-X, ZUGFeRD 1 and 2 and XRechnung.

Copy this file beside a schema of your own to use it there: `total: Annotated[Decimal, INVOICE["total"]]`.
"""

from pipeline import Xml

_TOP = "(/* | /StandardBusinessDocument/*)"  # Peppol delivers in an envelope.
_UBL_ROOTS = "self::Invoice or self::CreditNote or self::SelfBilledInvoice or self::SelfBilledCreditNote"
UBL = f"{_TOP}[{_UBL_ROOTS}][LegalMonetaryTotal]"
CII = f"{_TOP}[self::CrossIndustryInvoice or self::CrossIndustryDocument]"

# ZUGFeRD 1 has other names than later versions for the same groups.
_HEADER = f"{CII}/*[self::ExchangedDocument or self::HeaderExchangedDocument]"
_TRADE = f"{CII}/*[self::SupplyChainTradeTransaction or self::SpecifiedSupplyChainTradeTransaction]"
_AGREEMENT = f"{_TRADE}/*[self::ApplicableHeaderTradeAgreement or self::ApplicableSupplyChainTradeAgreement]"
_SETTLEMENT = f"{_TRADE}/*[self::ApplicableHeaderTradeSettlement or self::ApplicableSupplyChainTradeSettlement]"
_SUMS = f"{_SETTLEMENT}/*[contains(name(), 'MonetarySummation')]"

_SELLER = f"{UBL}/AccountingSupplierParty/Party"
_BUYER = f"{UBL}/AccountingCustomerParty/Party"
_TOTALS = f"{UBL}/LegalMonetaryTotal"
_CREDIT_NOTES = (
    "CreditNote",
    "SelfBilledCreditNote",
    *map(str, (81, 83, 261, 262, 296, 308, 381, 396, 420, 458, 502, 503, 532)),
)


def _amount(cii: str, ubl: str, *more: str) -> Xml:
    """A total may be given a second time, in the currency in which the tax is paid."""
    return Xml(
        f"{_SUMS}/{cii}[not(@currencyID != ../../InvoiceCurrencyCode)]",
        f"{UBL}/{ubl}[not(@currencyID != ../../DocumentCurrencyCode)]",
        *more,
    )


INVOICE = {
    "document_type": Xml(
        f"{_HEADER}/TypeCode",
        f"{UBL}/InvoiceTypeCode",
        f"name({UBL})",
        codes={**dict.fromkeys(_CREDIT_NOTES, "credit_note"), "*": "invoice"},
    ),
    "invoice_number": Xml(f"{_HEADER}/ID", f"{UBL}/ID"),
    "order_number": Xml(
        f"{_AGREEMENT}/BuyerOrderReferencedDocument/*[self::IssuerAssignedID or self::ID]",
        f"{UBL}/OrderReference/ID[. != 'NA']",  # Peppol's filler, where only the seller's order number is known.
    ),
    "issue_date": Xml(f"{_HEADER}/IssueDateTime", f"{UBL}/IssueDate"),
    "due_date": Xml(
        f"{_SETTLEMENT}/SpecifiedTradePaymentTerms[not(ApplicableTradePaymentDiscountTerms)]/DueDateDateTime",
        f"{_SETTLEMENT}/SpecifiedTradePaymentTerms[last()]/DueDateDateTime",
        f"{UBL}/DueDate",
        f"{UBL}/*[self::PaymentMeans or self::PaymentTerms]/PaymentDueDate",
    ),
    "seller_name": Xml(
        f"{_AGREEMENT}/SellerTradeParty/Name",
        f"{_SELLER}/PartyLegalEntity/RegistrationName",
        f"{_SELLER}/PartyName/Name",
    ),
    "buyer_name": Xml(
        f"{_AGREEMENT}/BuyerTradeParty/Name",
        f"{_BUYER}/PartyLegalEntity/RegistrationName",
        f"{_BUYER}/PartyName/Name",
    ),
    "seller_tax_id": Xml(
        f"{_AGREEMENT}/SellerTradeParty/SpecifiedTaxRegistration/ID[@schemeID = 'VA' or @schemeID = 'VAT']",
        f"{_AGREEMENT}/SellerTradeParty/SpecifiedTaxRegistration/ID",
        f"{_SELLER}/PartyTaxScheme[TaxScheme/ID = 'VAT']/CompanyID",
        f"{_SELLER}/PartyTaxScheme/CompanyID",
    ),
    "iban": Xml(
        f"{_SETTLEMENT}/SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID",
        f"{UBL}/PaymentMeans/PayeeFinancialAccount/ID",
    ),
    "currency": Xml(
        f"{_SETTLEMENT}/InvoiceCurrencyCode",
        f"{UBL}/DocumentCurrencyCode",
        f"{_TOTALS}/PayableAmount/@currencyID",
    ),
    "charges": _amount("ChargeTotalAmount", "LegalMonetaryTotal/ChargeTotalAmount"),
    "allowances": _amount("AllowanceTotalAmount", "LegalMonetaryTotal/AllowanceTotalAmount"),
    "net_total": _amount("TaxBasisTotalAmount", "LegalMonetaryTotal/TaxExclusiveAmount"),
    "tax_total": _amount("TaxTotalAmount", "TaxTotal/TaxAmount"),
    "total": _amount(
        "GrandTotalAmount",
        "LegalMonetaryTotal/TaxInclusiveAmount",
        f"{_TOTALS}[not(PrepaidAmount != 0)]/PayableAmount",
    ),
    "rounding": _amount("RoundingAmount", "LegalMonetaryTotal/PayableRoundingAmount"),
    "prepaid": _amount("TotalPrepaidAmount", "LegalMonetaryTotal/PrepaidAmount"),
    "amount_due": _amount("DuePayableAmount", "LegalMonetaryTotal/PayableAmount"),
    "lines": Xml(
        # A line that heads a group, or only informs, would count its amount twice. One with no amount is a note.
        f"{_TRADE}/IncludedSupplyChainTradeLineItem[*/*/LineTotalAmount]"
        "[not(AssociatedDocumentLineDocument/LineStatusReasonCode[. = 'GROUP' or . = 'INFORMATION'])]",
        f"{UBL}/*[self::InvoiceLine or self::CreditNoteLine]",
    ),
}

LINE = {
    "description": Xml(
        "SpecifiedTradeProduct/Name", "Item/Name", "SpecifiedTradeProduct/Description", "Item/Description"
    ),
    "quantity": Xml("*/BilledQuantity", "InvoicedQuantity", "CreditedQuantity"),
    "unit_price": Xml(
        "*/NetPriceProductTradePrice/ChargeAmount",
        "Price/PriceAmount",
        per="*/NetPriceProductTradePrice/BasisQuantity | Price/BaseQuantity",
    ),
    "amount": Xml("*/*/LineTotalAmount", "LineExtensionAmount"),
}
