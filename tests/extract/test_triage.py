import json
import math
from dataclasses import replace
from datetime import date

import pytest
from pydantic import BaseModel

from pipeline.document import Document
from pipeline.errors import AnswerError
from pipeline.extract import classify, split
from pipeline.llm.model import Answer
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, messages, read

INVOICE, RECEIPT = load_schema("invoice"), load_schema("receipt")
ITEMS = "Oak shelf      2      80.00\nFitting      1      20.00\nTotal      100.00\n"
TILL = (
    "Corner Shop\nTAX INVOICE\n14/03/2026 09:12\nCashier: 2\nMilk    1.20\nTotal    1.20\nCash    2.00\nChange    0.80"
)
TERMS = (
    "Terms of business\nEach invoice is payable within 30 days.\nWe keep title to the goods until they are paid for."
)
PROSE = "Wir bedanken uns herzlich für den freundlichen Empfang und freuen uns auf ein Wiedersehen.\n" * 8


class Lease(BaseModel):
    """A tenancy agreement."""

    tenant: str
    starts: date


class Complaint(BaseModel):
    """A customer's complaint."""

    product: str
    grievance: str


class Says:
    def __init__(self, kind, confidence=1.0):
        self.kind, self.confidence, self.prompts = kind, confidence, []

    def generate(self, system, prompt, format, *, max_tokens, images=()):
        self.prompts.append(prompt)
        if self.kind is None:
            raise AnswerError("No whole answer.")
        assert self.kind in format["properties"]["kind"]["enum"]
        text = json.dumps({"kind": self.kind})
        return Answer(text, [(text, math.log(self.confidence))], 50, 5)


def bill(number="A-100", sender="Alder Joinery Ltd\n4 Mill Lane, Leeds", title="INVOICE", foot=""):
    numbered = f"Invoice no: {number}\n" if number else ""
    return f"{sender}\n{title}\n{numbered}Date: 14 March 2026\n{ITEMS}{foot}"


def sorted_as(text, schemas=(INVOICE,), model=None):
    verdict = classify(from_text(text), schemas, model)
    return "open" if verdict.open else verdict.schema and verdict.schema.name


def pages_of(*pages, schemas=(INVOICE,)):
    return [[page.number for page in part.pages] for part in split(from_text("\f".join(pages)), schemas)]


@pytest.mark.parametrize(
    "text",
    [
        bill(),
        bill(number=None, title=""),
        TILL,
        "Facture F-2026-0042, total 149,90 EUR, du 3 mars 2026",
        "Kivi Oy\nTosite 88\n14.3.2026\nHylly      80,00\nAsennus      20,00\nYhteensä      100,00",
        "Bolt Kft.\nBizonylat 88\n2026.03.14.\nPolc      8 000 Ft\nÖsszesen      8 000 Ft",
        "Alder Ltd\nPurchase Order      7731\nINVOICE\n" + ITEMS,
        "Alder Ltd\nInvoice no: 5\nDelivery note 77\nDate: 14 March 2026\n" + ITEMS,
        bill(title="Invoice / Delivery note"),
    ],
)
def test_what_may_be_an_invoice_goes_on_whatever_a_model_would_say(text):
    model = Says("something else")
    assert sorted_as(text, model=model) == "invoice"
    assert not model.prompts


@pytest.mark.parametrize("schemas", [[INVOICE], [INVOICE, RECEIPT]])
@pytest.mark.parametrize(
    "title", ["QUOTATION", "Delivery Note", "Pro forma invoice", "Angebot Nr. 12", "Devis n° 4", "Quote no: 55"]
)
def test_a_look_alike_is_skipped_for_its_title(title, schemas):
    verdict = classify(from_text(bill(None, title=f"{title}\nBill to\nBirch Farm")), schemas, None)
    assert (verdict.schema, verdict.open) == (None, False)
    assert title in verdict.reason


