"""The record must explain the page. What is left over goes to the model once, and else to a person."""

import datetime as dt
import json
from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import BaseModel

from pipeline.document import Box, Cell
from pipeline.extract import Hints, Layouts, correct, extract
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.invoices import IBAN, OTHER_IBAN, ROWS, SUMS, invoice
from tests.support.reading import Stubborn, codes, read

INVOICE = load_schema("invoice")
STAMP, TITLE = ("document_type", "unexplained_stamp"), ("document_type", "unexplained_title")
REMARK = ("document_type", "unexplained_remark")


def stamped(words, text=None):
    document = from_text(text or invoice())
    page = document.pages[0]
    stamp = Cell(words, Box(0.3, 0.9, 0.7, 0.99), overlay=True)
    return replace(document, pages=[replace(page, lines=[*page.lines, [stamp]])])


def unexplained(reading):
    return [(field, code) for field, code in codes(reading) if code.startswith("unexplained")]


class Office:
    """Reads documents in turn, and keeps what they teach as a store would."""

    def __init__(self, schema=INVOICE):
        self.schema, self.layouts = schema, Layouts()

    def read(self, document, model=None, typed=None):
        document = from_text(document) if isinstance(document, str) else document
        reading = extract(document, self.schema, self.layouts, model)
        if typed is not None:
            doubted = {field: str(reading.fields[field] or "") for field, _ in codes(reading) if field}
            reading, _ = correct(document, self.schema, reading, doubted | typed, Hints())
        if lesson := self.layouts.learn(document, self.schema, reading):
            self.layouts = Layouts([(lesson.layout, json.loads(json.dumps(self.layouts.dump(lesson.layout))))])
        return reading


def test_an_ordinary_invoice_leaves_nothing():
    note = "Cancelled orders are refunded by credit note. Supplied as in our quote Q-2291."
    assert codes(read(invoice(note=note))) == []


@pytest.mark.parametrize(("words", "doubts"), [("MITÄTÖITY", [STAMP]), ("PAID 14 April 2026", []), ("KOPIE", [])])
def test_a_stamp_is_a_doubt_unless_it_is_known_to_be_harmless(words, doubts):
    assert unexplained(extract(stamped(words), INVOICE, None, None)) == doubts


@pytest.mark.parametrize(
    ("answer", "confidence", "doubts", "requests"),
    [("paid", 0.99, [], 1), ("paid", 0.4, [STAMP], 2), ("cancelled", 0.99, [STAMP], 1), ("cancelled", 0.4, [STAMP], 1)],
)
def test_only_a_sure_and_harmless_answer_lifts_the_doubt(answer, confidence, doubts, requests):
    model = Stubborn(confidence, category=answer)
    first = extract(stamped("MAKSETTU"), INVOICE, None, model)
    again = extract(stamped("MAKSETTU"), INVOICE, None, model, Hints(previous=first))
    assert (codes(first), codes(again), len(model.requests)) == (doubts, doubts, requests)


def test_a_model_that_wavers_only_between_harmless_answers_lifts_the_doubt():
    class Wavering(Stubborn):
        def generate(self, system, prompt, format, **options):
            self.confidence = 0.5 if "greeting" in format["properties"]["category"]["enum"] else 0.9
            return super().generate(system, prompt, format, **options)

    model = Wavering(category="general information")
    assert codes(extract(stamped("HYVÄÄ JOULUA"), INVOICE, None, model)) == []
    assert "cancelled" in model.requests[-1][1]["properties"]["category"]["enum"]


def test_no_model_can_talk_away_a_plain_word():
    model = Stubborn(category="paid")
    assert (codes(extract(stamped("VOID"), INVOICE, None, model)), model.requests) == ([STAMP], [])


@pytest.mark.parametrize("title", ["PRELIMINARY INVOICE", "INVOICE\nSPECIMEN", "STATEMENT", "Proberechnung"])
def test_a_strange_title_is_a_doubt(title):
    assert TITLE in codes(read(invoice(title=title)))


@pytest.mark.parametrize(
    "note", ["This is not a VAT invoice.", "Dies ist keine Rechnung.", "This invoice has been cancelled."]
)
def test_a_remark_that_denies_the_title_is_a_doubt(note):
    assert codes(read(invoice(note=note))) == [REMARK]


