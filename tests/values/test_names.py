import pytest

from pipeline.values.names import stem


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Alder Paper Ltd", "ALDER PAPER LIMITED"),
        ("The Alder Company, Inc.", "Alder Co."),
        ("Alder & Birch LLP", "Alder and Birch"),
        ("Müller Bau GmbH & Co. KG", "Mueller-Bau"),
        ("Van Dijk B.V.", "Van Dijk bv"),
        ("SARL Dupré", "Dupre S.A.R.L."),
        ("Kedai Maju Sdn. Bhd.", "KEDAI MAJU S/B"),
    ],
)
def test_spellings_of_one_name_have_one_stem(one, other):
    assert stem(one) == stem(other)


@pytest.mark.parametrize(("one", "other"), [("Alder Paper Ltd", "Alder Print Ltd"), ("Sasha", "ha"), ("AG", "SA")])
def test_other_names_have_other_stems(one, other):
    assert stem(one) != stem(other)
