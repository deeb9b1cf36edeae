"""National e-invoices, from the file to the record, with no model."""

import base64
from decimal import Decimal
from typing import Annotated, ClassVar

import pytest
from asn1crypto.cms import ContentInfo
from pydantic import BaseModel, create_model

from pipeline import Identifier, Key, Labels, Role, Xml
from pipeline.document import Document
from pipeline.extract import extract
from pipeline.extract.index.xml_paths import from_xml
from pipeline.read import read
from pipeline.schema import load_schema
from pipeline.settings import Settings
from schemas._einvoice import INVOICE, LINE, TAX


def xml(outline):
    """`A{B{1} C{2}}` is `<A><B>1</B><C>2</C></A>`."""
    text, names, word = "", [], ""
    for character in outline:
        if character == "{":
            names.append(word.strip())
            text += f"<{names[-1]}>"
        elif character == "}":
            text += f"{word.strip()}</{names.pop()}>"
        word = "" if character in "{}" else word + character
    return text


def records(data, name="a.xml"):
    parts = read(data.encode() if isinstance(data, str) else data, name, Settings())
    assert [part.error for part in parts if part.error] == []
    return [extract(part.document, load_schema("invoice"), None, None) for part in parts]


def accepted(data, names, name="a.xml"):
    """The named fields, separated by bars."""
    [reading] = records(data, name)
    assert reading.problems == []
    fields = reading.fields | {"amounts": " ".join(line["amount"] for line in reading.fields["lines"])}
    return "|".join(str(fields[name]) for name in names.split())


def waits_for(data):
    [reading] = records(data)
    return [problem["field"] for problem in reading.problems]


def mapped(markers, names, kind, **more):
    fields = {name: (Annotated[kind | None, markers[name]], None) for name in names.split()}
    return create_model("Mapped", **fields, **{name: (hint, None) for name, hint in more.items()})


DETAILS = mapped(
    INVOICE,
    "seller_address buyer_address buyer_tax_id payment_reference cited_invoice_number",
    str,
    taxes=Annotated[list[mapped(TAX, "rate base amount", Decimal)] | None, INVOICE["taxes"]],
    lines=Annotated[list[mapped(LINE, "item_code tax_rate", str)] | None, INVOICE["lines"]],
)
HEAD = "document_type invoice_number issue_date due_date seller_name seller_tax_id buyer_name iban currency"
SUMS = "net_total tax_total total amounts"


def details(text):
    found = from_xml(Document([], [text.encode()]), load_schema(DETAILS))
    rows = {name: [" ".join(map(str, row.values())) for row in found.pop(name)] for name in ("taxes", "lines")}
    return [*found.values(), *rows.values()]


ITALIAN_BODY = xml("""FatturaElettronicaBody{
  DatiGenerali{DatiGeneraliDocumento{TipoDocumento{TD06} Divisa{EUR} Data{2026-03-04} Numero{7/A}
    DatiRitenuta{ImportoRitenuta{200.00}} DatiBollo{ImportoBollo{2.00}}
    DatiCassaPrevidenziale{ImportoContributoCassa{40.00}} ImportoTotaleDocumento{1370.80}}
   DatiFattureCollegate{IdDocumento{3/A}}}
  DatiBeniServizi{
   DettaglioLinee{CodiceArticolo{CodiceValore{P1}} Descrizione{Perizia} Quantita{2.00} PrezzoUnitario{625.00}
    ScontoMaggiorazione{Tipo{SC} Percentuale{20.00}} PrezzoTotale{1000.00} AliquotaIVA{22.00}}
   DettaglioLinee{Descrizione{Anticipi} PrezzoUnitario{100.00} PrezzoTotale{100.00} AliquotaIVA{0.00}}
   DatiRiepilogo{AliquotaIVA{22.00} ImponibileImporto{1040.00} Imposta{228.80}}
   DatiRiepilogo{AliquotaIVA{0.00} ImponibileImporto{100.00} Imposta{0.00}}}
  DatiPagamento{CondizioniPagamento{TP02} DettaglioPagamento{ModalitaPagamento{MP05}
   DataScadenzaPagamento{2026-04-03} ImportoPagamento{1170.80} IBAN{IT60X0542811101000000123456} CodicePagamento{R7}}}}
""")
ITALIAN = xml("""FatturaElettronica{FatturaElettronicaHeader{
  CedentePrestatore{DatiAnagrafici{IdFiscaleIVA{IdPaese{IT} IdCodice{00743110157}}
    Anagrafica{Nome{Nome} Cognome{D'Uno}}}
   Sede{Indirizzo{Via Prova} NumeroCivico{4} CAP{10121} Comune{Torino} Provincia{TO} Nazione{IT}}}
  CessionarioCommittente{DatiAnagrafici{CodiceFiscale{80012345678} Anagrafica{Denominazione{Cliente Srl}}}
   Sede{Indirizzo{Via Due 1} CAP{00100} Comune{Roma} Nazione{IT}}}}}
""").replace("</FatturaElettronica>", f"{ITALIAN_BODY}</FatturaElettronica>")

