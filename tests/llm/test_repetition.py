"""An answer that repeats itself is stopped, and one that copies a repetitive document is not."""

import json

import pytest

from pipeline.llm import connect
from pipeline.llm.model import RepetitionError
from pipeline.llm.repetition import RepetitionWatch
from pipeline.settings import Settings
from tests.support.standin import Reply, StandIn

TEA, CAKE = {"item": "Green tea", "price": 3.5}, {"item": 'Cake, "plain" [1]', "price": 4}
PAGE = 'Green tea 3,50\nCake, "plain" [1] 4,00'


def stopped(answer, prompt=PAGE):
    watch, text = RepetitionWatch(prompt), json.dumps(answer)
    pieces = (watch.feed(text[at : at + 3]) for at in range(0, len(text), 3))
    return next((json.loads(sound) for sound in pieces if sound), None)


@pytest.mark.parametrize("rows", [[TEA, CAKE] * 9, [TEA, *[CAKE] * 20]])
def test_a_list_is_kept_up_to_its_last_new_item(rows):
    assert stopped({"shop": "Elm", "rows": rows, "total": 7.5}) == {"shop": "Elm", "rows": [TEA, CAKE]}


def test_rows_that_the_document_repeats_are_not_stopped():
    assert stopped({"rows": [TEA] * 30}, "Green tea 3,50\n" * 30) is None


def test_a_few_equal_items_that_are_worked_out_are_not_stopped():
    assert stopped({"passed": [True] * 8}) is None


@pytest.mark.parametrize("unit", ["and again ", "é", '\\"'])
def test_a_text_is_kept_up_to_its_loop(unit):
    kept = stopped({"note": "Pay soon " + unit * 200})["note"]
    assert kept.startswith("Pay soon")
    assert len(kept) <= len("Pay soon " + unit)


def test_a_row_of_dots_that_is_printed_may_be_copied():
    assert stopped({"note": "Signed " + "." * 100}, "Signed " + "." * 100) is None


@pytest.mark.parametrize("suffix", ["", "/v1"])
def test_the_stream_is_left_at_once_and_the_server_stays_in_use(suffix):
    replies = iter([Reply(json.dumps({"rows": [TEA] * 4})[:-2], fault="hang"), "{}"])
    with (
        StandIn(lambda request: next(replies)) as server,
        connect(Settings(host=[server.host + suffix], model="standin")) as model,
    ):
        with pytest.raises(RepetitionError) as caught:
            model.generate("Extract.", PAGE, {"type": "object"}, max_tokens=900)
        assert model.generate("Extract.", PAGE, {"type": "object"}, max_tokens=900).text == "{}"
    assert json.loads(caught.value.sound.text) == {"rows": [TEA]}
    assert caught.value.sound.tokens
