"""Time the review page in Chromium over a large store, or take the picture for its manual.

    python -m benchmarks.review [--records 100000] [--queued 10000] [--layouts 500]
    python -m benchmarks.review --screenshot docs/review.png

The store holds varied copies of two records of data/samples. Times are the browser's own, from the key or the
address to the painted frame that shows the result.
"""

import argparse
import io
import re
import statistics
import tempfile
import time
import zlib
from pathlib import Path

from PIL import Image

from benchmarks.browser import chromium, named_page, serving
from pipeline import extract_folder
from pipeline.store import Store

SAMPLES = Path(__file__).parents[1] / "data/samples"
COPIED = ("larkmoor-invoice.pdf", "wrong-total.pdf")
"""An accepted and a queued sample of one layout."""
LAPTOP = {"width": 1366, "height": 768}
WATCH = """
const until = (test) => new Promise((done) => {
  // A task that a frame's callback posts runs once that frame is painted.
  const look = () => (test() ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look));
  requestAnimationFrame(look);
});
window.listed = until(() => document.querySelector("#groups .row"));
addEventListener("keydown", ({ key, timeStamp }) => {
  if (key !== "Enter" && key !== "ArrowDown") return;
  const before = location.hash;
  const takesKeys = () => location.hash !== before && document.activeElement.closest("main:not([inert]) #form");
  const shown = () => takesKeys() && document.querySelector("#pages img")?.naturalWidth;
  window.moved = until(shown).then((now) => now - timeStamp);
}, true);
const prompt = window.fetch;
window.delay = 0;
window.fetch = (...request) =>
  prompt(...request).then((reply) => (delay ? new Promise((done) => setTimeout(done, delay, reply)) : reply));
"""
LAYOUT_WORDS = re.compile(r"(?i)(ropew|quillf|bris|trans)(?:alk|ern|tol|fer)")
"""Words of the samples' template. Each layout has them with an ending of its own."""


def varied(text, n, layout):
    """A sample's JSON with the invoice number of record `n` and the words of `layout`, each as long as it was."""
    ending = "".join(chr(ord("a") + layout // 26**place % 26) for place in range(3))
    text = text.replace("INV-2026-0417", f"INV-{n // 10_000:04}-{n % 10_000:04}").replace("BV-7741", f"B{n:06}")
    return LAYOUT_WORDS.sub(rf"\1{ending}", text)


def varied_document(packed, n, layout):
    return zlib.compress(varied(zlib.decompress(packed).decode(), n, layout).encode(), 1)


def multiply(out, records, queued, layouts):
    """Each copy is an invoice of its own. Half of all are of fifty layouts, and the rest are spread evenly."""
    with Store(out) as store, store.transaction():
        good, bad = (store.value("SELECT n FROM records WHERE source = ?", name) for name in COPIED)
        first, step = store.value("SELECT max(n) FROM records") + 1, records // queued
        for function in (varied, varied_document):
            store.db.create_function(function.__name__, 3, function)
        store.db.execute("CREATE TEMP TABLE copies (new INTEGER PRIMARY KEY, old, home)")
        copies = [
            (n, good if n % step else bad, n // step // 2 % (50 if n // step % 2 else layouts))
            for n in range(first, records + 1)
        ]
        store.db.executemany("INSERT INTO copies VALUES (?, ?, ?)", copies)
        own = {"n": "new", "id": "printf('%016x', new)", "source": "printf('%06d.pdf', new)"}
        own |= {"layout": "'layout' || home", "data": "varied_document(data, new, home)"}
        own |= {"hash": f"iif(old = {good}, new, hash)"}  # The queued ones share a file, for their picture.
        own |= dict.fromkeys(("key", "whole_key", "digest"), "new")
        own |= {name: f"varied({name}, new, home)" for name in ("fields", "evidence", "notes")}
        for table in ("records", "details", "documents"):
            columns = ", ".join(own.get(c, c) for c in store.column("SELECT name FROM pragma_table_info(?)", table))
            store.db.execute(f"INSERT INTO {table} SELECT {columns} FROM copies CROSS JOIN {table} ON n = old")
        store.db.execute(
            """INSERT INTO layouts SELECT schema, 'layout' || home, varied(data, 0, home)
            FROM (SELECT DISTINCT home FROM copies), layouts WHERE id = (SELECT layout FROM records WHERE n = ?)""",
            (bad,),
        )


def report(name, times):
    print(f"{name:34} median {statistics.median(times):5.0f} ms   worst {max(times):5.0f} ms   n={len(times)}")


def measure(page, address, records):
    def press(name, keys, count):
        times = []
        for _ in range(count):
            time.sleep(0.5)  # A person looks at each document for longer.
            page.keyboard.press(keys)
            times.append(page.evaluate("moved"))
        report(name, times)

    def settle():
        page.wait_for_selector("text=Exports are current", timeout=900_000)

    def search(**wanted):
        return page.request.post(address.replace("/?", "/api/queue?"), data=wanted or "{}", timeout=900_000).json()

    start = time.perf_counter()
    amount = search(state="accepted", text="000")["groups"][0]["rows"][0]["amount"].replace(".", ",")
    print(f"The first search, which waits for the index, took {time.perf_counter() - start:.1f} s.")
    settle()
    report("open the page, to the list", [(page.reload(), page.evaluate("listed"), settle())[1] for _ in range(7)])
    for name, wanted in {
        "the queue": {},
        "every record": {"state": "all"},
        "a search for one": {"state": "all", "text": f"{records:06}"},
        "a search for an amount": {"state": "all", "text": f"{amount} pdf"},
    }.items():
        times = []
        for _ in range(7):
            start = time.perf_counter()
            assert search(**wanted)["total"]
            times.append((time.perf_counter() - start) * 1000)
        report(f"list {name}", times)
    press("next document", "Alt+ArrowDown", 15)
    page.get_by_label("Order number").fill("GB999000243")  # Printed, so it teaches a rule to a large layout.
    start = time.perf_counter()
    page.keyboard.press("Control+Enter")
    page.wait_for_selector("#effects li", timeout=900_000)
    first = time.perf_counter() - start
    settle()
    print(f"One correction: first effects after {first:.0f} s, all current after {time.perf_counter() - start:.0f} s.")
    press("accept", "Control+Enter", 20)
    page.evaluate("delay = 500")
    press("accept with replies 500 ms late", "Control+Enter", 20)
    page.evaluate("delay = 0")
    start = time.perf_counter()
    press("next document while catching up", "Alt+ArrowDown", 10)
    settle()
    print(f"The other records and the exports were current {time.perf_counter() - start:.0f} s after the last save.")
    assert not page.locator("#failures").inner_text()


def photograph(page, path):
    page.wait_for_selector("#choices button")
    page.select_option("#state", "all")
    page.wait_for_selector("#groups [data-status=accepted]")
    page.wait_for_selector("text=Exports are current")
    page.locator("#pages img").evaluate("image => image.decode()")
    Image.open(io.BytesIO(page.screenshot())).convert("RGB").quantize(kmeans=1).save(path, optimize=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"records": 100_000, "queued": 10_000, "layouts": 500}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--screenshot", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        extract_folder(SAMPLES, "invoice", out := Path(folder), no_model=True)
        if not given.screenshot:
            multiply(out, given.records, given.queued, given.layouts)
        with serving(out) as address, chromium() as browser:
            context = browser.new_context(viewport=LAPTOP)
            context.add_init_script(WATCH)
            page = named_page(context, address)
            if given.screenshot:
                photograph(page, given.screenshot)
            else:
                measure(page, address, given.records)


if __name__ == "__main__":
    main()