POLISH = xml("""Faktura{
  Podmiot1{DaneIdentyfikacyjne{NIP{8567346215} Nazwa{Próba S.A.}}
   Adres{KodKraju{PL} AdresL1{ul. Polna 1} AdresL2{00-950 Warszawa}}}
  Podmiot2{DaneIdentyfikacyjne{KodUE{DE} NrVatUE{136695976} Nazwa{Kunde GmbH}} Adres{KodKraju{DE} AdresL1{Weg 2}}}
  Fa{KodWaluty{EUR} P_1{2026-03-04} P_2{FV/7} P_13_1{100.00} P_14_1{23.00} P_14_1W{98.90} P_13_2{50.00} P_14_2{4.00}
   P_13_6_2{10.00} P_15{187.00} RodzajFaktury{VAT} DaneFaKorygowanej{NrFaKorygowanej{FV/3}}
   FaWiersz{P_7{Śruby} Indeks{S1} P_8B{4} P_9A{25.00} P_11{100.00} P_12{23}}
   FaWiersz{P_7{Mapa} P_8B{2} P_9A{30.00} P_10{10.00} P_12{8}}
   FaWiersz{P_7{Klej} P_11{10.00} P_12{0 WDT}}
   Platnosc{TerminPlatnosci{Termin{2026-04-03}} RachunekBankowy{NrRB{61109010140000071219812874}} IPKSeF{123ABC}}}}
""")


def polish(body):
    return POLISH[: POLISH.index("<P_13_1>")] + xml(body) + "</Fa></Faktura>"


SPANISH_INVOICE = xml("""Invoice{
  InvoiceHeader{InvoiceNumber{7} InvoiceSeriesCode{A} InvoiceClass{OO}}
  InvoiceIssueData{IssueDate{2026-03-04} InvoiceCurrencyCode{EUR}}
  TaxesOutputs{Tax{TaxRate{21.00} TaxableBase{TotalAmount{900.00}} TaxAmount{TotalAmount{189.00}}}}
  TaxesWithheld{Tax{TaxRate{15.00} TaxableBase{TotalAmount{900.00}} TaxAmount{TotalAmount{135.00}}}}
  InvoiceTotals{TotalGeneralDiscounts{100.00} TotalGrossAmountBeforeTaxes{900.00} TotalTaxOutputs{189.00}
   TotalTaxesWithheld{135.00} InvoiceTotal{954.00} TotalExecutableAmount{954.00}}
  Items{InvoiceLine{ItemDescription{Planos} Quantity{2} UnitPriceWithoutTax{500.00} GrossAmount{1000.00}
   TaxesWithheld{Tax{TaxRate{15.00}}} TaxesOutputs{Tax{TaxRate{21.00}}} ArticleCode{P1}}}
  PaymentDetails{Installment{InstallmentDueDate{2026-04-03} AccountToBeCredited{IBAN{ES9121000418450200051332}}
   PaymentReconciliationReference{R7}}}}
""")
SPANISH = xml("""Facturae{Parties{
  SellerParty{TaxIdentification{TaxIdentificationNumber{12345678Z}} Individual{Name{Nombre} FirstSurname{Uno}
   SecondSurname{Dos} AddressInSpain{Address{Calle Sol 1} PostCode{41001} Town{Sevilla} CountryCode{ESP}}}}
  BuyerParty{TaxIdentification{TaxIdentificationNumber{DE136695976}} LegalEntity{CorporateName{Kunde GmbH}
   OverseasAddress{Address{Weg 2} PostCodeAndTown{04109 Leipzig} CountryCode{DEU}}}}} Invoices{}}
""").replace("</Invoices>", f"{SPANISH_INVOICE}</Invoices>")

