"""Problems in an accountant's words: what is the matter, without candidates, ids or options."""

import re

from pipeline.record import Problem

_WORDING = {
    "{Field} was not found": "missing",
    "The amounts do not add up": "sum_fails",
    "{Field} can be read in two ways": "ambiguous",
    "{Field} differs between the e-invoice and its pages": "xml_differs xml_not_printed",
    "{Field} has a wrong check digit": "check_digit",
    "{Field} is hard to read on the scan": "ocr_check_digit ocr_unclear ocr_lost_point ocr_rival",
    "{Field} breaks one of your rules": "invalid",
    "Rows of its table may be missing or misread": (
        "row_left_out row_count balances_differ balance_unreached rows_missing unsure_rows"
    ),
    "The file may hold several documents": "several_documents",
    "Another document has the same number but other details": "key_clash",
    "It has not been read in full yet": "model_needed model_failed line_too_long too_long too_costly too_many_rows",
    "It may be another kind of document": "model_other_type other_type type_unknown no_schema",
    "A technical fault stopped its reading": "crashed schema_error",
    "The file could not be read": "unreadable",
}
_BY_CODE = {code: words for words, codes in _WORDING.items() for code in codes.split()}
_OTHERWISE = "{Field} needs confirming"


def in_plain_words(problem: Problem) -> str:
    """A hold's message is written for this reader, and stays as it is."""
    if "hold" in problem:
        return problem["message"]
    if problem.get("code") == "unreadable" and "Give its password" in problem["message"]:
        return "The file is locked with a password"
    words = _BY_CODE.get(problem.get("code", ""), _OTHERWISE)
    return words.format(Field=label((problem["field"] or "the document").partition(".")[0]))


def label(name: str) -> str:
    """`seller_tax_id` is "Seller tax ID"."""
    text = re.sub(r"\b(id|iban|url|vat)\b", lambda word: word[0].upper(), re.sub(r"[._]", " ", name))
    return text[:1].upper() + text[1:]
