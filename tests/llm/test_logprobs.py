"""Which log probabilities are believed."""

import math

import pytest

from pipeline.extract.model.replies import call
from pipeline.llm import connect, doctor
from pipeline.llm.logprobs import Scoring, TokenScores
from pipeline.llm.server import Chunk
from pipeline.record import Usage
from pipeline.settings import Settings
from tests.support.standin import Reply, StandIn

RENT = {"type": "object", "properties": {"rent": {"type": "integer"}}, "required": ["rent"]}
both = pytest.mark.parametrize("suffix", ["", "/v1"])


def unsure(request):
    return Reply('{"rent": 950}', logprob=math.log(0.3))


def settings(server, suffix=""):
    return Settings(host=[server.host + suffix], model=server.model)


def confidence(model):
    return call(model, Usage(), "Extract.", "A lease.", RENT, 50)["rent"].confidence


def collected(*chunks):
    scores = TokenScores()
    for chunk in chunks:
        scores.add(chunk)
    return scores


@both
@pytest.mark.parametrize(
    ("scoring", "kind", "expected"),
    [
        ("before the mask", Scoring.BEFORE_MASK, pytest.approx(0.3)),
        ("after the mask", Scoring.AFTER_MASK, None),
        ("first token only", Scoring.PARTIAL, None),
        ("first token, then zeros", Scoring.PARTIAL, None),
        ("none", Scoring.NONE, None),
    ],
)
def test_only_the_models_own_scores_give_a_confidence_and_doctor_says_which(scoring, kind, expected, suffix):
    with StandIn(unsure, scoring=scoring) as server, connect(settings(server, suffix)) as model:
        assert confidence(model) == expected
        [check] = (check for check in doctor.checks(settings(server, suffix)) if check.name == "probabilities")
    assert kind.value in check.detail
    assert check.ok is (True if kind is Scoring.BEFORE_MASK else None)


@pytest.mark.parametrize("later", ["first token only", "first token, then zeros"])
def test_an_answer_with_unscored_text_has_no_confidence_though_the_canary_was_scored(later):
    with StandIn(unsure) as server, connect(settings(server)) as model:
        assert confidence(model) == pytest.approx(0.3)
        server.scoring = later
        assert confidence(model) is None


@pytest.mark.parametrize(("version", "sent"), [("0.24.0", None), ("0.30.0", 0), ("0.40.16", 0)])
def test_speculative_decoding_is_turned_off_where_ollama_has_it(version, sent):
    with StandIn(unsure, version=version) as server, connect(settings(server)) as model:
        confidence(model)
    assert [body["options"].get("draft_num_predict") for body in server.sent("/api/generate")] == [sent, sent]


def test_a_masked_server_that_wavers_over_layout_and_spelling_is_still_not_believed():
    tokens = [("{", -0.1), (" ", -6.0), ('"c":"', -0.1), ("k", -0.7), ("7", -1.6), ('"', -0.1), ("}", -6.0)]
    assert collected(*(Chunk(text, tokens=[(text, score)]) for text, score in tokens)).kind("k7") is Scoring.AFTER_MASK


def test_tokens_spell_the_answer_even_when_characters_are_split_or_blanks_are_unscored():
    scores = collected(
        Chunk(" "), Chunk(tokens=[("\ufffd", -1.0)]), Chunk("東", tokens=[("\ufffd", -2.0)]), Chunk("\n")
    )
    assert (scores.tokens, scores.complete) == ([(" 東\n", -3.0)], True)


@pytest.mark.parametrize("rest", [Chunk("50"), Chunk("東"), Chunk("50}", tokens=[("5", -0.1)])])
def test_a_score_is_not_lent_to_the_text_after_it(rest):
    assert not collected(Chunk("9", tokens=[("9", -0.1)]), rest).complete