MEXICAN = """<c:Comprobante xmlns:c="urn:example" TipoDeComprobante="I" Serie="A" Folio="7" Fecha="2026-03-04T23:10:00"
 SubTotal="1100.10" Descuento="100.10" Total="1090.00" Moneda="MXN">
 <c:CfdiRelacionados TipoRelacion="01"><c:CfdiRelacionado UUID="AB-3"/></c:CfdiRelacionados>
 <c:Emisor Rfc="GODE561231GR8" Nombre="PRUEBA"/><c:Receptor Rfc="XAXX010101000" Nombre="CLIENTE"/>
 <c:Conceptos><c:Concepto NoIdentificacion="H1" Cantidad="1" Descripcion="Hospedaje" ValorUnitario="1100.10"
   Importe="1100.10" Descuento="100.10"><c:Impuestos><c:Traslados>
   <c:Traslado Base="1000.00" Impuesto="002" TipoFactor="Tasa" TasaOCuota="0.160000" Importe="160.00"/>
 </c:Traslados></c:Impuestos></c:Concepto></c:Conceptos>
 <c:Impuestos TotalImpuestosTrasladados="160.00" TotalImpuestosRetenidos="100.00"><c:Traslados>
  <c:Traslado Base="1000.00" Impuesto="002" TipoFactor="Tasa" TasaOCuota="0.160000" Importe="160.00"/>
 </c:Traslados></c:Impuestos>
 <c:Complemento><ImpuestosLocales TotaldeTraslados="30.00" TotaldeRetenciones="0.00">
  <TrasladosLocales TasadeTraslado="3.00" Importe="30.00"/></ImpuestosLocales>
  <TimbreFiscalDigital UUID="CD-7"/></c:Complemento></c:Comprobante>"""

BRAZILIAN_NOTE = xml("""NFe{infNFe{
  ide{nNF{7} dhEmi{2026-03-04T23:10:00-03:00} tpNF{1} finNFe{1}
   NFref{refNFe{35260316727230000197550010000000031000000031}}}
  emit{CNPJ{16727230000197} xNome{Exemplo Ltda} enderEmit{xLgr{Rua Um} nro{1} xBairro{Centro} xMun{Santos} UF{SP}}}
  dest{CPF{39053344705} xNome{Cliente} enderDest{xLgr{Rua Dois} nro{2} xMun{Natal} UF{RN}}}
  det{prod{cProd{P1} xProd{Tinta} qCom{4.0000} vUnCom{25.00} vProd{100.00} indTot{1}}
   imposto{ICMS{ICMS10{vBC{100.00} vICMS{18.00} vBCST{150.00} pICMSST{18.00} vICMSST{9.00}}}
    IPI{IPITrib{vBC{100.00} pIPI{5.00} vIPI{5.00}}}}}
  det{prod{cProd{P2} xProd{Brinde} vProd{3.00} indTot{0}}}
  total{ICMSTot{vICMS{18.00} vST{9.00} vProd{100.00} vFrete{12.00} vDesc{2.00} vIPI{5.00} vNF{124.00}}}
  cobr{dup{dVenc{2026-04-03} vDup{124.00}}}}}
""")
BRAZILIAN = f"<nfeProc>{BRAZILIAN_NOTE}{xml('protNFe{infProt{cStat{100}}}')}</nfeProc>"

