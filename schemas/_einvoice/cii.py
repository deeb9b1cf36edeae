"""UN/CEFACT's Cross Industry Invoice, as in Factur-X, ZUGFeRD 1 and 2 and XRechnung."""

from . import untdid
from .xpath import Paths, address, document_type, one_of, words

ROOT = "(/* | /StandardBusinessDocument/*)[self::CrossIndustryInvoice or self::CrossIndustryDocument]"

# ZUGFeRD 1 has other names than later versions for the same groups.
_HEADER = f"{ROOT}/*[self::ExchangedDocument or self::HeaderExchangedDocument]"
_TRADE = f"{ROOT}/*[self::SupplyChainTradeTransaction or self::SpecifiedSupplyChainTradeTransaction]"
_AGREEMENT = f"{_TRADE}/*[self::ApplicableHeaderTradeAgreement or self::ApplicableSupplyChainTradeAgreement]"
_SETTLEMENT = f"{_TRADE}/*[self::ApplicableHeaderTradeSettlement or self::ApplicableSupplyChainTradeSettlement]"
_RATE = "*[self::RateApplicablePercent or self::ApplicablePercent]"
_NUMBER = "*[self::IssuerAssignedID or self::ID]"
_SELLER, _BUYER = f"{_AGREEMENT}/SellerTradeParty", f"{_AGREEMENT}/BuyerTradeParty"


def _amount(name: str) -> str:
    """A total may be given a second time, in the currency in which the tax is paid."""
    return (
        f"{_SETTLEMENT}/*[contains(name(), 'MonetarySummation')]/{name}[not(@currencyID != ../../InvoiceCurrencyCode)]"
    )


def _tax_id(party: str) -> tuple[str, ...]:
    number = f"{party}/SpecifiedTaxRegistration/ID"
    return f"{number}[@schemeID = 'VA' or @schemeID = 'VAT']", number


def _address(party: str) -> str:
    at = f"{party}/PostalTradeAddress"
    town = words(f"{at}/PostcodeCode", f"{at}/CityName")
    return address(f"{at}/*[starts-with(name(), 'Line')]", town, f"{at}/CountrySubDivisionName", f"{at}/CountryID")


INVOICE: Paths = {
    "document_type": document_type(
        credit_note=one_of(f"{_HEADER}/TypeCode", untdid.CREDIT_NOTES),
        invoice=one_of(f"{_HEADER}/TypeCode", untdid.INVOICES),
        root=f"{_HEADER}/TypeCode",
    ),
    "invoice_number": f"{_HEADER}/ID",
    "order_number": f"{_AGREEMENT}/BuyerOrderReferencedDocument/{_NUMBER}",
    "cited_invoice_number": f"{_SETTLEMENT}/InvoiceReferencedDocument/{_NUMBER}",
    "issue_date": f"{_HEADER}/IssueDateTime",
    "due_date": (
        f"{_SETTLEMENT}/SpecifiedTradePaymentTerms[not(ApplicableTradePaymentDiscountTerms)]/DueDateDateTime",
        f"{_SETTLEMENT}/SpecifiedTradePaymentTerms[last()]/DueDateDateTime",
    ),
    "seller_name": f"{_SELLER}/Name",
    "seller_address": _address(_SELLER),
    "seller_tax_id": _tax_id(_SELLER),
    "buyer_name": f"{_BUYER}/Name",
    "buyer_address": _address(_BUYER),
    "buyer_tax_id": _tax_id(_BUYER),
    "iban": f"{_SETTLEMENT}/SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID",
    "payment_reference": f"{_SETTLEMENT}/PaymentReference",
    "currency": f"{_SETTLEMENT}/InvoiceCurrencyCode",
    "charges": _amount("ChargeTotalAmount"),
    "allowances": _amount("AllowanceTotalAmount"),
    "net_total": _amount("TaxBasisTotalAmount"),
    "tax_total": _amount("TaxTotalAmount"),
    "total": _amount("GrandTotalAmount"),
    "rounding": _amount("RoundingAmount"),
    "prepaid": _amount("TotalPrepaidAmount"),
    "amount_due": _amount("DuePayableAmount"),
    "taxes": f"{_SETTLEMENT}/ApplicableTradeTax",
    # A line that heads a group, or only informs, would count its amount twice. One with no amount is a note.
    "lines": f"{_TRADE}/IncludedSupplyChainTradeLineItem[*/*/LineTotalAmount]"
    "[not(AssociatedDocumentLineDocument/LineStatusReasonCode[. = 'GROUP' or . = 'INFORMATION'])]",
}

PRICE_PER = "*/NetPriceProductTradePrice/BasisQuantity"
LINE: Paths = {
    "description": ("SpecifiedTradeProduct/Name", "SpecifiedTradeProduct/Description"),
    "item_code": ("SpecifiedTradeProduct/SellerAssignedID", "SpecifiedTradeProduct/GlobalID"),
    "quantity": "*/BilledQuantity",
    "unit_price": "*/NetPriceProductTradePrice/ChargeAmount",
    "tax_rate": f"*/ApplicableTradeTax/{_RATE}",
    "amount": "*/*/LineTotalAmount",
}

TAX: Paths = {"rate": _RATE, "base": "BasisAmount", "amount": "CalculatedAmount"}
