"""Layouts are learned from readings, replayed with no model, and fall when they are wrong."""

import datetime as dt
import json
import re
from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import BaseModel, create_model

from pipeline import UsageError
from pipeline.extract import Hints, Layouts, correct, extract
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, case, codes, messages, printed


class Slip(BaseModel):
    code: str
    who: str
    day: dt.date
    paid: Decimal
    cancelled: dt.date | None = None


SLIP, INVOICE = load_schema(Slip), load_schema("invoice")


def slip(n, who="Alder Works", day="19/03/2026", extra=""):
    return from_text(
        f"Weighbridge ticket\nHaulier: {who}\nTicket: W-{100 + n}\nWeighed: {day}\nSite: North quarry\n"
        f"Tare: {n + 3}.25\nCharge: {n + 50}.10\nKeep this ticket\nDrive slowly{extra}"
    )


def truth(n, who="Alder Works", **changes):
    return {"code": f"W-{100 + n}", "who": who, "day": "19/03/2026", "paid": f"{n + 50}.10"} | changes


def taught(count=2, **changes):
    layouts = Layouts()
    for n in range(count):
        reading = extract(slip(n), SLIP, layouts, Stubborn(**truth(n, **{k: v(n) for k, v in changes.items()})))
        layouts.learn(slip(n), SLIP, reading)
    return layouts


def test_the_model_must_teach_a_rule_twice():
    assert extract(slip(7), SLIP, taught(1), None).notes["open"]
    reading = extract(slip(7), SLIP, taught(2), None)
    assert reading.fields == {
        "code": "W-107",
        "who": "Alder Works",
        "day": "2026-03-19",
        "paid": "57.10",
        "cancelled": None,
    }
    assert reading.evidence["paid"]["by"] == ["layout"]


def test_one_document_read_twice_counts_once():
    layouts = taught(1)
    layouts.learn(slip(0), SLIP, extract(slip(0), SLIP, layouts, Stubborn(**truth(0))))
    assert extract(slip(7), SLIP, layouts, None).notes["open"]


def test_doubtful_answers_spare_the_question_and_not_the_doubt():
    layouts = Layouts()
    for n in range(3):
        layouts.learn(slip(n), SLIP, extract(slip(n), SLIP, layouts, Stubborn(0.3, **truth(n))))
    reading = extract(slip(7), SLIP, layouts, model := Stubborn(**truth(7)))
    assert not model.requests and {("paid", "unconfirmed_layout"), ("who", "unconfirmed_layout")} <= set(codes(reading))


def test_a_name_is_not_carried_to_another_sender_with_the_same_layout():
    assert extract(slip(7, "Birch Haulage"), SLIP, taught(), None).fields["who"] == "Birch Haulage"


def test_a_senders_order_of_day_and_month_is_remembered():
    document = slip(7, day="03/04/2026")
    assert ("day", "ambiguous") in codes(extract(document, SLIP, None, Stubborn(**truth(7, day="03/04/2026"))))
    assert extract(document, SLIP, taught(), None).fields["day"] == "2026-04-03"


def test_a_field_whose_rule_fails_goes_to_the_model_alone():
    model = Stubborn(cancelled="20/03/2026")
    reading = extract(slip(7, extra="\nVoided: 20/03/2026"), SLIP, taught(), model)
    assert [list(format["properties"]) for _, format in model.requests] == [["cancelled"]]
    assert reading.fields["cancelled"] == "2026-03-20"


def test_another_layout_is_not_mistaken_for_it():
    assert extract(from_text(case("paid-in-full")), SLIP, taught(), None).layout is None


def test_layouts_are_plain_data_and_can_be_forgotten():
    layouts = taught()
    id = extract(slip(7), SLIP, layouts, None).layout
    again = Layouts([(id, json.loads(json.dumps(layouts.dump(id))))])
    assert extract(slip(7), SLIP, again, None) == extract(slip(7), SLIP, layouts, None)
    assert 'paid: after "charge" (taught by the model)' in again.describe(id)
    again.forget(id)
    assert extract(slip(7), SLIP, again, None).notes["open"]


def test_a_models_mistake_waits_for_one_verdict_however_often_it_is_repeated():
    layouts = taught(5, paid=lambda n: f"{n + 3}.25")
    waiting = extract(slip(6), SLIP, layouts, Stubborn(**truth(6, paid="9.25")))
    assert ("paid", "unconfirmed_layout") in codes(waiting)
    layouts.learn(slip(6), SLIP, correct(slip(6), SLIP, waiting, truth(6, cancelled=""), Hints())[0])
    sibling = extract(slip(7), SLIP, layouts, None)
    assert (sibling.fields["paid"], sibling.problems) == ("57.10", [])


