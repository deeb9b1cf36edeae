import csv

from lxml import html

from pipeline.export import Summary, write_queue, write_report
from pipeline.record import Reading, Record
from pipeline.settings import Settings


def queued(status, source="a.pdf", message="is not printed", field="total"):
    return Record("r1", source, [1], "invoice", status, Reading(problems=[{"field": field, "message": message}]))


def report(out, runs, queue):
    return html.fromstring(write_report(out, runs, iter(queue)).read_bytes())


def test_the_queue_lists_what_did_not_become_a_row_with_reasons(tmp_path):
    records = [queued(status) for status in ("accepted", "duplicate", "retry", "review", "skipped")]
    path = write_queue(tmp_path, [*records, queued("failed", "=é.pdf", "is locked", None)], Settings(delimiter=";"))
    assert path.read_bytes().count(b"\xef\xbb\xbf") == 1
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert [row["status"] for row in rows] == ["retry", "review", "skipped", "failed"]
    assert rows[0]["problems"] == "total: is not printed"
    assert (rows[3]["source"], rows[3]["problems"]) == ("'=é.pdf", "is locked")


def test_the_report_tells_of_the_latest_run(tmp_path):
    earlier = Summary(started="2026-03-01T02:00:00", done={"accepted": 16})
    latest = Summary(
        started="2026-03-02T02:00:00",
        seconds=3700,
        counts={"accepted": 1234},
        done={"accepted": 6, "review": 2},
        no_model=6,
        stages={"read": 2.0, "model": 0.0},
        problems=[("total does not add up", 2)],
        stopped="The server died.",
    )
    page = report(tmp_path, [earlier, latest], [])
    text = " ".join(page.body.text_content().split())
    for said in ("8 documents in 1 h 1 min", "6 (75%) needed no model", "1,234", "does not add up", "server died"):
        assert said in text
    assert page.xpath("//i[@class='accepted']/@style") == ["width: 37.5%", "width: 100.0%"]


def test_document_text_stays_text_and_the_report_loads_nothing(tmp_path):
    text = '"><img src=x><script>1</script>{{ 1 }}'
    run = Summary(started=text, problems=[(text, 1)], stopped=text, model=text, model_calls=1, stages={text: 0})
    page = report(tmp_path, [run], [queued("review", text, text)])
    assert not page.xpath("//script | //link | //*[@src or @href]")
    assert text in page.xpath("//table[contains(@class, 'queue')]")[0].text_content()


def test_a_long_queue_is_cut_and_says_so(tmp_path):
    page = report(tmp_path, [], [*[queued("skipped")] * 500, queued("review", "urgent.pdf")])
    rows = page.xpath("//table[contains(@class, 'queue')]//tr[td]")
    assert len(rows) == 100
    assert "urgent.pdf" in rows[0].text_content()
    assert "The first 100 of 501" in page.text_content()
