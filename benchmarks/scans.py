"""PDF invoices as an office scanner would give them back: skewed, blurred, speckled, at 150 dpi.

python -m benchmarks.scans path/to/corpus/invoices OUT --count 12
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

DPI = 150
MOST_PAGES = 2
"""Longer invoices are passed by, to keep OCR short."""


def scanned(page: pypdfium2.PdfPage, chance: random.Random) -> Image.Image:
    picture = page.render(scale=DPI / 72, grayscale=True).to_pil().convert("L")
    angle = chance.choice((-1, 1)) * chance.uniform(0.5, 2.5)
    picture = picture.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.6))
    noise = np.random.default_rng(chance.getrandbits(32))
    pixels = np.asarray(picture) * 0.9 + 15 + noise.normal(0, 8, picture.size[::-1])
    pixels[noise.random(pixels.shape) < 0.002] = 40
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write(invoices: Path, out: Path, count: int) -> None:
    """Scans in `out/docs` of a seeded sample of the invoices that have labelled lines, and their `truth.jsonl`."""
    rows = [json.loads(line) for line in (invoices / "truth.jsonl").read_text(encoding="utf-8").splitlines()]
    random.Random(0).shuffle(rows)
    (out / "docs").mkdir(parents=True, exist_ok=True)
    chosen = []
    for row in (row for row in rows if row["fields"].get("lines")):
        name = Path(row["file"]).name
        pdf = pypdfium2.PdfDocument(invoices / "docs" / name)
        if len(chosen) < count and len(pdf) <= MOST_PAGES:
            first, *rest = (scanned(page, random.Random(name)) for page in pdf)
            first.save(out / "docs" / name, save_all=True, append_images=rest, resolution=DPI, quality=60)
            chosen.append(row)
    (out / "truth.jsonl").write_text("".join(json.dumps(row) + "\n" for row in chosen), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("invoices", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=12)
    write(**vars(parser.parse_args()))