def test_one_correction_fixes_the_siblings():
    layouts = taught(paid=lambda n: f"{n + 3}.25")
    wrong = extract(slip(5), SLIP, layouts, None)
    right, fixed = correct(slip(5), SLIP, wrong, {"paid": "55,10"}, Hints())
    assert (right.fields["paid"], fixed) == ("55.10", {"paid": "55.10"})
    assert layouts.learn(slip(5), SLIP, right).reread
    assert extract(slip(8), SLIP, layouts, None).fields["paid"] == "58.10"


def logo_only(n, site):
    return from_text(
        f"Tax invoice\nBill to: Birch Cafe Ltd\nInvoice no: {n}00\nInvoice date: 19 March 2026\n"
        f"Terms: thirty days\nTotal  {n}.00\nQuestions: www.{site}.example"
    )


def test_a_name_that_is_not_printed_is_learned_for_its_sender_only():
    layouts, first = Layouts(), logo_only(1, "alder")
    reading, _ = correct(first, INVOICE, extract(first, INVOICE, layouts, None), {"seller_name": "Oak Ltd"}, Hints())
    layouts.learn(first, INVOICE, reading)
    assert extract(logo_only(2, "alder"), INVOICE, layouts, None).fields["seller_name"] == "Oak Ltd"
    assert extract(logo_only(3, "elm"), INVOICE, layouts, None).fields["seller_name"] is None


def test_a_persons_value_outlasts_every_witness():
    document = from_text(case("paid-in-full"))
    reading = extract(document, INVOICE, None, None, Hints(fixed={"invoice_number": "X-1", "due_date": None}))
    assert (reading.fields["invoice_number"], reading.evidence["invoice_number"]["by"]) == ("X-1", ["person"])


def test_rows_are_edited_added_and_removed_and_the_sums_follow():
    document = from_text(case("paid-in-full"))
    reading = extract(document, INVOICE, None, None)
    short, fixed = correct(document, INVOICE, reading, {"lines.1": ""}, Hints())
    assert "lines.amount comes to 66.00" in messages(short)
    typed = {"lines.1.description": "Backup", "lines.1.amount": "9"}
    whole, _ = correct(document, INVOICE, short, typed, replace(Hints(), fixed=fixed))
    assert (whole.problems, [line["amount"] for line in whole.fields["lines"]]) == ([], ["66.00", "9"])


@pytest.mark.parametrize("typed", [{"total": "lots"}, {"total": ""}, {"colour": "red"}, {"lines.7.amount": "1"}])
def test_an_invalid_correction_is_refused(typed):
    document = from_text(case("paid-in-full"))
    with pytest.raises(UsageError, match=next(iter(typed))):
        correct(document, INVOICE, extract(document, INVOICE, None, None), typed, Hints())


def test_a_lesson_that_another_senders_page_contradicts_means_review():
    def bill(n, site):
        return from_text(logo_only(n, site).text.replace("Terms: thirty days", "Due date: 18 April 2026"))

    layouts, first = Layouts(), bill(1, "alder")
    reading, _ = correct(first, INVOICE, extract(first, INVOICE, layouts, None), {"issue_date": "2026-04-18"}, Hints())
    layouts.learn(first, INVOICE, reading)
    assert extract(bill(2, "alder"), INVOICE, layouts, None).fields["issue_date"] == "2026-04-18"
    assert ("issue_date", "witnesses_disagree") in codes(extract(bill(3, "elm"), INVOICE, layouts, None))


def test_a_corrected_currency_teaches_what_a_sign_means_and_leaves_codes_alone():
    def bill(n, currency):
        return from_text("Alder Ltd\n" + logo_only(n, "alder").text.replace(f"{n}.00", f"{n}.00 {currency}"))

    layouts, first = Layouts(), bill(1, "$")
    reading, _ = correct(first, INVOICE, extract(first, INVOICE, layouts, None), {"currency": "CAD"}, Hints())
    assert layouts.learn(first, INVOICE, reading).reread
    readings = [extract(bill(2, currency), INVOICE, layouts, None) for currency in ("$", "EUR", "USD")]
    assert [(r.fields["currency"], r.problems) for r in readings] == [("CAD", []), ("EUR", []), ("USD", [])]


