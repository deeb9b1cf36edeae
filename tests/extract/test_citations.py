"""A credit note names the invoice that it cites. That is neither its title nor its number."""

import pytest

from tests.support.invoices import invoice
from tests.support.reading import Stubborn, codes, read

TITLE, CITATION = ("document_type", "unexplained_title"), ("invoice_number", "unexplained_citation")


def note(title, *facts):
    return invoice(title=title).replace("Invoice ", "").replace("number: LK-5101", "\n".join(facts))


@pytest.mark.parametrize("cited", ["Original invoice", "Re invoice", "Relates to invoice no"])
def test_an_unknown_title_is_a_doubt_although_a_caption_says_invoice(cited):
    text = note("Reimbursement", "Number: LK-7", f"{cited}: LK-3")
    assert TITLE in codes(read(text, model=Stubborn(category="credit note")))


def test_a_label_stands_in_for_the_title_where_nothing_is_cited():
    text = note("Fee Note", "Invoice number: LK-7", "Please quote invoice: LK-7")
    assert TITLE not in codes(read(text, model=Stubborn(category="credit note")))


@pytest.mark.parametrize(
    ("title", "caption", "waits"),
    [
        ("CREDIT NOTE", "Belongs with invoice", True),
        ("CREDIT NOTE", "Relates to invoice no", True),
        ("CREDIT NOTE", "Invoice no", False),
        ("INVOICE", "Your invoice no", False),
    ],
)
def test_a_credit_note_does_not_pass_with_the_number_that_it_cites(title, caption, waits):
    reading = read(note(title, f"{caption}: LK-3"))
    assert (CITATION in codes(reading)) == waits


@pytest.mark.parametrize(
    ("title", "facts", "waits"),
    [
        ("INVOICE", ["No: LK-7", "Deposit invoice number: LK-3"], True),
        ("RECHNUNG", ["Nr. LK-7", "Anzahlung Rechnungsnummer: LK-3"], True),
        ("INVOICE", ["Job No: LK-7", "Sales invoice number: LK-3"], False),
        ("RECHNUNG", ["Mietrechnung Nr. LK-3", "Verkäufer", "Nummer: 5499"], False),
    ],
)
def test_an_invoice_with_a_bare_number_does_not_pass_with_one_that_it_cites(title, facts, waits):
    assert (CITATION in codes(read(note(title, *facts)))) == waits