@pytest.mark.parametrize(
    "top", ["Purchase order no: 7731", "Delivery note 77\nInvoice no: 5", "Quote no: 5\nInvoice no: 5"]
)
def test_a_cited_document_is_no_reason_to_skip(top):
    text = f"Alder Ltd\n{top}\nDate: 14 March 2026\n{ITEMS}"
    assert sorted_as(text, model=Says("something else", 0.5)) == "invoice"


def test_a_reminder_that_cites_an_invoice_is_skipped():
    assert sorted_as(bill(title="Payment reminder")) is None


@pytest.mark.parametrize(
    "text", [TERMS, PROSE, "", "Date: 14 March 2026\nDear Sir,\nWe have moved.\nTel: 0113 496 0000"]
)
def test_letters_and_empty_pages_are_skipped_without_a_model(text):
    assert sorted_as(text) is None


@pytest.mark.parametrize("schemas", [[INVOICE, RECEIPT], [RECEIPT, INVOICE]])
def test_a_till_receipt_titled_invoice_is_a_receipt(schemas):
    assert sorted_as(TILL, schemas) == "receipt"
    assert sorted_as(bill(foot="Due date: 1 April 2026"), schemas) == "invoice"


def test_mapped_xml_decides():
    xml = b"<Invoice><ID>7</ID><IssueDate>2026-03-14</IssueDate><LegalMonetaryTotal/></Invoice>"
    assert classify(Document([], [xml]), [RECEIPT, INVOICE], None).schema is INVOICE


def test_only_a_confident_model_skips_a_doubtful_document():
    text = "14 March 2026\nDear Sir,\nFrom next year the yearly fee for all our members will go up to £120.00 each."
    assert sorted_as(text) == "open"
    assert sorted_as(text, model=Says("something else", 0.4)) == "invoice"
    assert sorted_as(text, model=Says(None)) == "invoice"
    verdict = classify(from_text(text), [INVOICE], Says("something else"))
    assert (verdict.schema, verdict.model_calls, verdict.prompt_tokens, verdict.output_tokens) == (None, 1, 50, 5)


@pytest.mark.parametrize("text", ["Facture F-2026-0042, total 149,90 EUR.", PROSE + "The tenant pays monthly."])
def test_a_plain_schema_takes_short_or_related_text_without_a_model(text):
    assert sorted_as(text, [load_schema(Lease)]) == "lease"


def test_the_model_chooses_among_plain_schemas_from_the_top_of_the_text():
    model = Says("complaint")
    assert sorted_as(PROSE * 50, [load_schema(Lease), load_schema(Complaint)], model) == "complaint"
    assert len(model.prompts[0]) < 1000


def test_a_new_number_from_the_same_sender_begins_a_document():
    assert pages_of(bill("A-100"), bill("A-101"), bill("A-101"), bill("A-102")) == [[1], [2, 3], [4]]


def test_a_title_under_a_new_letterhead_begins_a_document():
    assert pages_of(bill(None), bill(None, "Birch Farm Supplies\nHigh Street, Thirsk, Yorkshire")) == [[1], [2]]


@pytest.mark.parametrize("foot", ["Page {} of 2", "Seite {} von 2", "Página {} de 2", "{}/2"])
def test_page_numbers_show_the_boundaries(foot):
    assert pages_of(*(bill(None, foot=foot.format(n)) for n in (1, 2, 1, 2))) == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "page",
    [
        "",
        TERMS + "\nPage 1 of 1",
        "Delivery note\nDate: 13 March 2026\nTotal      3\nPage 1 of 1",
        "Time sheet\nInvoice no: A-100\nDate: 13 March 2026\nTotal      7.50",
        "Carried over      100.00\nDeposit, invoice no. A-071      -40.00\nTotal      60.00\nDue date: 1 April 2026",
    ],
)
def test_blank_pages_attachments_and_continuations_stay_with_the_document_before(page):
    assert pages_of(bill("A-100"), page, bill("A-101")) == [[1, 2], [3]]


def test_a_credit_note_that_cites_the_invoice_before_it_begins_a_document():
    assert pages_of(bill(), bill(title="CREDIT NOTE\nCredit note no: C-7")) == [[1], [2]]