@pytest.mark.parametrize(("printed", "expected"), [("", "PO-2"), ("\nOrder no: PO-1", None)])
def test_only_clearing_a_printed_value_clears_it_for_the_siblings(printed, expected):
    layouts, first = Layouts(), from_text(logo_only(1, "alder").text + printed)
    reading, _ = correct(first, INVOICE, extract(first, INVOICE, layouts, None), {"order_number": ""}, Hints())
    layouts.learn(first, INVOICE, reading)
    sibling = from_text(logo_only(2, "alder").text + "\nOrder no: PO-2")
    assert extract(sibling, INVOICE, layouts, None).fields["order_number"] == expected


def test_an_ambiguous_typed_number_is_refused_with_spellings_that_work():
    document = from_text(case("decimal-comma-de"))
    reading = extract(document, INVOICE, None, None)
    with pytest.raises(UsageError, match=r"1\.2510 or 1251"):
        correct(document, INVOICE, reading, {"total": "1.251"}, Hints())
    assert correct(document, INVOICE, reading, {"total": "1.2510"}, Hints())[0].fields["total"] == "1.2510"


def test_once_the_model_has_borne_out_the_pages_guess_at_a_name_it_is_trusted():
    def bill(n, name):
        return from_text("Tel: 01904 555\n" * n + f"{name}\n" + "Fax: 01904 556\n" * n + logo_only(n, "site").text)

    layouts = Layouts()
    for n, name in enumerate(["Alder Joinery", "Elm Bakery"], 1):
        layouts.learn(bill(n, name), INVOICE, extract(bill(n, name), INVOICE, layouts, Stubborn(seller_name=name)))
    assert "seller_name" in dict(codes(extract(bill(3, "Oak Dairy"), INVOICE, None, None)))
    reading = extract(bill(3, "Oak Dairy"), INVOICE, layouts, None)
    assert (reading.fields["seller_name"], reading.problems) == ("Oak Dairy", [])


def test_a_rule_that_two_documents_taught_by_coincidence_yields_to_a_better_caption():
    layouts = taught()
    document = slip(7, extra="\nPaid: 99.00")
    reading = extract(document, SLIP, layouts, Stubborn(paid="99.00"))
    assert (reading.fields["paid"], reading.model_calls) == ("99.00", 1)


def test_a_layout_is_recognised_though_its_captions_shift_a_little():
    def form(left):
        return printed(*((5 + 2 * i, (left, text)) for i, text in enumerate(slip(1).text.splitlines())))

    layouts, reading = Layouts(), extract(form(54), SLIP, None, None)
    layouts.learn(form(54), SLIP, reading)
    assert layouts.match(form(54.4)).id == reading.layout
    assert layouts.match(form(10)) is None


class Stay(BaseModel):
    first: dt.date
    last: dt.date


def taught_stays(*texts):
    layouts, schema = Layouts(), load_schema(Stay)
    for text in texts:
        document, (first, last) = from_text(slip(1, day="").text + text), re.findall(r"[\d/]{10}", text)
        layouts.learn(document, schema, extract(document, schema, layouts, Stubborn(first=first, last=last)))
    return lambda text: list(extract(from_text(slip(1, day="").text + text), schema, layouts, None).fields.values())


def test_a_period_of_one_day_teaches_both_its_ends():
    read = taught_stays("\nFirst and last: 19/03/2026 - 19/03/2026", "\nFirst and last: 20/03/2026 - 22/03/2026")
    assert read("\nFirst and last: 23/03/2026 - 27/03/2026") == ["2026-03-23", "2026-03-27"]


def test_dates_are_known_by_their_order_where_their_captions_are_garbled():
    read = taught_stays("\nFrm  19/03/2026  t0  21/03/2026", "\n\nxx\nFom 20/03/2026\n\nuntl 22/03/2026")
    assert read("\na\nb\nc\nd\ne\nf\nErom 23/03/2026  un 27/03/2026") == ["2026-03-23", "2026-03-27"]


class Order(BaseModel):
    raised: dt.date
    settle_by: dt.date | None = None
    your_ref: str | None = None
    discount: Decimal | None = None


ORDER = load_schema(Order)


def order(n, without=(), extra=()):
    """A PDF, and its values."""
    values = {
        "raised": f"{13 + n}/03/2026",
        "settle_by": f"{13 + n}/04/2026",
        "your_ref": f"P{n}7",
        "discount": f"{n + 1}.50",
    }
    values = {name: value for name, value in values.items() if name not in without}
    rows = [("Number", f"A{n}1"), *((name.replace("_", " "), value) for name, value in values.items()), *extra]
    lines = [((8, "Alder Works"),), ((8, "Timber yard"),), ((8, "Order form"),), *(((50, a), (80, b)) for a, b in rows)]
    lines += [((50, "Tax"), (80, f"{n + 20}.10")), ((8, "Goods stay ours"),), ((8, "Thank you"),)]
    return printed(*((5 + 2 * i, *cells) for i, cells in enumerate(lines))), values


