import csv
from decimal import Decimal

from lxml import html

from pipeline.export import Summary, write_queue, write_report
from pipeline.export.overview import Accepted, Listing, Overview, ReportLine, Total
from pipeline.record import Reading, Record
from pipeline.settings import Settings


def queued(status, source="a.pdf", message="is not printed", field="total"):
    return Record("r1", source, [1], "invoice", status, Reading(problems=[{"field": field, "message": message}]))


def report(out, **parts):
    return html.fromstring(write_report(out, Overview(**parts)).read_bytes())


def test_the_queue_lists_what_did_not_become_a_row_with_reasons(tmp_path):
    records = [queued(status) for status in ("accepted", "duplicate", "retry", "review", "skipped")]
    path = write_queue(tmp_path, [*records, queued("failed", "=é.pdf", "is locked", None)], Settings(delimiter=";"))
    assert path.read_bytes().count(b"\xef\xbb\xbf") == 1
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert [row["status"] for row in rows] == ["retry", "review", "skipped", "failed"]
    assert rows[0]["problems"] == "total: is not printed"
    assert (rows[3]["source"], rows[3]["problems"]) == ("'=é.pdf", "is locked")


def line(text="a.pdf"):
    return ReportLine(text, text, "2026-03-01T02:00:00Z", text, Decimal("1.50"), text, [text])


def test_timings_come_last_and_a_stopped_run_first(tmp_path):
    earlier = Summary(started="2026-03-01T02:00:00", done={"accepted": 16})
    latest = Summary(
        started="2026-03-02T02:00:00",
        seconds=3700,
        done={"accepted": 6, "review": 2},
        stages={"read": 2.0, "model": 0.0},
        stopped="The server died.",
    )
    page = report(tmp_path, headline=latest, runs=[earlier, latest])
    first, *_, last = (section.text_content() for section in page.xpath("//section"))
    assert "stopped early" in first
    assert "1 h 1 min" in last and "server died" in last
    assert page.xpath("//i[@class='accepted']/@style") == ["width: 37.5%", "width: 100.0%"]


def test_document_text_stays_text_and_the_report_loads_nothing(tmp_path):
    text = '"><img src=x><script>1</script>{{ 1 }}'
    run = Summary(started=text, stopped=text, model=text, model_calls=1, stages={text: 0})
    total, listing = Total(2, {text: Decimal(1), "EUR": Decimal(1)}), Listing.of([line(text)])
    accepted = Accepted(text, {text: total}, {text: total}, [(text, total)])
    page = report(tmp_path, headline=run, runs=[run], accepted=[accepted], waiting=listing, held=listing)
    assert not page.xpath("//script | //link | //*[@src or @href]")
    assert text in page.xpath("//table[contains(@class, 'queue')]")[0].text_content()


def test_long_lists_are_cut_and_say_so_but_their_totals_are_whole(tmp_path):
    accepted = Accepted("invoice", suppliers=[(f"S{n}", Total(2)) for n in range(30)])
    page = report(tmp_path, waiting=Listing.of([line()] * 500), accepted=[accepted])
    assert len(page.xpath("//table[contains(@class, 'queue')]//tr[td]")) == 25
    text = " ".join(page.text_content().split())
    assert all(said in text for said in ("the oldest 25 of 500", "750.00", "5 other suppliers 10"))
