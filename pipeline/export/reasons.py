"""Problems in an accountant's words: what is the matter, without candidates, ids or options."""

import re

from pipeline.record import Problem

_OTHERWISE = "{Field} needs confirming"  # Also for a problem from a version that had no codes.
_WORDING = {
    "{Field} was not found": "missing",
    _OTHERWISE: (
        "only_guessed weak_support close_rival missed_value unsure_absence unconfirmed_layout witnesses_disagree "
        "model_unusable model_unusable_item model_unscored model_not_printed model_item_not_printed model_none_offered"
    ),
    "The amounts do not add up": "sum_fails unproved_amount",
    "A line's amount does not follow from its quantity and price": "product_fails",
    "The amount in words differs from the figure": "words_differ",
    "The tax does not match its rate": "rate_fails",
    "{Field} differs from the total": "difference_unexplained",
    "{Field} is an unlikely date": "implausible_date due_date_does_not_follow",
    "{Field} may be incomplete": "incomplete_address model_repeated",
    "The sender and the recipient have the same name": "same_parties",
    "A stamp or a remark on it may change its meaning": "unexplained_stamp unexplained_remark",
    "It replaces an earlier document": "unexplained_replacement",
    "Its number may be that of a document which it cites": "unexplained_citation",
    "The buyer may have written it": "unexplained_self_billing",
    "{Field} is printed with more than one value": "unexplained_value",
    "It prints more than one bank account": "unexplained_account",
    "It holds several accounts or periods": "several_accounts",
    "It does not show which amounts are paid in and which out": "signs_unclear",
    "Its dates have no year": "year_unknown",
    "{Field} can be read in two ways": "ambiguous",
    "{Field} differs between the e-invoice and its pages": "xml_differs xml_not_printed",
    "{Field} has a wrong check digit": "check_digit",
    "{Field} is hard to read on the scan": "ocr_check_digit ocr_unclear ocr_lost_point ocr_rival",
    "{Field} breaks one of your rules": "invalid",
    "Rows of its table may be missing or misread": (
        "row_left_out row_unread row_count balances_differ balance_unreached rows_missing unsure_rows"
    ),
    "The file may hold several documents": "several_documents unexplained_page",
    "Another document has the same number but other details": "key_clash",
    "It has not been read in full yet": (
        "model_needed model_failed model_stopped_early line_too_long too_long too_costly too_many_rows"
    ),
    "It may be another kind of document": "model_other_type other_type type_unknown no_schema unexplained_title",
    "A technical fault stopped its reading": "crashed schema_error",
    "The file could not be read": "unreadable",
    "It is on hold": "new_account other_addressee on_hold hold_waits hold_failed",
    "A person has to look at it": "held",
    "A person set it aside": "rejected dismissed",
}
_BY_CODE = {code: words for words, codes in _WORDING.items() for code in codes.split()}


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