def test_a_new_remark_is_a_doubt_where_the_sender_never_has_any():
    office, note = Office(), "Tätä laskua ei tarvitse enää maksaa."
    assert [codes(office.read(invoice(number))) for number in range(4)] == [[]] * 4
    assert codes(office.read(invoice(5, note=note))) == [REMARK]
    assert codes(office.read(invoice(6, note=note))) == [REMARK]  # A record that waits has taught nothing.


def test_a_new_remark_is_none_where_the_sender_always_has_one():
    office = Office()
    notes = [
        f"We hope that you like the new {thing} from our range." for thing in ("desk", "lamp", "chair", "shelf", "rug")
    ]
    assert [codes(office.read(invoice(number, note=note))) for number, note in enumerate(notes)] == [[]] * 5


def test_a_persons_answer_explains_it_for_that_sender_alone():
    office = Office()
    assert office.read(stamped("GEPRÜFT"), typed={}).problems == []
    assert codes(office.read(stamped("GEPRÜFT", invoice(2)))) == []
    assert STAMP in codes(office.read(stamped("GEPRÜFT", invoice(3).replace("Larkmoor", "Birchfield"))))


def test_a_title_keeps_the_meaning_that_a_person_gave_it():
    office = Office()
    office.read(invoice(title="REFUND ADVICE"), typed={"document_type": "credit_note"})
    second = office.read(invoice(2, title="REFUND ADVICE"))
    assert (second.fields["document_type"], unexplained(second)) == ("credit_note", [])
    assert office.read(invoice(3)).fields["document_type"] == "invoice"


def test_an_account_apart_from_the_others_is_a_doubt():
    note = f"We have moved to another bank, so the account below is closed.\nNew IBAN: {OTHER_IBAN}"
    assert unexplained(read(invoice(note=note))) == [("iban", "unexplained_account")]
    assert unexplained(read(invoice(iban=f"{IBAN}\nIBAN: {OTHER_IBAN}"))) == []


def test_another_amount_under_the_totals_caption_is_a_doubt():
    text = invoice(note="Invoice total                                   £217.35")
    assert unexplained(read(text)) == [("total", "unexplained_value")]
    assert unexplained(read(invoice(sums=SUMS, note="Invoice total       £240.00"))) == []


def test_another_date_is_a_doubt_where_the_caption_has_a_strange_word():
    text = (
        invoice(note="Invoice Date Deu: 14 May 2026")
        .replace("Invoice date:", "Date:")
        .replace("Due date: 12 April 2026", "")
    )
    assert unexplained(read(text)) == [("issue_date", "unexplained_value")]
    assert unexplained(read(text, model=Stubborn(issue_date="14 May 2026"))) == [("issue_date", "unexplained_value")]


@pytest.mark.parametrize(
    ("page", "doubts"), [("Taxi      14.50\nHotel      91.25", 1), ("Goods remain ours until paid.", 0)]
)
def test_a_page_of_amounts_that_gave_nothing_is_a_doubt(page, doubts):
    first, second = from_text(invoice()), from_text(f"Kuitti\n{page}").pages[0]
    document = replace(first, pages=[*first.pages, replace(second, number=2)])
    assert unexplained(extract(document, INVOICE, None, None)) == [("total", "unexplained_page")] * doubts


def test_a_name_after_the_address_rivals_the_one_above_it():
    text = "SEE YOU SOON\n27 Cooper Street, York YO1 9ZT\nPENNYWHISTLE PANTRY\nRECEIPT\n19/03/2026 09:12\nTOTAL   £5.00"
    assert unexplained(read(text, "receipt")) == [("merchant", "unexplained_value")]


def test_a_self_billed_invoice_is_not_paid_to_its_letterhead():
    assert ("seller_name", "unexplained_self_billing") in codes(read(invoice(note="Self-billing")))


def test_a_gutschrift_to_a_supplier_may_be_no_credit_note():
    text = "Gutschrift\nGutschrift Nr: G-7\nDatum: 19.03.2026\nLieferant: Erle Forst GmbH\nGesamtbetrag    1.666,00 €\n"
    assert unexplained(read(text)) == [("document_type", "unexplained_self_billing")]
    assert unexplained(read(text + "Zur Rechnung 4711")) == []


