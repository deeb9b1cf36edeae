"""Time the review page in Chromium over a large store, or take the picture for its manual.

    python -m benchmarks.review [--records 100000] [--queued 10000] [--layouts 500]
    python -m benchmarks.review --screenshot docs/review.png

The store holds copies of the records of data/samples. Times are the browser's own, from the key or the address to the
frame that shows the result.
"""

import argparse
import io
import statistics
import tempfile
import time
from pathlib import Path

from PIL import Image

from benchmarks.browser import chromium, named_page, serving
from pipeline import extract_folder
from pipeline.store import Store

SAMPLES = Path(__file__).parents[1] / "data/samples"
LAPTOP = {"width": 1366, "height": 768}
WATCH = """
window.until = (test) => new Promise((done) => {
  const look = () => (test() ? done(performance.now()) : requestAnimationFrame(look));
  look();
});
window.listed = until(() => document.querySelector("#groups .row"));
addEventListener("keydown", ({ key, timeStamp }) => {
  if (key !== "Enter" && key !== "ArrowDown") return;
  const before = location.hash;
  const shown = () => location.hash !== before && document.querySelector("#pages img")?.naturalWidth;
  window.moved = until(shown).then((now) => now - timeStamp);
}, true);
"""


def multiply(out, records, queued, layouts):
    """Each copy has its own key. Half of all are of fifty layouts, and the rest are spread evenly."""
    with Store(out) as store, store.transaction():
        good, bad = (store.value("SELECT n FROM records WHERE status = ?", state) for state in ("accepted", "review"))
        first, step = store.value("SELECT max(n) FROM records") + 1, records // queued
        store.db.execute("CREATE TEMP TABLE copies (new INTEGER PRIMARY KEY, old, home)")
        copies = [
            (n, good if n % step else bad, f"layout{n // step // 2 % (50 if n // step % 2 else layouts)}")
            for n in range(first, records + 1)
        ]
        store.db.executemany("INSERT INTO copies VALUES (?, ?, ?)", copies)
        own = {"n": "new", "id": "printf('%016x', new)", "source": "printf('%06d.pdf', new)", "layout": "home"}
        own |= dict.fromkeys(("key", "whole_key", "digest"), "new")
        for table in ("records", "details", "documents"):
            columns = ", ".join(own.get(c, c) for c in store.column("SELECT name FROM pragma_table_info(?)", table))
            store.db.execute(f"INSERT INTO {table} SELECT {columns} FROM copies CROSS JOIN {table} ON n = old")
        store.db.execute(
            """INSERT INTO layouts SELECT DISTINCT schema, home, data FROM copies, layouts
            WHERE id = (SELECT layout FROM records WHERE n = ?)""",
            (bad,),
        )


def report(name, times):
    print(f"{name:34} median {statistics.median(times):5.0f} ms   worst {max(times):5.0f} ms   n={len(times)}")


def measure(page, address, records):
    def press(keys):
        time.sleep(0.5)  # A person looks at each document for longer.
        page.keyboard.press(keys)
        return page.evaluate("moved")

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
    report("next document", [press("Alt+ArrowDown") for _ in range(15)])
    page.get_by_label("Order number").fill("GB999000243")  # Printed, so it teaches a rule to a large layout.
    report("accept, to the next document", [press("Control+Enter") for _ in range(10)])
    start = time.perf_counter()
    report("next document, while catching up", [press("Alt+ArrowDown") for _ in range(10)])
    settle()
    print(f"The other records and the exports were current {time.perf_counter() - start:.0f} s after the last save.")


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