UBL = xml("""Invoice{CustomizationID{urn:cen.eu:en16931:2017} ID{7} IssueDate{2026-03-04} InvoiceTypeCode{380}
  DocumentCurrencyCode{DKK} BillingReference{InvoiceDocumentReference{ID{3}}}
  AccountingSupplierParty{Party{PartyName{Name{Prøve A/S}}
   PostalAddress{StreetName{Vej} BuildingNumber{1} CityName{Odense} PostalZone{5000} Country{IdentificationCode{DK}}}}}
  AccountingCustomerParty{Party{PostalAddress{CityName{Aarhus}} PartyTaxScheme{CompanyID{DK13585628}}
   Person{FirstName{Fornavn} FamilyName{Efternavn}}}}
  PaymentMeans{PaymentID{R7}}
  TaxTotal{TaxAmount{27.50} TaxSubtotal{TaxableAmount{110.00} TaxAmount{27.50} TaxCategory{Percent{25}}}}
  LegalMonetaryTotal{LineExtensionAmount{100.00} TaxExclusiveAmount{110.00} TaxInclusiveAmount{137.50}
   ChargeTotalAmount{10.00} PayableAmount{137.50}}
  InvoiceLine{LineExtensionAmount{100.00}
   Item{Name{Papir} SellersItemIdentification{ID{P1}} ClassifiedTaxCategory{Percent{25}}}}}
""")

CII = xml("""CrossIndustryInvoice{ExchangedDocument{ID{7} TypeCode{380} IssueDateTime{20260304}}
  SupplyChainTradeTransaction{
   IncludedSupplyChainTradeLineItem{SpecifiedTradeProduct{SellerAssignedID{P1} Name{Papier}}
    SpecifiedLineTradeSettlement{ApplicableTradeTax{RateApplicablePercent{19}} Sum{LineTotalAmount{100.00}}}}
   ApplicableHeaderTradeAgreement{
    SellerTradeParty{Name{Probe GmbH} PostalTradeAddress{PostcodeCode{04109} LineOne{Weg 1} CityName{Leipzig}}}
    BuyerTradeParty{PostalTradeAddress{CountryID{DE}} SpecifiedTaxRegistration{ID{DE136695976}}}}
   ApplicableHeaderTradeSettlement{PaymentReference{R7} InvoiceCurrencyCode{EUR}
    ApplicableTradeTax{CalculatedAmount{19.00} BasisAmount{100.00} RateApplicablePercent{19}}
    MonetarySummation{TaxBasisTotalAmount{100.00} TaxTotalAmount{19.00} GrandTotalAmount{119.00}}
    InvoiceReferencedDocument{IssuerAssignedID{3}}}}}
""")

FILES = {"it": ITALIAN, "pl": POLISH, "es": SPANISH, "mx": MEXICAN, "br": BRAZILIAN, "ubl": UBL, "cii": CII}


@pytest.mark.parametrize(
    ("country", "head", "sums"),
    [
        (
            "it",
            "invoice|7/A|2026-03-04|2026-04-03|Nome D'Uno|IT00743110157|Cliente Srl|IT60X0542811101000000123456|EUR",
            "1140.00|228.80|1370.80|1000.00 100.00",
        ),
        (
            "pl",
            "invoice|FV/7|2026-03-04|2026-04-03|Próba S.A.|8567346215|Kunde GmbH|PL61109010140000071219812874|EUR",
            "160.00|27.00|187.00|100.00 50.00 10.00",
        ),
        (
            "es",
            "invoice|A-7|2026-03-04|2026-04-03|Nombre Uno Dos|12345678Z|Kunde GmbH|ES9121000418450200051332|EUR",
            "900.00|189.00|954.00|1000.00",
        ),
        ("mx", "invoice|A-7|2026-03-04|None|PRUEBA|GODE561231GR8|CLIENTE|None|MXN", "1000.00|190.00|1090.00|1000.00"),
        (
            "br",
            "invoice|7|2026-03-04|2026-04-03|Exemplo Ltda|16727230000197|Cliente|None|BRL",
            "110.00|14.00|124.00|100.00",
        ),
        ("ubl", "invoice|7|2026-03-04|None|Prøve A/S|None|Fornavn Efternavn|None|DKK", "110.00|27.50|137.50|100.00"),
    ],
    ids=lambda value: value[:3],
)
def test_rates_discounts_withholding_and_persons_are_read_and_add_up(country, head, sums):
    assert (accepted(FILES[country], HEAD), accepted(FILES[country], SUMS)) == (head, sums)


