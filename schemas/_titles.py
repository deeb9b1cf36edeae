"""What invoices and receipts call themselves, and what their look-alikes do. The words are in pipeline/words/."""

from pipeline import Labels, Shape, Titles
from pipeline.words import joined

INVOICE_TITLES = joined("invoice_title")
CREDIT_TITLES = joined("credit_note_title")
RECEIPT_TITLES = joined("receipt_title")
OTHER_TITLES = joined("other_title")

_TIME_AFTER_A_DATE = Shape(r"\d[./-]\d\d.{1,12}\d:[0-5]\d")

INVOICE_SIGNS = [Titles(INVOICE_TITLES, CREDIT_TITLES, never=OTHER_TITLES), Labels(joined("on_invoices"))]
RECEIPT_SIGNS = [Titles(RECEIPT_TITLES, never=OTHER_TITLES), Labels(joined("on_receipts")), _TIME_AFTER_A_DATE]
