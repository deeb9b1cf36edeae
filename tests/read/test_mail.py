from email.message import EmailMessage

import pytest

from pipeline.read import read
from pipeline.settings import Settings

RECEIPT = "Harbour Bakery\nTotal 27.90"
FORWARDED = [
    "From: Bakery <till@bakery.example>\nDate: Tue, Sep 15, 2026 at 2:14 PM\nSubject: Receipt",
    "Von: Bakery <till@bakery.example>\nGesendet: Dienstag, 15. September 2026 14:14\nAn: Ann\nBetreff: Beleg",
]


def mail(body, sender="Ann <ann@shop.example>", date="Mon, 28 Sep 2026 08:05:00 -0400"):
    made = EmailMessage()
    made["From"], made["Subject"], made["Date"] = sender, "Beleg für Mai", date
    made.set_content(body)
    return made


def parts(made):
    return read(made.as_bytes(), "m.eml", Settings())


def test_each_part_knows_the_nearest_mail_that_it_came_in():
    inner, outer = mail("Attached", "till@bakery.example", "Tue, 15 Sep 2026 14:14:00 +0200"), mail("See this")
    inner.add_attachment(RECEIPT, filename="a.txt")
    outer.add_attachment(inner)
    ann = {"sender": "Ann <ann@shop.example>", "subject": "Beleg für Mai", "date": "2026-09-28T08:05:00-04:00"}
    till = ann | {"sender": "till@bakery.example", "date": "2026-09-15T14:14:00+02:00"}
    assert [part.mail for part in parts(outer)] == [ann, till, till]


def test_a_date_that_is_none_is_left_empty():
    (part,) = read(b"From: ann@shop.example\nDate: soon\n\nHello", "m.eml", Settings())
    assert part.mail == {"sender": "ann@shop.example", "subject": None, "date": None}


@pytest.mark.parametrize("headers", FORWARDED)
@pytest.mark.parametrize("quote", ["", "> "])
def test_a_forwarded_receipt_keeps_its_own_sender_and_date(headers, quote):
    forwarded = "\n".join(quote + line for line in f"{headers}\n\n{RECEIPT}".splitlines())
    (part,) = parts(mail(f"For my trip on 14.09.2026.\n\n{forwarded}"))
    assert part.document.text == f"{headers}\n{RECEIPT}\nFor my trip on 14.09.2026."


@pytest.mark.parametrize(
    "body",
    [
        f"{RECEIPT}\n\n{FORWARDED[0]}\n\nPlease send it again.",
        "Harbour Bakery\nCustomer: ann@shop.example\nPaid: 15 Sep 2026 14:14\nTotal: 27.90\n\nThank you",
    ],
    ids=["reply", "captions"],
)
def test_a_bill_that_only_looks_like_a_forwarded_mail_keeps_the_mails_headers(body):
    assert parts(mail(body))[0].document.lines[0].text == "From: Ann <ann@shop.example>"


def test_a_mail_that_hides_its_zone_was_sent_in_utc():
    [part] = read(b"From: ann@shop.example\nDate: Mon, 4 Mar 2024 10:00:00 -0000\n\nHello", "a.eml", Settings())
    assert part.mail["date"] == "2024-03-04T10:00:00+00:00"


OLD, NEW = "DE89 3704 0044 0532 0130 00", "DE02 1203 0000 0000 2020 51"


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        (f"Olemme vaihtaneet pankkia ja uusi tilimme on\n{NEW}", [NEW]),
        ("Bitte nicht bezahlen, wir senden eine neue.", ["Bitte nicht bezahlen, wir senden eine neue."]),
        ("The attached invoice has been cancelled.", ["The attached invoice has been cancelled."]),
        (f"Please send the money to {OLD} as usual.", []),
        (f"Ann Weber\nWeber Bau GmbH\nIBAN: {NEW}", []),
        ("Orders that are cancelled late are charged in full.", []),
    ],
)
def test_what_a_mail_says_against_its_attachment_is_laid_over_it(body, notes):
    made = mail(body)
    made.add_attachment(f"{RECEIPT}\nIBAN: {OLD}", filename="a.txt")
    laid = [cell.text for line in parts(made)[1].document.lines for cell in line.cells if cell.overlay]
    assert laid == [f"Mail: {note}" for note in notes]
