"""Pages in a script that our OCR network does not know. Its lines are kept, and Tesseract reads them again."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from pipeline.read import tesseract
from pipeline.read.lines import Word, clean
from pipeline.read.ocr_models import THREADS, Array, Recognition, cut_out
from pipeline.read.tesseract import SCRIPTS, RecognisedWord

_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u1f00-\u1fff\uac00-\ud7af]")
_SPACELESS = re.compile("[\u0e00-\u0e7f\uac00-\ud7af]")  # Tesseract gives Thai and Korean in pieces of words.
_VIETNAMESE = re.compile("[ơưƠƯ\u1ea0-\u1ef9]")  # The network knows the first four, and drops the others.
_FIGURE = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
_SAMPLE = 4  # Lines on which each script is tried.
_LINE_HEIGHT, _MARGIN = 56, 12  # Pixels.
# The mean confidence from which a script is the page's, and from which the page is not tried upside down as well.
_FITS, _SURELY_FITS = 0.8, 0.9
_OVERCONFIDENCE = {"tha": 0.1}  # It gives Hebrew and Armenian over 0.8.
_CLEARLY_BETTER = 0.01  # By this much a rarer language of the script must beat its most common one.
_SURE = 0.8
_LATIN = 0.9  # A line that our network read whole with this confidence is Latin, unless Tesseract is as sure.
_SPACE, _WORD_GAP = 0.22, 0.26  # Of the line's height.


class Script(NamedTuple):
    language: str
    upside_down: bool


def vietnamese(readings: list[Recognition]) -> Script | None:
    """It is Latin, but most letters with two accents would be lost, each too small a gap to notice."""
    sure = (char for each in readings for char, odds in zip(each.text, each.odds, strict=True) if odds >= _SURE)
    return Script("vie", upside_down=False) if _VIETNAMESE.search("".join(sure)) else None


def identify(pixels: Array, unread: Array) -> Script | None:
    """The language in which these lines read best, if they read well in any."""
    reader = tesseract.load()
    lengths = np.linalg.norm(unread[:, 1] - unread[:, 0], axis=1)
    upright = [_picture(pixels, corners) for corners in unread[np.argsort(-lengths)[:_SAMPLE]]]
    known = [found for script in SCRIPTS.values() if (found := [each for each in script if each in reader.languages])]
    tried = []
    for upside_down in (False, True):
        fit, language = _best_language([line.rotate(180 * upside_down) for line in upright], known)
        tried.append((fit, Script(language, upside_down)))
        if fit >= _SURELY_FITS:
            break
    fit, script = max(tried)
    return script if fit >= _FITS else None


def _best_language(sample: list[Image.Image], scripts: list[list[str]]) -> tuple[float, str]:
    def fit(language: str) -> float:
        return _fit(tesseract.load().read(sample, language)) - _OVERCONFIDENCE.get(language, 0)

    with ThreadPoolExecutor(THREADS) as threads:
        best, (common, *rarer) = max(zip(threads.map(fit, [each[0] for each in scripts]), scripts, strict=True))
        others = zip((each - _CLEARLY_BETTER for each in threads.map(fit, rarer)), rarer, strict=True)
        return max([(best, common), *others])


def read(pixels: Array, lines: Array, language: str) -> list[list[RecognisedWord]]:
    reader, pictures = tesseract.load(), [_picture(pixels, corners) for corners in lines]
    size = -(-len(pictures) // THREADS)
    with ThreadPoolExecutor(THREADS) as threads:
        batches = (pictures[start : start + size] for start in range(0, len(pictures), size))
        found = [line for batch in threads.map(lambda batch: reader.read(batch, language), batches) for line in batch]
    if empty := [picture for picture, line in zip(pictures, found, strict=True) if not line]:
        again = iter(reader.read(empty, language, raw=True))
        found = [line or next(again) for line in found]
    return found


def is_better(found: list[RecognisedWord], ours: Recognition, *, whole: bool) -> bool:
    """Whether Tesseract's reading of a line is to be used. Ours is the better one for figures and Latin letters."""
    if any(_VIETNAMESE.search(word.text) for word in found):
        return True
    if not whole or ours.confidence < _LATIN or _OTHER_SCRIPT.search(ours.text):
        return bool(found)
    other = sum(len(_OTHER_SCRIPT.findall(word.text)) for word in found if word.confidence >= _SURE)
    return 2 * other > sum(char.isalpha() for word in found for char in word.text)


