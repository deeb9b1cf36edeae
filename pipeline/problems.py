"""Every reason for which a record is queued or warned about: its code, which programs may rely on, and its wording."""

from typing import NamedTuple

from pipeline.record import Problem

WORDING = {
    # Too little supports a value.
    "only_guessed": "It may be {value}, but that is only a guess from the look of the page.",
    "weak_support": "Its best candidate is {value}, but too little supports that.",
    "close_rival": "It may be {value} or {rival}.",
    "missed_value": "It may be {value}, or not be given at all.",
    "unsure_absence": "Nothing was found for it, but it may be given all the same.",
    "unsure_rows": "Too little shows that these rows are right and complete.",
    "unconfirmed_layout": (
        "Only the model says that it is {value}, and it would make the same mistake on all documents like this one. "
        "Confirm or correct one of them, and the others follow."
    ),
    "unproved_amount": "The amounts printed around {value} do not lead to it.",
    "incomplete_address": "{value} has no postcode, so it may be incomplete.",
    "witnesses_disagree": "The witnesses disagree: {first} against {second}.",
    # A table may be wrong or incomplete.
    "row_left_out": "This line on page {page} looks like a row, but is not in the table: {text}",
    "row_unread": "This row on page {page} has no columns, and a figure that no field took: {text}",
    "row_count": "It has {count} rows, but {printed} rows lead from the opening balance to the closing one.",
    "balances_differ": "Its rows do not lead from one printed balance to the next. A row may be misread or missing.",
    "balance_unreached": "Its rows do not agree with this balance on page {page}: {text}",
    "rows_missing": "Rows seem to be missing beside this carried balance on page {page}: {text}",
    "signs_unclear": "The document does not show which of its amounts are paid out and which are paid in.",
    "year_unknown": "{text} on page {page} has no year, and the document does not say which it is.",
    # The model's answer is not believed.
    "model_unusable": "The model's answer cannot be used: {cause}",
    "model_unusable_item": "Item {item} cannot be used: {cause}",
    "model_unscored": "Only the model speaks for {value}, and its server does not tell how sure it is.",
    "same_parties": "{name} is given as both the sender and the recipient.",
    "model_not_printed": "The model gave {value}, which the document does not print.",
    "model_item_not_printed": "The model gave {value} for item {item}, which the document does not print.",
    "model_none_offered": "It is none of the values that the model was offered.",
    "model_other_type": "The model takes this for another kind of document. If it is wrong, accept this value.",
    "model_stopped_early": "The model had found every field by page {page}, and read no further.",
    "model_repeated": "The model began to repeat itself here and was stopped, so something may be missing.",
    "model_failed": "{cause}",
    "model_needed": "A model has yet to read some fields.",
    "too_many_rows": (
        "It has {rows:,} rows of amounts and no title, so it looks like a list and not one {schema}. It was not read. "
        "Reject it, or raise ROWMILL_MAX_ROWS above {limit:,} and retry it."
    ),
    "too_long": (
        "It is too long for the model, which would need about {needed:,} requests to read it, where the limit is "
        "{limit:,}. Split the file, type the values, or raise ROWMILL_MAX_MODEL_CALLS and retry it."
    ),
    "too_costly": "The model had not finished after {limit}. Type the values, or raise {setting} and retry it.",
    "line_too_long": "A line of the document is longer than the model's context window. Raise `context`.",
    # A check vetoes the record, however well its values are supported.
    "missing": "It was not found in the document.",
    "invalid": "{cause}",
    "schema_error": "The schema's own code failed: {cause}",
    "sum_fails": "{equation}.",
    "several_accounts": (
        "It holds {count} accounts or periods, each with its own opening and closing balance. Save each alone."
    ),
    "product_fails": "In row {row}, {terms} is not {result}, and nothing printed explains the difference.",
    "words_differ": "The amount in words is {written}, but the figure is {value}.",
    "rate_fails": "{value} is not {rate}% of any amount that the document prints.",
    "difference_unexplained": "{value} differs from the total of {total}, and nothing printed explains the difference.",
    "implausible_date": "{value} is no likely date for such a document.",
    "due_date_does_not_follow": "{value} is no likely due date for a document dated {issued}.",
    "unexplained_stamp": 'Page {page} is marked "{text}". Accept it if it still counts, or else reject it.',
    "unexplained_title": 'It is headed "{text}", so it may be another kind of document. Say which, or reject it.',
    "unexplained_remark": 'Page {page} says "{text}". Accept it if the values still hold, or else reject it.',
    "unexplained_replacement": 'Page {page} says "{text}". Reject the one that it replaces, then accept this one.',
    "unexplained_citation": '"{text}" may be the number of a document that it cites, and not its own.',
    "unexplained_self_billing": '"{text}" may mean that the buyer wrote it. Check its type, and who is to be paid.',
    "unexplained_value": "Page {page} also prints {text}, which may be the right value.",
    "unexplained_account": "Page {page} also prints the account {text}. Check which one is to be paid.",
    "unexplained_page": 'Page {page} ("{text}") has amounts, and none is in the record. It may be another document.',
    "ambiguous": "{text} may be {readings}, and nothing in the document says which. Give --locale.",
    "xml_differs": "The XML holds {value}, but page {page} prints {printed}.",
    "xml_not_printed": "The XML holds {value}, but no page prints it.",
    "several_documents": "It prints {numbers}, and several amounts, so it may be several documents. Save each alone.",
    "check_digit": "{value} has a wrong check digit.",
    "ocr_check_digit": "{value} has a wrong check digit, so it may be misread.",
    "ocr_unclear": "OCR is not sure of {value} (page {page}), and nothing else in the document bears it out.",
    "ocr_lost_point": "{value} has no decimals, unlike the other amounts, so OCR may have lost its point.",
    "ocr_rival": "It may be {value}, but the amounts around it lead to {rival}.",
    # A hold stops a well-read record until a person releases it.
    "new_account": "The account {account} is new for this sender, whose earlier documents give {earlier}.",
    "other_addressee": "It is addressed to {name}, which is none of your own names.",
    "on_hold": "{cause}",
    "hold_waits": "It waits for the look-up {lookups}, which each run tries again.",
    "hold_failed": "The hold {name} could not be run: {cause}",
    # The cause lies outside the document's values.
    "unreadable": "{cause}",
    "no_schema": "{cause}",
    "type_unknown": "{cause}",
    "other_type": "The model says that it is no {schema}.",
    "crashed": "Reading it raised {cause}. Check the schema's validators, then retry it.",
    "held": "{cause}",
    "rejected": "{who} rejected it as not such a document.",
    "dismissed": "{who} dismissed it.",
    "key_clash": (
        "Record {other} {cause}. Correct or reject the one that is wrong, "
        "or keep both with `rowmill correct {id} --not-duplicate`, or drop this one with --duplicate."
    ),
}

CLASHES = {
    "key": "has the same key, but is not the same in all else",
    "number": "has the same sender, day and amount, and its number may be this one in another form",
    "purchase": "has the same sender, day and amount, and nothing shows that this is another purchase",
    "file": "is from the file that this one was saved over, so this may be its correction",
}
"""The causes of a `key_clash`."""


class Reason(NamedTuple):
    """A problem that is not yet tied to a field."""

    code: str
    message: str

    def about(self, field: str | None) -> Problem:
        return {"field": field, "message": self.message, "code": self.code}


def reason(code: str, /, **details: object) -> Reason:
    return Reason(code, WORDING[code].format(**details))


def problem(code: str, field: str | None = None, /, **details: object) -> Problem:
    return reason(code, **details).about(field)
