from pipeline.export import reasons
from pipeline.problems import WORDING, problem


def test_the_report_has_words_for_every_code_and_for_no_other():
    assert set(reasons._BY_CODE) == set(WORDING)


def test_a_stamp_is_not_laid_to_the_field_that_carries_its_doubt():
    stamped = problem("unexplained_stamp", "total", page=1, text="VOID")
    assert reasons.in_plain_words(stamped) == "A stamp or a remark on it may change its meaning"