def taught_orders(*orders):
    layouts = Layouts()
    for document, values in orders:
        layouts.learn(document, ORDER, extract(document, ORDER, layouts, Stubborn(**values)))
    return layouts


@pytest.mark.parametrize("left_out", ["settle_by", "your_ref", "discount"])
def test_a_field_that_is_left_out_does_not_take_its_neighbour(left_out):
    document, values = order(5, [left_out], [("Prices change", "28/12/2026")] * (left_out == "settle_by"))
    reading = extract(document, ORDER, taught_orders(order(1), order(2)), Stubborn(**values))
    assert reading.fields[left_out] is None
    assert reading.layout and reading.fields["raised"] == "2026-03-18"


def test_a_code_that_was_never_printed_is_read_once_it_is():
    layouts, (document, values) = taught_orders(*(order(n, ["your_ref"]) for n in (1, 2))), order(5)
    assert extract(order(4, ["your_ref"])[0], ORDER, layouts, None).problems == []
    assert extract(document, ORDER, layouts, Stubborn(**values)).fields["your_ref"] == "P57"


def test_clearing_a_false_value_leaves_the_siblings_true_ones():
    layouts, (document, values) = taught_orders(order(1), order(2)), order(5, ["discount"])
    wrong = extract(document, ORDER, layouts, Stubborn(**values, discount="25.10"))
    layouts.learn(document, ORDER, correct(document, ORDER, wrong, {"discount": ""}, Hints())[0])
    assert [
        extract(order(6, without)[0], ORDER, layouts, None).fields["discount"] for without in ([], ["discount"])
    ] == ["7.50", None]


def test_an_old_lesson_read_again_does_not_undo_a_later_one():
    layouts = taught()
    old, _ = correct(slip(4), SLIP, extract(slip(4), SLIP, layouts, None), {"who": "Alder Works"}, Hints())
    layouts.learn(slip(4), SLIP, old)
    layouts.learn(
        slip(5), SLIP, correct(slip(5), SLIP, extract(slip(5), SLIP, layouts, None), {"who": "Alder"}, Hints())[0]
    )
    layouts.learn(slip(4), SLIP, old)
    assert extract(slip(8), SLIP, layouts, None).fields["who"] == "Alder"


def test_two_corrections_outweigh_a_slip_in_a_third():
    layouts = taught()
    for n, paid in ((4, "7.25"), (5, "55.10"), (6, "56.10")):
        reading, _ = correct(slip(n), SLIP, extract(slip(n), SLIP, layouts, None), {"paid": paid}, Hints())
        layouts.learn(slip(n), SLIP, reading)
    assert extract(slip(8), SLIP, layouts, None).fields["paid"] == "58.10"


def test_a_caption_above_is_not_shut_out_by_a_slip_that_taught_one_beside():
    def booking(n, week):
        lines = ["Alder TV", "Contract", "Air time", "Start", f"{n}/03/2026", *["Terms apply", "Signed"] * 2]
        return printed(*((5 + 2 * i, (8, text)) for i, text in enumerate([*lines, f"Week: {week}/03/2026"])))

    layouts, schema = Layouts(), load_schema(create_model("Booking", start=(dt.date, ...)))
    for n in (14, 15):
        layouts.learn(booking(n, 13), schema, extract(booking(n, 13), schema, layouts, Stubborn(start=f"{n}/03/2026")))
    for n, week, typed in ((16, 13, 13), (17, 13, 17), (20, 20, 20)):
        document = booking(n, week)
        reading = extract(document, schema, layouts, None)
        layouts.learn(document, schema, correct(document, schema, reading, {"start": f"2026-03-{typed}"}, Hints())[0])
    assert extract(booking(22, 20), schema, layouts, None).fields["start"] == "2026-03-22"


def test_what_its_first_two_documents_share_by_chance_does_not_split_a_layout():
    def ticket(n, site):
        return from_text(f"{slip(n).text}\n" + "\n".join(f"{site} {word}" for word in ["ab", "cd", "ef", "gh", "ij"]))

    layouts = Layouts()
    for n in range(2):
        layouts.learn(ticket(n, "north"), SLIP, extract(ticket(n, "north"), SLIP, layouts, None))
    assert layouts.match(ticket(2, "south"))
