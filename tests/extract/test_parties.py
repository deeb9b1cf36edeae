"""Who sent a document and to whom, where the page names more than those two."""

import pytest

from pipeline.extract import extract
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, codes, printed, read

END = "\n\nInvoice no: A-17\nInvoice date: 19 March 2026\nTotal  5.00\n" + "\n" * 9


def parties(text, **told):
    reading = read(text, model=Stubborn(**told) if told else None)
    return reading.fields["seller_name"], reading.fields["buyer_name"]


def test_a_weak_caption_below_both_parties_names_a_third():
    text = (
        "Kraft Freight Ltd\n\nOtto Metal Ltd\n1 Works Road\nLeeds LS1 4AP"
        + END
        + "From: Nord Steel Ltd\nTo: Beck Locks"
    )
    assert ("seller_name", "only_guessed") in codes(read(text))
    assert parties(text, seller_name="Kraft Freight Ltd", buyer_name="Otto Metal Ltd") == (
        "Kraft Freight Ltd",
        "Otto Metal Ltd",
    )


def test_a_payment_slip_does_not_swap_them():
    text = "Grafik Huber GmbH" + END + "Konto / Zahlbar an\nGrafik Huber GmbH\nZahlbar durch\nVelo Keller AG"
    assert parties(text) == ("Grafik Huber GmbH", "Velo Keller AG")


@pytest.mark.parametrize("caption", ["Destiné à", "For"])
def test_a_caption_over_an_address_is_not_its_name(caption):
    assert parties(f"Seller: Alder Ltd\n\n{caption}\nSam Ortiz\n5 Elm St\nAustin TX 78701" + END)[1] == "Sam Ortiz"


def test_a_state_is_no_legal_form():
    assert parties("Cedar Soap" + END + "Reno, NV 89501")[0] == "Cedar Soap"


def test_a_captioned_name_keeps_the_word_after_its_legal_form():
    assert parties("Verkäufer: Alder GmbH\nKäufer: Kunden AG Mitte" + END) == ("Alder GmbH", "Kunden AG Mitte")


def test_once_the_model_has_named_the_seller_the_other_address_and_its_number_are_the_buyers():
    text = """
        Camille Faure
        6 rue Pasteur
        35000 Rennes

                                Agence Bleue SAS
                                10 bd Voltaire
                                75011 Paris
                                N° TVA : FR19787878784

        Date : 17 avril 2026
        Total TTC  1 400,00 €
        IBAN : FR14 2004 1010 0505 0001 3M02 606
    """
    fields = read(text, model=Stubborn(seller_name="Camille Faure", buyer_name="Agence Bleue SAS")).fields
    assert (fields["seller_name"], fields["seller_tax_id"]) == ("Camille Faure", None)


def test_a_registration_number_is_no_part_of_the_name_that_a_model_copies():
    text = "KT WONG TRADING (001904043-H)\nDate: 19/03/2026\nTotal  5.00"
    assert (
        read(text, "receipt", Stubborn(merchant="KT WONG TRADING (001904043-H)")).fields["merchant"]
        == "KT WONG TRADING"
    )


def test_the_address_follows_the_name_that_the_model_settles_on():
    text = "RELAIS TOTAL OULMES\nAUTOROUTE RABAT MEKNES\n15000 KHEMISSET\nLE 30/03/2018 A 12:36\nTOTAL  56.00"
    reading = read(text, "receipt", Stubborn(merchant="RELAIS TOTAL OULMES"))
    assert (reading.fields["address"], reading.problems) == ("AUTOROUTE RABAT MEKNES 15000 KHEMISSET", [])


def test_the_country_at_the_end_of_an_address_is_no_party():
    text = "Facture n° 12\nAulne SARL\n6 rue Pasteur\n35000 Rennes\n\nEtats Unis\n250 Park Road\n94134 Lakeside\n"
    assert read(text + "\nDate : 17 avril 2026\nTotal TTC  14,00 €").fields["buyer_name"] != "Etats Unis"


def test_one_name_for_both_parties_means_review():
    text = "From: Alder Ltd\nBill to: Birch Ltd\nInvoice no: 7\nDate: 19 March 2026\nTotal  5.00"
    assert ("buyer_name", "same_parties") in codes(read(text, fixed={"seller_name": "Birch Ltd"}))


@pytest.mark.parametrize(("below", "kept"), [("Bienvenido", ""), ("Madrid Centro.", " Madrid Centro.")])
def test_a_district_below_the_town_is_part_of_the_address_and_a_greeting_is_not(below, kept):
    text = f"Aliso S.L.\nCalle Mayor 96\n28013 Madrid\n{below}\nFecha: 19/03/2026\nTotal  27,90 €"
    assert read(text, "receipt").fields["address"] == f"Calle Mayor 96 28013 Madrid{kept}"


def test_a_legal_form_that_is_known_only_in_part_is_kept_whole():
    assert parties("Seller: Alder Ltd\n\nBill to:\nBirch Print Ltd. Şti.\n5 Elm St" + END)[1] == "Birch Print Ltd. Şti."


@pytest.mark.parametrize(
    ("sentence", "iban"),
    [("Your credit limit is 40.00.", "DE89370400440532013000"), ("The amount will be debited.", None)],
)
def test_a_sentence_above_an_account_makes_it_the_readers_only_if_it_is_debited(sentence, iban):
    assert (
        read(f"Seller: Alder Ltd{END}{sentence}\nIBAN: DE89 3704 0044 0532 0130 00\n\n\n\n\n.").fields["iban"] == iban
    )


@pytest.mark.parametrize("fact", ["Payment due May 29, 2026", "Raised on 29 May 2026", "Order no: 4711"])
@pytest.mark.parametrize(("name", "buyer"), [("Birch Optics LLC", "Birch Optics LLC"), ("Birch Optics", None)])
def test_another_caption_and_its_value_after_the_buyers_caption_are_no_name(fact, name, buyer):
    assert parties(f"Seller: Alder Ltd\n\nCustomer: {fact}\n{name} Customer no K-5712" + END)[1] == buyer


def test_an_unknown_title_above_the_buyers_address_is_no_name():
    lines = ["Alder Textiles Ltd", "82 Fen Road", "Leeds LS1 4AP", "", "Reckoning", "", "Birch Logistics"]
    lines += ["20 Elm Road", "Bristol BS1 9ZQ", "", "Invoice date: 19 March 2026", "Total 5.00"]
    page = printed(*((5 + 1.3 * at, (5, text)) for at, text in enumerate(lines) if text))
    assert extract(page, load_schema("invoice"), None, None).fields["buyer_name"] == "Birch Logistics"


@pytest.mark.parametrize("total", [[(5, "Total: EUR 120.00")], [(5, "Total"), (60, "EUR 120.00")]])
def test_the_buyers_block_ends_at_the_totals(total):
    lines = ["Alder Ltd", "Invoice no: A-17", "Invoice date: 19 March 2026", "Bill to:", "Birch Ltd", "2 High Street"]
    rows = [*([(5, text)] for text in lines), total, [(5, "IBAN: DE89370400440532013000")]]
    page = printed(*((5 + 2 * at, *cells) for at, cells in enumerate(rows)))
    assert extract(page, load_schema("invoice"), None, None).fields["iban"] == "DE89370400440532013000"
