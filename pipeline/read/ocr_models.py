"""The two PaddleOCR networks that ship inside rapidocr's wheel: one finds lines, the other reads them.

They are opened by path, because rapidocr's own loader downloads a model that it misses.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import rapidocr
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from pipeline.errors import RowmillError

Array = NDArray[Any]

_FIND_PIXELS = 700_000
_LINE_HEIGHT = 48
_DIGIT_IN_A_WORD = re.compile(r"(?<!\S)(?=[\w']{4})(?:[A-Z][a-z]*|(?=0[a-z]{4}))(?P<digits>[01]{1,2})[a-z]+\b(?!\S*@)")
"""As in B1vd and 0klahoma: many tills print 1 and l alike."""
_LETTERS_LIKE = {"0": "oO", "1": "li"}
_POSSIBLE = 0.002
THREADS = min(os.cpu_count() or 1, 8)


class Recognition(NamedTuple):
    text: str
    places: list[float]
    """The middle of each character, as a fraction of the line's length."""
    odds: list[float]
    """The probability of each character."""

    @property
    def confidence(self) -> float:
        return sum(self.odds) / max(len(self.odds), 1)


class View(NamedTuple):
    """A way to show a line to the network. A clear character reads the same in all of them."""

    stretch: float = 1
    blur: float = 0
    """In pixels. It closes the gaps in dotted and faded print."""


_AS_IT_IS = View()


class Models:
    def __init__(self) -> None:
        folder = Path(rapidocr.__file__).parent / "models"
        paths = [max(folder.glob(f"*_{job}_*.onnx"), default=folder / f"{job}.onnx") for job in ("det", "rec")]
        self.names = [path.stem for path in paths]
        # Lines are read side by side, each on one thread, which is faster than one line on all of them.
        self._finder, self._reader = _session(paths[0], THREADS), _session(paths[1], 1)
        self._threads = ThreadPoolExecutor(THREADS)
        self._alphabet = ["", *self._reader.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        self._alike: dict[str, list[int]] = {}
        for index, char in enumerate(self._alphabet):
            self._alike.setdefault(folded(char), []).append(index)
        self._outlines = DBPostProcess(
            thresh=0.3, box_thresh=0.5, max_candidates=3000, unclip_ratio=1.6, use_dilation=True
        )

    def find(self, pixels: Array) -> Array:
        """The corners of each line of text, clockwise from its top left."""
        height, width = pixels.shape[:2]
        scale = min((_FIND_PIXELS / (height * width)) ** 0.5, 1.5)
        size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
        small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        corners, _ = self._outlines(_run(self._finder, small), (height, width))
        return np.asarray(corners, np.float32).reshape(-1, 4, 2)

    def read(self, pixels: Array, lines: Array, view: View = _AS_IT_IS) -> list[Recognition]:
        return list(self._threads.map(lambda corners: self._read(pixels, corners, view), lines))

    def _read(self, pixels: Array, corners: Array, view: View) -> Recognition:
        strip = cut_out(pixels, corners)
        height, length = strip.shape[:2]
        width = min(max(16, round(view.stretch * length * _LINE_HEIGHT / height / 8) * 8), 4800)
        strip = cv2.resize(strip, (width, _LINE_HEIGHT))
        if view.blur:
            strip = cv2.normalize(cv2.GaussianBlur(strip, (0, 0), view.blur), strip, 0, 255, cv2.NORM_MINMAX)
        odds = _run(self._reader, strip)[0]
        best = odds.argmax(axis=1)
        # A character may be given at several steps in a row; a blank parts two that are really alike.
        changes = np.flatnonzero(np.diff(best, prepend=-1, append=-1)).tolist()
        runs = [(self._alphabet[best[start]], start, end) for start, end in pairwise(changes) if best[start]]
        text = [char[0] for char, _, _ in runs]
        for word in _DIGIT_IN_A_WORD.finditer("".join(text)):
            for at in range(*word.span("digits")):
                text[at] = self._as_a_letter(text[at], odds[runs[at][1] : runs[at][2]])
        return Recognition(
            "".join(text),
            [(start + 0.5) / len(best) for _, start, _ in runs],
            [float(odds[start:end, self._alike[folded(char)]].sum(axis=1).max()) for char, start, end in runs],
        )

    def _as_a_letter(self, digit: str, odds: Array) -> str:
        """The likeliest letter of the digit's shape, if the network thinks any possible."""
        odd, letter = max((odds[:, self._alphabet.index(each)].max(), each) for each in _LETTERS_LIKE[digit])
        return letter if odd >= _POSSIBLE else digit


def cut_out(pixels: Array, corners: Array) -> Array:
    """The picture of one line, level."""
    length, height = (max(2, round(float(np.linalg.norm(corners[i] - corners[0])))) for i in (1, 3))
    target = np.array([[0, 0], [length, 0], [length, height], [0, height]], np.float32)
    matrix = cv2.getPerspectiveTransform(np.ascontiguousarray(corners), target)
    return cv2.warpPerspective(pixels, matrix, (length, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def folded(text: str) -> str:
    """Of the same length, without the differences that change no value: case, and a point against a comma."""
    return "".join(char.lower()[0] for char in text).replace(",", ".")


@cache
def load_models() -> Models:
    try:
        return Models()
    except Exception as error:  # A missing model file or runtime: no fault of the document.
        raise RowmillError(
            f"needs OCR, which does not start ({error}). Install rapidocr and onnxruntime again."
        ) from error


def _session(path: Path, threads: int) -> Any:
    # Unless this is set before it loads, ONNX Runtime reports to Microsoft. The call is for its Windows tracing.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    # Every picture has another shape, so an arena only grows; and a spinning thread takes a core from the model.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _run(session: Any, pixels: Array) -> Array:
    batch = pixels[:, :, ::-1].transpose(2, 0, 1)[None].astype(np.float32, order="C") / 127.5 - 1
    result: Array = session.run(None, {session.get_inputs()[0].name: batch})[0]
    return result