@pytest.mark.parametrize(
    ("country", "expected"),
    {
        "it": [
            *("Via Prova 4, 10121 Torino TO, IT", "Via Due 1, 00100 Roma, IT", "80012345678", "R7", "3/A"),
            *(["22.00 1040.00 228.80", "0.00 100.00 0.00"], ["P1 22.00", "0.00"]),
        ],
        "pl": [
            *("ul. Polna 1, 00-950 Warszawa, PL", "Weg 2, DE", "DE136695976", "123ABC", "FV/3"),
            *(["23 100.00 23.00", "8 50.00 4.00", "0 10.00 0.00"], ["S1 23", "8", "0 WDT"]),
        ],
        "es": [
            *("Calle Sol 1, 41001 Sevilla, ESP", "Weg 2, 04109 Leipzig, DEU", "DE136695976", "R7"),
            *(["21.00 900.00 189.00"], ["P1 21.00"]),
        ],
        "mx": ["XAXX010101000", "AB-3", ["16 1000.00 160.00", "3.00 30.00"], ["H1 16"]],
        "br": [
            *("Rua Um 1, Centro, Santos SP", "Rua Dois 2, Natal RN", "39053344705", "3"),
            *(["18.00 150.00 9.00", "5.00 100.00 5.00"], ["P1 5.00"]),
        ],
        "ubl": ["Vej 1, 5000 Odense, DK", "Aarhus", "DK13585628", "R7", "3", ["25 110.00 27.50"], ["P1 25"]],
        "cii": ["Weg 1, 04109 Leipzig", "DE", "DE136695976", "R7", "3", ["19 100.00 19.00"], ["P1 19"]],
    }.items(),
)
def test_every_format_gives_addresses_references_and_taxes_by_rate(country, expected):
    assert details(FILES[country]) == expected


@pytest.mark.parametrize(
    ("text", "signed"),
    [
        (ITALIAN.replace("TD06", "TD04"), "-1370.80"),
        (MEXICAN.replace('"I"', '"E"'), "-1090.00"),
        (BRAZILIAN.replace("<finNFe>1", "<finNFe>4").replace("<tpNF>1", "<tpNF>0"), "-124.00"),
        (SPANISH.replace(">OO<", ">OR<").replace("Total>9", "Total>-9").replace("es>900", "es>-900")
         .replace("s>189", "s>-189").replace("Amount>1000", "Amount>-1000"), "-954.00"),
        (UBL.replace("DKK", "MYR").replace(">380<", ">02<"), "-137.50"),
        (polish("P_13_1{10.00} P_14_1{2.30} P_15{12.30} RodzajFaktury{KOR} PrzyczynaKorekty{Rabat}"), "-12.30"),
    ],
    ids=["it", "mx", "br", "es", "malaysia", "pl without its minus"],
)  # fmt: skip
def test_a_credit_note_is_known_by_its_countrys_code(text, signed):
    assert accepted(text, "document_type signed_total") == f"credit_note|{signed}"


@pytest.mark.parametrize(
    ("after", "net", "tax", "total", "kind"),
    [("90.00", "-10.00", "-2.30", "-12.30", "credit_note"), ("110.00", "10.00", "2.30", "12.30", "invoice")],
)
def test_a_polish_correction_is_the_difference_either_way(after, net, tax, total, kind):
    text = polish(f"""P_13_1{{{net}}} P_14_1{{{tax}}} P_15{{{total}}} RodzajFaktury{{KOR}} PrzyczynaKorekty{{Rabat}}
        FaWiersz{{P_7{{Klej}} P_11{{100.00}} StanPrzed{{1}}}} FaWiersz{{P_7{{Klej}} P_11{{{after}}}}}""")
    assert accepted(text, "document_type signed_total amounts") == f"{kind}|{total}|-100.00 {after}"


def test_a_polish_final_invoice_totals_what_its_advances_left():
    text = polish("P_13_1{40.00} P_14_1{9.20} P_15{49.20} RodzajFaktury{ROZ} FaWiersz{P_7{Klej} P_11{100.00}}")
    assert accepted(text, SUMS) == "40.00|9.20|49.20|100.00"
    assert waits_for(text.replace("ROZ", "VAT")) == ["lines"]