class Permit(BaseModel):
    issued: dt.date
    fee: Decimal


def test_a_plain_schema_doubts_a_stamp_and_a_second_value_under_one_caption():
    office = Office(load_schema(Permit))
    head = "Harbour office\nMooring permit\nBerth north\nHolder on file\nIssued: {} March 2026\nFee: 12.50\n"
    for day in (1, 2, 3):
        office.read(head.format(day), typed={"issued": f"2026-03-0{day}", "fee": "12.50"})
    assert unexplained(office.read(stamped("WITHDRAWN", head.format(4)))) == [("issued", "unexplained_stamp")]
    assert unexplained(office.read(head.format(5) + "Fee: 19.75")) == [("fee", "unexplained_value")]


def test_an_unused_later_date_is_asked_about_as_the_due_date():
    text = invoice().replace("Due date:", "Settle by:")
    assert read(text, model=Stubborn(due_date="12 April 2026")).fields["due_date"] == "2026-04-12"
    assert read(text.replace("Settle by:", "Delivery date:")).problems == []


@pytest.mark.parametrize(
    ("mark", "doubts"), [("*** PAIEMENT REFUSÉ ***", [STAMP]), ("*** THANK YOU ***", []), ("** See you soon **", [])]
)
def test_a_brief_mark_below_the_total_is_a_doubt(mark, doubts):
    assert unexplained(read(invoice(note=mark))) == doubts


@pytest.mark.parametrize(
    ("mark", "total", "doubts"), [("PALAUTUS", "-5.00", 0), ("PALAUTUS", "5.00", 1), ("VOID", "-5.00", 1)]
)
def test_a_negative_total_explains_the_mark_above_it(mark, total, doubts):
    text = f"Pennywhistle Pantry Ltd\n27 Cooper Street, York YO1 9ZT\n*** {mark} ***\n19/03/2026\nTOTAL   {total}"
    assert codes(read(text, "receipt")).count(("merchant", "unexplained_stamp")) == doubts


@pytest.mark.parametrize(
    ("title", "note", "doubts"),
    [
        ("INVOICE", "This invoice replaces LK-5077.", 1),
        ("INVOICE", "Annule et remplace la facture LK-5077", 1),
        ("INVOICE", "This replaces the first print of invoice LK-5101.", 0),
        ("INVOICE", "Lamp DL-200 replaces DL-100.", 0),
        ("CREDIT NOTE", "Cancels invoice LK-5077", 0),
    ],
)
def test_an_invoice_that_replaces_another_waits(title, note, doubts):
    found = codes(read(invoice(title=title, note=note)))
    assert found.count(("invoice_number", "unexplained_replacement")) == doubts


def test_accepting_one_replacement_does_not_explain_the_next():
    office = Office()
    assert codes(office.read(invoice(1, note="Replaces invoice LK-5077"), typed={})) == []
    second = office.read(invoice(2, note="Replaces invoice LK-5078"))
    assert codes(second) == [("invoice_number", "unexplained_replacement")]


@pytest.mark.parametrize(
    ("paid", "left", "follows"), [("100.00", "140.00", True), ("240.00", "0.00", True), ("100.00", "155.00", False)]
)
@pytest.mark.parametrize("form", ["Ennakko      £{}\nJäännös      £{}", "Ennakko      Jäännös\n£{}      £{}"])
def test_a_balance_under_unknown_captions_is_not_dropped(form, paid, left, follows):
    doubts = unexplained(read(invoice(sums=f"{SUMS}\n{form.format(paid, left)}")))
    assert doubts == [("amount_due", "unexplained_value")] * follows


def test_no_model_can_make_an_invoice_of_a_title_with_a_credit_notes_word():
    assert unexplained(read(invoice(title="CREDIT ADVICE"), model=Stubborn(category="invoice"))) == [TITLE]


def test_the_model_sees_all_of_a_title_but_the_word_invoice():
    model = Stubborn(category="reminder")
    assert unexplained(read(invoice(title="INVOICE PAYMENT OVERDUE"), model=model)) == [TITLE]
    assert "<document>\npayment overdue\n</document>" in model.requests[-1][0]


