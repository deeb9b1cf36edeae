"""The captions of invoices and receipts, put together from the keys of pipeline/words/, which has a file a language."""

from pipeline import Labels, Shape
from pipeline.words import either, joined, listed


def _with_each_tax(*words: str) -> str:
    return ",".join(f"{word} {tax}" for word in words for tax in listed("tax_name"))


def _any_pattern(key: str) -> str:
    return "|".join(sorted(listed(key), key=len, reverse=True))  # So that "S.A. de C.V." comes before "S.A.".


NUMBER = Labels(
    joined("invoice_number"),
    weak=joined("invoice_number_weak", "invoice_title", "credit_note_title"),
    never=joined("invoice_number_never", "order", "delivery", "customer", "cited"),
)
ORDER_NUMBER = Labels(joined("order_number"), weak=joined("order_number_weak"), never=joined("order_number_never"))
ISSUE_DATE = Labels(
    joined("issue_date"), weak=joined("issue_date_weak"), never=joined("issue_date_never", "order", "delivery", "cited")
)
DUE_DATE = Labels(joined("due_date"), weak=joined("due_date_weak"), never=joined("due_date_never"))

_LEGAL_FORMS = f"(?i:{_any_pattern('legal_form')})|{_any_pattern('legal_form_cased')}"
_WORD = r"(?:[A-ZÀ-ÞĀ-Ž\d()]|[a-z]+-?[A-Z.])[^\s,:;|•·]*"
_NAME = (
    rf"(?<!\S)(?![()]|\d{{3,}}\W){_WORD}(?: (?:(?:[&+]|and|und|et|de|des|du|la|of|van|von|für|[ey]) )*{_WORD}){{0,6}}?"
)
_OPENING = r"^[A-ZÀ-Þ][^\W\d]+(?: [a-zà-ÿ\d']+){1,3}"  # As in "Les petits pains SARL".
_WRAPPED = rf"^(?P<wrapped>(?:(?i:co\.?|& \w+|\(\w+\)) )*(?:{_LEGAL_FORMS})(?: (?:{_LEGAL_FORMS}))?)(?=$| \()"
COMPANY = Shape(
    rf"{_WRAPPED}|(?:{_NAME}|{_OPENING}),?(?: |(?<=\)))(?:{_LEGAL_FORMS})(?![\w-])"
    rf"(?: (?:{_LEGAL_FORMS})(?![\w-]))?"
    r"|[^\s:：]*(?:株式会社|有限会社|有限公司)\S*"
)
STREET = Shape(
    r"(?i)^(?:no\b|lot\b|unit\b|level\b|suite\b|shop \d|#|[a-z]{0,3}-?\d+[a-z]?(?:-\w+)*[ ,.]+[a-z\d])"
    rf"|\b(?:{either('street')})\b|(?:{either('street_ending')}) ?\d"
)
SELLER = Labels(joined("seller"), weak=joined("seller_weak"), never=joined("seller_never"))
BUYER = Labels(joined("buyer"), weak=joined("buyer_weak"))
ADDRESS = Labels(never=joined("address_never"))
TAX_ID = Labels(joined("tax_id"), weak=joined("tax_id_weak"), never=joined("customer"))
IBAN = Labels(joined("iban"), never=joined("iban_never", "customer"))
CURRENCY = Labels(joined("currency"))
POSTAL = Shape(r"\w{3}")  # More than a country's code, which is all that some e-invoices give.
BUYER_TAX_ID = Labels(joined("tax_id"), weak=joined("tax_id_weak"))
PAYMENT_REFERENCE = Labels(joined("payment_reference"))
CITED_NUMBER = Labels(
    joined("cited_invoice", "invoice_number", "invoice_title"),
    never=joined("invoice_number_never", "order", "delivery", "customer"),
)
RECEIPT_NUMBER = Labels(
    joined("receipt_number", "invoice_number"),
    weak=joined("receipt_number_weak", "invoice_number_weak", "receipt_title", "invoice_title"),
    never=joined("invoice_number_never", "order", "customer", "tax_id"),
)
TIME = Labels(joined("time"))

_TAXED = _with_each_tax(*listed("including"))
_UNTAXED = _with_each_tax(*listed("excluding"))
_NOT_THE_TOTAL = joined("total_never", "count", "subtotal", "discount", "charge", "cash", "change", "amount_due")

NET = Labels(
    joined("net_total"),
    _UNTAXED,
    weak=joined("net_total_weak", "subtotal"),
    never=f"{joined('net_total_never', 'count', 'amount_due')},{_TAXED}",
)
TAX = Labels(
    joined("tax_total"),
    weak=joined("tax_total_weak", "tax_name"),
    never=f"{joined('tax_total_never', 'discount', 'paid', 'earlier_balance')},{_TAXED},{_UNTAXED}",
)
TOTAL = Labels(
    joined("total"),
    _TAXED,
    weak=joined("total_weak", "any_total"),
    never=f"{_NOT_THE_TOTAL},{_UNTAXED}",
)
AMOUNT_DUE = Labels(joined("amount_due"), weak=joined("amount_due_weak"), never=joined("earlier_balance"))

DISCOUNTS_AND_CHARGES = (
    Labels(joined("discount", "withheld"), sign=-1),
    Labels(joined("charge"), sign=1),
    Labels(joined("adjustment"), never=joined("discount", "withheld", "charge")),
)
ROUNDING = Labels(joined("rounding"))
PAID = Labels(joined("paid", "earlier_balance", "withheld"), never=joined("prepaid_never"))
CASH = Labels(joined("cash", "tendered"), never=joined("tendered_never", "change"))
CHANGE = Labels(joined("change"))
AFTERWARDS = Labels(joined("rounding", "afterwards"))
BEFORE_TAX = Labels(joined("before_tax", "subtotal"), _UNTAXED)
CARD = Labels(joined("card"))
BEFORE_ROUNDING = Labels(joined("any_total", "subtotal"), _TAXED, never=f"{joined('count')},{_UNTAXED}")
RECEIPT_TOTAL = Labels(
    joined("receipt_total"),
    weak=f"{joined('receipt_total_weak', 'any_total')},{_TAXED}",
    never=f"{joined('receipt_total_never', 'count', 'discount', 'cash', 'change')},{_UNTAXED}",
)