@pytest.mark.parametrize(
    "text",
    [
        UBL.replace(">380<", ">02<"),
        UBL.replace(">380<", ">325<"),
        CII.replace(">380<", ">220<"),
        ITALIAN.replace("TD06", "TD99"),
        SPANISH.replace(">OO<", ">XX<"),
        MEXICAN.replace('"I"', '"N"'),
        BRAZILIAN.replace("<cStat>100", "<cStat>302"),
        BRAZILIAN.replace("<tpNF>1", "<tpNF>0"),
        polish("P_13_1{10.00} P_14_1{2.30} P_15{12.30} RodzajFaktury{KOR}"),
    ],
    ids=["02", "pro forma", "order", "it", "es", "payslip", "denied", "goods in", "correction either way"],
)
def test_an_unknown_type_is_no_invoice(text):
    assert waits_for(text) == ["document_type"]


NOTHING_TO_PAY = xml("pag{detPag{tPag{90} vPag{0.00}}}")
INSTALMENTS = xml("cobr{dup{dVenc{2026-04-03} vDup{124.00}}}")
NO_BILLS = {
    "br test system": BRAZILIAN.replace("<finNFe>", "<tpAmb>2</tpAmb><finNFe>"),
    "br goods sent for repair": BRAZILIAN.replace(INSTALMENTS, NOTHING_TO_PAY),
    "br returned by the buyer": BRAZILIAN.replace("<finNFe>1", "<finNFe>4"),
    **{f"it TD{code}": ITALIAN.replace("TD06", f"TD{code}") for code in (*range(16, 24), 27, 28)},
}


@pytest.mark.parametrize("name", NO_BILLS)
def test_a_document_that_is_no_bill_from_its_seller_waits(name):
    assert waits_for(NO_BILLS[name]) == ["document_type"]


BILLS = {
    "br live system": BRAZILIAN.replace("<finNFe>", "<tpAmb>1</tpAmb><finNFe>"),
    "br paid at once": BRAZILIAN.replace(INSTALMENTS, xml("pag{detPag{tPag{01} vPag{124.00}}}")),
    "br paid later": BRAZILIAN.replace(INSTALMENTS, INSTALMENTS + NOTHING_TO_PAY),
    **{f"it TD{code}": ITALIAN.replace("TD06", f"TD{code}") for code in (24, 25, 26)},
}


@pytest.mark.parametrize("name", BILLS)
def test_a_sale_is_an_invoice_however_it_is_paid_or_delivered(name):
    assert accepted(BILLS[name], "document_type") == "invoice"


@pytest.mark.parametrize(
    ("country", "total"), [("it", "1370.80"), ("pl", "187.00"), ("es", "954.00"), ("mx", "1090.00"), ("br", "124.00")]
)
def test_a_total_that_does_not_add_up_waits(country, total):
    assert "total" in waits_for(FILES[country].replace(total, "5" + total))


def test_the_number_of_a_corrected_invoice_makes_no_second_document():
    header = "InvoiceNumber{R-1007} Corrective{InvoiceNumber{F-1003}}"
    assert accepted(SPANISH.replace(xml("InvoiceNumber{7}"), xml(header)), "invoice_number") == "A-R-1007"


def test_two_invoices_in_xml_that_is_not_split_wait():
    class Own(BaseModel):
        number: Annotated[Identifier, Labels("number"), Xml("//Bill/Number")]
        total: Annotated[Decimal, Labels("total"), Role("amount"), Xml("//Bill/Total")]
        key: ClassVar = Key("number")

    text = xml("Bills{Bill{Number{B-1001} Total{10.00}} Bill{Number{B-1002} Total{20.00}}}")
    [part] = read(text.encode(), "a.xml", Settings())
    problems = extract(part.document, load_schema(Own), None, None).problems
    assert [(each["field"], each["code"]) for each in problems] == [("number", "several_documents")]


def test_oioubl_has_its_tax_where_others_have_the_net():
    text = UBL.replace("urn:cen.eu:en16931:2017", "OIOUBL-2.02").replace(
        "ExclusiveAmount>110.00", "ExclusiveAmount>27.50"
    )
    assert accepted(text, SUMS) == "110.00|27.50|137.50|100.00"


