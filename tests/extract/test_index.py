import pytest

from pipeline import values
from pipeline.extract.index.text_search import TextSearch
from pipeline.values.base import FIGURE


@pytest.mark.parametrize(
    ("wanted", "printed", "found"),
    [
        ("Alder Ltd.", "From ALDER LTD. and alder-ltd", ["ALDER LTD.", "alder-ltd"]),
        ("#17", "No #17, not 170 or A17", ["#17"]),
        ("Alder Ltd", "Alder     Ltd", []),
        ("Alder Ltd", "Balder Ltd\nAlder\nLtd", ["Alder\nLtd"]),
        ("Işık İnşaat", "İİ IŞIK İNŞAAT", ["IŞIK İNŞAAT"]),
        ("Παπάς Α.Ε.", "ΠΑΠΆΣ ΑΕ", ["ΠΑΠΆΣ ΑΕ"]),
        ("山田商事", "株式会社山田商事御中", ["山田商事"]),
        ("1 1", "1 1 1", ["1 1"]),
        ("--", "-- 1", []),
    ],
)
def test_a_text_is_found_in_any_case_and_spacing_but_not_within_a_word(wanted, printed, found):
    assert [printed[start:end] for start, end in TextSearch(printed).find(wanted)] == found


@pytest.mark.parametrize("text", ["7", "120", "1.10", "12,03", "1.012,24", "10 112,24", "999,999.99", "1.101.24"])
def test_the_cells_that_searches_pass_over_hold_nothing_that_they_look_for(text):
    assert FIGURE.fullmatch(text)
    assert not any(values.find(kind, text) for kind in ("date", "datetime", "iban", "tax_id", "percent", "currency"))