def words(found: list[RecognisedWord], ours: Recognition, corners: Array) -> list[Word]:
    """On the upright page, from left to right. A figure is sure only if both engines read it."""
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    height, middle = 0.8 * float(np.linalg.norm(corners[3] - corners[0])), (top + bottom) / 2
    margin = _MARGIN / _LINE_HEIGHT * height / 0.8
    left, length = left - margin, right - left + 2 * margin
    agreed = set(_FIGURE.findall(ours.text)) & {figure for each in found for figure in _FIGURE.findall(each.text)}
    placed: list[Word] = []
    for each in found:
        text = _with_our_figure(each, ours, (length - 2 * margin) / length)
        doubts = {at for figure in _FIGURE.finditer(text) if figure[0] not in agreed for at in range(*figure.span())}
        unsure = range(len(text)) if each.confidence < _SURE and not _FIGURE.fullmatch(text) else sorted(doubts)
        sides = left + each.start * length, middle - height / 2, left + each.end * length, middle + height / 2
        word = Word(text, *sides, tuple(unsure))
        if placed and _goes_on(placed[-1], word):
            placed[-1] = placed[-1].glued(word)
        elif text:
            placed.append(word)
    return _spaced(sorted(map(_composed, placed), key=lambda word: word.left + word.right))


def _with_our_figure(word: RecognisedWord, ours: Recognition, inner: float) -> str:
    """Its text, or the figure that our network read there if no shorter. `inner` is the line less its margins."""
    text = clean(word.text)
    for token in re.finditer(r"(?<!\S)[0-9][0-9.,/-]*(?!\S)", ours.text) if _FIGURE.search(text) else ():
        middle = 0.5 + inner * ((ours.places[token.start()] + ours.places[token.end() - 1]) / 2 - 0.5)
        if word.start < middle < word.end and len(token[0]) >= len(text) and not any(map(str.isalpha, text)):
            return token[0]
    return text


def _composed(word: Word) -> Word:
    """Tesseract gives one Thai vowel as two signs."""
    text = word.text.replace("\u0e4d\u0e32", "\u0e33")
    return word._replace(text=text, unsure=tuple(offset for offset in word.unsure if offset < len(text)))


def _goes_on(last: Word, word: Word) -> bool:
    pieces = _SPACELESS.match(last.text[-1]) and _SPACELESS.match(word.text)
    return bool(pieces) and word.left - last.right < _WORD_GAP * (word.bottom - word.top)


def _spaced(words: list[Word]) -> list[Word]:
    """Tesseract's boxes may overlap or touch, and words that do would be torn apart or joined."""
    for index in range(1, len(words)):
        before, word = words[index - 1], words[index]
        if word.left - before.right < (space := _SPACE * (word.bottom - word.top)):
            edge = min(max((before.right + word.left) / 2, before.left + space), word.right - space)
            words[index - 1 : index + 1] = before._replace(right=edge - space / 2), word._replace(left=edge + space / 2)
    return words


def _fit(lines: list[list[RecognisedWord]]) -> float:
    """The mean confidence of the letters. It is lowered if few of them are of another script than Latin."""
    worded = [word for line in lines for word in line if any(map(str.isalpha, word.text))]
    letters = sum(len(word.text) for word in worded) or 1
    other = sum(len(_OTHER_SCRIPT.findall(word.text)) for word in worded)
    return sum(word.confidence * len(word.text) for word in worded) / letters * min(3 * other / letters, 1)


def _picture(pixels: Array, corners: Array) -> Image.Image:
    """One line, dark on white, with a margin."""
    line = ImageOps.autocontrast(Image.fromarray(cut_out(pixels, corners)).convert("L"))
    if np.median(np.asarray(line)) < 128:
        line = ImageOps.invert(line)
    line = line.resize((max(round(line.width * _LINE_HEIGHT / line.height), 1), _LINE_HEIGHT), Image.Resampling.BICUBIC)
    return ImageOps.expand(line, _MARGIN, int(np.median(np.asarray(line))))