def test_an_italian_total_that_is_left_out_is_worked_out():
    assert accepted(ITALIAN.replace(xml("ImportoTotaleDocumento{1370.80}"), ""), "total") == "1368.80"


def test_the_account_of_an_italian_direct_debit_is_not_the_sellers():
    assert accepted(ITALIAN.replace("MP05", "MP19"), "iban") == "None"


def test_a_simplified_italian_invoice_has_its_tax_in_its_lines():
    text = xml("""FatturaElettronicaSemplificata{
      FatturaElettronicaHeader{CedentePrestatore{Denominazione{Bar Prova}}}
      FatturaElettronicaBody{
       DatiGenerali{DatiGeneraliDocumento{TipoDocumento{TD07} Divisa{EUR} Data{2026-03-04} Numero{9}}}
       DatiBeniServizi{Descrizione{Pranzo} Importo{22.00} DatiIVA{Imposta{2.00}}}
       DatiBeniServizi{Descrizione{Cena} Importo{33.00} DatiIVA{Imposta{3.00}}}}}""")
    assert accepted(text, f"seller_name {SUMS}") == "Bar Prova|50.00|5.00|55.00|22.00 33.00"
    assert accepted(text.replace(xml("Imposta{2.00}"), xml("Aliquota{10}")), SUMS) == "None|None|55.00|22.00 33.00"


def test_a_cfdi_with_no_folio_is_known_by_its_uuid():
    assert accepted(MEXICAN.replace('Folio="7"', ""), "invoice_number") == "CD-7"


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        (ITALIAN.replace(ITALIAN_BODY, ITALIAN_BODY + ITALIAN_BODY.replace("7/A", "8/A")), ["7/A", "8/A"]),
        (SPANISH.replace(SPANISH_INVOICE, SPANISH_INVOICE + SPANISH_INVOICE.replace(">7<", ">8<")), ["A-7", "A-8"]),
        (f"<enviNFe xmlns='urn:example'>{BRAZILIAN_NOTE}{BRAZILIAN_NOTE.replace('>7<', '>8<')}</enviNFe>", ["7", "8"]),
    ],
    ids=["it", "es", "br"],
)
def test_a_batch_gives_each_invoice(text, numbers):
    assert [(each.fields["invoice_number"], each.problems) for each in records(text)] == [(n, []) for n in numbers]
    assert from_xml(Document([], [text.encode()]), load_schema("invoice"))["document_type"] == "other"  # Left whole.


def signed(content):
    inner = {"content_type": "data", "content": content}
    data = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    return ContentInfo({"content_type": "signed_data", "content": data}).dump()


def streamed(content):
    """As signing devices write it: with no lengths, and the content in pieces."""
    pieces = b"".join(
        b"\x04" + bytes([len(content[i : i + 100])]) + content[i : i + 100] for i in range(0, len(content), 100)
    )
    pkcs7 = "06092a864886f70d0107"
    head = bytes.fromhex(f"3080 {pkcs7}02 a080 3080 020101 3100 3080 {pkcs7}01 a080 2480")
    return head + pieces + bytes.fromhex("0000 0000 0000 3100 0000 0000 0000")


@pytest.mark.parametrize(
    "wrap",
    [
        signed,
        streamed,
        lambda content: signed(signed(content)),
        lambda content: base64.encodebytes(signed(content)),
        lambda content: b"-----BEGIN PKCS7-----\n" + base64.encodebytes(signed(content)) + b"-----END PKCS7-----\n",
    ],
    ids=["der", "streamed", "signed twice", "base64", "pem"],
)
def test_a_signed_invoice_is_read_as_the_file_inside(wrap):
    assert accepted(wrap(ITALIAN.encode()), "invoice_number total", "a.xml.p7m") == "7/A|1370.80"


@pytest.mark.parametrize(
    ("data", "cause"), [(signed(None), "not the file that was signed"), (signed(b"<a/>" * 9)[:40], "is no signed file")]
)
def test_a_signature_without_its_file_says_so(data, cause):
    [part] = read(data, "a.p7m", Settings())
    assert cause in part.error