def till(sums):
    head = "Fernhill Canteen Ltd\n4 Mill Lane, Leeds LS1 5AB\nDate: 13/03/2026\nSoup  20.00\nPie  30.00\n"
    return codes(extract(from_text(head + sums), load_schema("receipt"), None, None))


@pytest.mark.parametrize(("total", "doubted"), [("58.30", False), ("59.30", True)])
def test_a_total_is_explained_by_the_steps_that_lead_to_it(total, doubted):
    found = till(f"Total  50.00\nCover  5.00\nCity levy  3.32\nRounding  -0.02\nTotal  {total}")
    assert bool({("total", "unexplained_value"), ("total", "unproved_amount")} & set(found)) == doubted


@pytest.mark.parametrize(("tax", "doubted"), [("8.33", False), ("9.33", True)])
def test_the_tax_within_a_total_is_no_rival_to_it(tax, doubted):
    assert (("total", "unexplained_value") in till(f"Total  50.00\nIncl. VAT 20%  {tax}")) == doubted


def test_a_note_between_the_rows_is_no_rival_to_the_total():
    lamp, labour = ROWS.splitlines()
    rows = f"{lamp}\n{'Incl. VAT on the recycling levy':<51}4.24\n{labour}"
    assert unexplained(read(invoice(rows=rows, sums=SUMS.replace("Invoice total", "Total        ")))) == []


@pytest.mark.parametrize(
    ("note", "doubts"), [("United Kingdom", []), ("Quillfern Studio Ltd", []), ("Mitätön", [REMARK])]
)
def test_a_country_or_a_party_is_no_new_remark(note, doubts):
    office = Office()
    for number in range(1, 5):
        office.read(invoice(number))
    assert unexplained(office.read(invoice(5, note=note))) == doubts


def headed(title, model=None):
    text = f"Fernhill Canteen Ltd\n4 Mill Lane\n{title}\nDate: 13 March 2026\nSoup  20.00\nPie  30.00\nTotal  50.00"
    return unexplained(extract(from_text(text), load_schema("receipt"), None, model))


def test_the_model_sees_all_of_a_title_that_gives_no_type():
    model = Stubborn(category="general information")
    assert (headed("CASH SALE DESK"), headed("CASH SALE DESK", model)) == ([("merchant", "unexplained_title")], [])
    assert "<document>\nCASH SALE DESK\n</document>" in model.requests[-1][0]


def test_a_title_in_two_scripts_is_not_strange():
    assert headed("ใบเสร็จรับเงิน / RECEIPT") == []


@pytest.mark.parametrize(
    ("above", "below", "doubts"),
    [("PALAUTUS", "", 1), ("", "NOT AUTHORISED", 1), ("UNITED KINGDOM", "THANK YOU", 0), ("", "SEE YOU SOON", 0)],
)
def test_a_word_or_two_in_capitals_may_be_the_outcome_of_a_sale(above, below, doubts):
    head = f"Fernhill Canteen Ltd\n4 Mill Lane, Leeds LS1 5AB\n{above}\nDate: 13 March 2026\n"
    text = f"{head}Soup  20.00\nMAINS\nPie  30.00\nTotal  50.00\n{below}"
    assert unexplained(read(text, "receipt")) == [("merchant", "unexplained_stamp")] * doubts


def test_no_model_can_talk_away_an_account_that_was_laid_over_the_page():
    model = Stubborn(category="list of bank accounts")
    reading = extract(stamped(f"IBAN: {OTHER_IBAN}"), INVOICE, None, model)
    assert ("iban", "unexplained_account") in codes(reading)


def test_the_model_can_say_that_a_remark_makes_the_document_one_for_information():
    office, model = Office(), Stubborn(category="for information only")
    for number in range(4):
        office.read(invoice(number))
    assert codes(office.read(invoice(5, note="Dit document is uitsluitend ter informatie."), model)) == [REMARK]
    assert "for information only" in model.requests[-1][1]["properties"]["category"]["enum"]


def test_the_model_can_say_that_a_tills_mark_means_a_return():
    model = Stubborn(category="return of goods")
    assert headed("*** RETOURE ***", model) == [("merchant", "unexplained_stamp")]
    assert "return of goods" in model.requests[-1][1]["properties"]["category"]["enum"]
