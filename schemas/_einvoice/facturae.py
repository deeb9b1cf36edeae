"""Spain's Facturae 3.2, signed or not."""

from .xpath import Paths, address, document_type, one_of, words

ROOT = "/Facturae/Invoices/Invoice"

_SELLER, _BUYER = "/Facturae/Parties/SellerParty", "/Facturae/Parties/BuyerParty"
_TOTALS = f"{ROOT}/InvoiceTotals"
_INSTALMENT = f"{ROOT}/PaymentDetails/Installment"
# The reader cuts a batch into single invoices. One that arrives whole, as a PDF's attachment, has no one type.
_SINGLE = "/Facturae/Invoices[count(Invoice) = 1]/Invoice"


def _name(party: str) -> tuple[str, ...]:
    person = words(*(f"{party}/Individual/{part}" for part in ("Name", "FirstSurname", "SecondSurname")))
    return f"{party}/LegalEntity/CorporateName", person


def _address(party: str) -> str:
    at = f"{party}/*[self::LegalEntity or self::Individual]/*[self::AddressInSpain or self::OverseasAddress]"
    town = words(f"{at}/PostCode", f"{at}/Town", f"{at}/PostCodeAndTown")
    return address(f"{at}/Address", town, f"{at}/Province", f"{at}/CountryCode")


def _number(at: str) -> str:
    return f"join('-', {at}/InvoiceSeriesCode, {at}/InvoiceNumber)"


INVOICE: Paths = {
    # A corrective invoice (OR, or its copy CR) is a credit note where it lowers what is owed.
    "document_type": document_type(
        credit_note=f"{_SINGLE}[{one_of('InvoiceHeader/InvoiceClass', 'OR CR')}][InvoiceTotals/InvoiceTotal <= 0]",
        invoice=one_of(f"{_SINGLE}/InvoiceHeader/InvoiceClass", "OO OR OC CO CR CC"),
        root=ROOT,
    ),
    "invoice_number": _number(f"{ROOT}/InvoiceHeader"),
    "order_number": f"{ROOT}/*[self::InvoiceIssueData or self::Items]//ReceiverTransactionReference",
    "cited_invoice_number": _number(f"{ROOT}/InvoiceHeader/Corrective"),
    "issue_date": f"{ROOT}/InvoiceIssueData/IssueDate",
    "due_date": f"{_INSTALMENT}/InstallmentDueDate",
    "seller_name": _name(_SELLER),
    "seller_address": _address(_SELLER),
    "seller_tax_id": f"{_SELLER}/TaxIdentification/TaxIdentificationNumber",
    "buyer_name": _name(_BUYER),
    "buyer_address": _address(_BUYER),
    "buyer_tax_id": f"{_BUYER}/TaxIdentification/TaxIdentificationNumber",
    "iban": f"{_INSTALMENT}/AccountToBeCredited/IBAN",
    "payment_reference": f"{_INSTALMENT}/PaymentReconciliationReference",
    "currency": f"{ROOT}/InvoiceIssueData/InvoiceCurrencyCode",
    "charges": f"{_TOTALS}/TotalGeneralSurcharges",
    "allowances": f"{_TOTALS}/TotalGeneralDiscounts",
    "net_total": f"{_TOTALS}/TotalGrossAmountBeforeTaxes",
    "tax_total": f"{_TOTALS}/TotalTaxOutputs",
    "withheld": f"{_TOTALS}/TotalTaxesWithheld",
    "total": f"{_TOTALS}/InvoiceTotal",
    "prepaid": f"{_TOTALS}/TotalPaymentsOnAccount",
    "amount_due": f"{_TOTALS}/TotalExecutableAmount",
    "taxes": f"{ROOT}/TaxesOutputs/Tax",
    "lines": f"{ROOT}/Items/InvoiceLine",
}

LINE: Paths = {
    "description": "ItemDescription",
    "item_code": "ArticleCode",
    "quantity": "Quantity",
    "unit_price": "UnitPriceWithoutTax",
    "tax_rate": "TaxesOutputs/Tax/TaxRate",
    "amount": "GrossAmount",  # Before tax, after the line's own discounts.
}

TAX: Paths = {
    "rate": "TaxRate",
    "base": "TaxableBase/TotalAmount",
    "amount": "add(TaxAmount/TotalAmount, EquivalenceSurchargeAmount/TotalAmount)",
}