def test_a_print_run_numbered_right_through_is_split_at_each_new_number():
    numbers = ["A-100", "A-100", "A-101"]
    assert pages_of(*(bill(number, foot=f"Page {n} of 3") for n, number in enumerate(numbers, 1))) == [[1, 2], [3]]


def test_a_misread_character_does_not_cut_a_scan():
    pages = from_text(bill("A-100") + "\f" + bill("A-1O0")).pages
    assert len(split(Document([replace(page, origin="ocr") for page in pages]), [INVOICE])) == 1


def foreign(title="SASKAITA", number="S-4410", day="2026-03-14", price=80, foot=""):
    """In a language that the built-in words lack."""
    head = f"Azuolo Baldai\nKalvariju gatve, Vilnius\n{title}\nSerija    {number}\nIsrasyta    {day}\n"
    return f"{head}Lentyna      {price}.00\nDarbas      20.00\nIs viso      {price + 20}.00\n{foot}"


@pytest.mark.parametrize(
    ("second", "pages"),
    [
        (foreign(number="S-4411", price=65), [[1], [2]]),
        (foreign(number="S-4480", day="2026-04-14"), [[1], [2]]),
        (foreign(price=65), [[1, 2]]),
        (foreign(foot="Perkelta      100.00"), [[1, 2]]),
        ("Kede      15.00\nStalas      25.00\nIs viso      40.00", [[1, 2]]),
    ],
)
def test_the_same_form_filled_anew_begins_a_document_in_any_language(second, pages):
    assert pages_of(foreign(), second) == pages


@pytest.mark.parametrize("title", ["ORDER CONFIRMATION", "UZSAKYMAS"])
@pytest.mark.parametrize("items", [ITEMS, ITEMS.replace("80.00", "70.00").replace("100.00", "90.00")])
def test_an_order_in_front_of_its_invoice_is_a_document_of_its_own(title, items):
    assert pages_of(bill(None, title=title).replace(ITEMS, items), bill()) == [[1], [2]]


def test_a_look_alike_with_another_total_does_not_stay_with_the_invoice_before_it():
    quotation = bill(None, title="QUOTATION").replace("80.00", "70.00").replace("100.00", "90.00")
    assert pages_of(bill(), quotation) == [[1], [2]]


@pytest.mark.parametrize("schemas", [[RECEIPT], [INVOICE, RECEIPT]])
@pytest.mark.parametrize(
    ("second", "pages"),
    [
        (TILL.replace("09:12", "15:40"), [[1], [2]]),
        ("Birch Cafe\nHigh Street\n15/03/2026\nTea    2.10\nBun    1.50\nTotal    3.60", [[1], [2]]),
        ("Card payment\nTerminal 5521\n14/03/2026 09:13\nTotal    1.20", [[1, 2]]),
    ],
)
def test_receipts_are_split_but_a_card_slip_stays_with_its_own(second, pages, schemas):
    assert pages_of(TILL, second, schemas=schemas) == pages


def test_nothing_is_split_for_a_schema_that_names_no_document_or_with_embedded_xml():
    assert pages_of(bill("A-100"), bill("A-101"), schemas=[load_schema(Lease)]) == [[1, 2]]
    hybrid = Document(from_text(bill("A-100") + "\f" + bill("A-101")).pages, [b"<Invoice/>"])
    assert split(hybrid, [INVOICE]) == [hybrid]


@pytest.mark.parametrize(
    "second", [{"title": "CREDIT NOTE"}, {"sender": "Birch Farm Supplies\nHigh Street, Thirsk, Yorkshire"}]
)
def test_another_title_or_letterhead_begins_a_document_though_the_number_is_the_same(second):
    assert pages_of(bill(), bill(**second)) == [[1], [2]]


def test_two_documents_on_one_page_are_not_accepted_as_the_first():
    text = bill("A-100") + bill("A-101").replace("80.00", "70.00").replace("100.00", "90.00")
    reading = read(text, model=Stubborn(invoice_number="A-100", total="100.00"))
    assert "It prints A-100 and A-101" in messages(reading)
