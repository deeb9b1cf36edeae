"""A line of an invoice, and the headings of its columns."""

from decimal import Decimal
from typing import Annotated, ClassVar

from _einvoice import LINE
from pydantic import BaseModel

from pipeline import Labels, Product, Totals

_CODES = (
    "code, sku, ean, gtin, hsn, sac, ref, reference, nr, no, number, nummer, artikelnummer, id, pos, codigo, codice,"
    "cod, referencia, kod, date, datum, fecha, data"
)
_TAXES = (
    "vat amount, tax amount, vat rate, tax rate, total tax, total vat, gst amount, gst rate, cgst, sgst, igst,"
    "steuersatz, steuerbetrag, mwst betrag, ust betrag, mwst satz, montant tva, total tva, taux tva, taux de tva,"
    "importe iva, cuota iva, importo iva, aliquota, btw bedrag, btw tarief, valor iva, valor icms, valor ipi"
)
_DISCOUNTS = "discount, disc, rabatt, nachlass, remise, descuento, dto, sconto, korting, desconto, sleva, rabat"

DESCRIPTION = Labels(
    "description, desc, item description, item name, product name, particulars, beschreibung, bezeichnung,"
    "artikelbezeichnung, artikelbeschreibung, leistungsbeschreibung, désignation, libellé, intitulé, descripción,"
    "concepto, descrizione, omschrijving, beschrijving, descrição, designação, discriminação, popis, označení, název,"
    "nazwa, opis, beskrivning, beskrivelse, benämning, 品名, 品目, 摘要",
    weak="item, items, product, products, service, services, details, detail, title, name, activity, task, goods, plan,"
    "charges, artikel, produkt, leistung, leistungen, position, text, article, articles, produit, produits, prestation,"
    "prestations, artículo, producto, servicio, detalle, articolo, prodotto, servizio, dienst, artigo, produto,"
    "serviço, položka",
    never=_CODES,
)
QUANTITY = Labels(
    "quantity, qty, qnty, quant, menge, anzahl, anz, quantité, qté, cantidad, cant, quantità, qtà, q.tà, aantal,"
    "hoeveelheid, quantidade, qtd, qtde, množství, počet, ilość, antal, 数量",
    weak="units, hours, hrs, days, pcs, count, shipped, usage, stück, stk, stunden, std, nombre, nb, heures, unidades,"
    "uds, horas, ore, uren, stuks",
    never=f"{_TAXES}, {_DISCOUNTS}, backordered, back order",
)
UNIT_PRICE = Labels(
    "unit price, unit cost, unit rate, unit amount, price per unit, price each, net price, item price, einzelpreis,"
    "stückpreis, e-preis, ep, nettopreis, vk-preis, prix unitaire, prix unit, prix uni, pu, p.u., puht,"
    "precio unitario, precio unidad, prezzo unitario, importo unitario, prijs per stuk, stuksprijs, stukprijs,"
    "eenheidsprijs, preço unitário, preço unit, valor unitário, valor unit, v.unit, jednotková cena, cena za mj,"
    "cena jedn, à-pris, 単価",
    weak="price, rate, each, cost, fee, preis, satz, einzel, prix, tarif, taux, precio, tarifa, prezzo, prijs, tarief,"
    "preço, cena, pris",
    never=f"{_TAXES}, {_DISCOUNTS}",
)
AMOUNT = Labels(
    "amount, total, subtotal, sub total, line total, total price, extended, extended price, ext price, extension,"
    "net amount, net value, net worth, taxable value, betrag, gesamt, gesamtpreis, g-preis, gesamtbetrag, summe,"
    "nettobetrag, zeilenbetrag, positionsbetrag, montant, prix total, sous total, importe, precio total, importo,"
    "totale, prezzo totale, imponibile, bedrag, totaal, subtotaal, totaalprijs, valor total, preço total, v.total,"
    "montante, celkem, cena celkem, částka, wartość, belopp, beløb, 金額",
    weak="net, gross, value, sum, price, cost, fee, charge, netto, brutto, wert, preis, prix, precio, neto, prezzo,"
    "valore, prijs, valor, preço, cena",
    never=f"{_TAXES}, {_DISCOUNTS}",
)
TOTALS = Totals(
    "payment, paid, deposit, total, totals, subtotal, sub total, grand total, net total, net amount,"
    "invoice total, goods total, order total, tax total, tax amount, vat total, vat amount, gst total, gst amount,"
    "amount due, balance, untaxed amount, taxable value, taxable amount, summe, zwischensumme, gesamt, gesamtbetrag,"
    "gesamtsumme, nettobetrag, nettosumme, netto, warenwert, rechnungsbetrag, rechnungssumme, positionssumme,"
    "bruttosumme, bruttobetrag, zahlbetrag, "
    "endbetrag, sous total, montant ht, montant total, montant ttc, base ht, net à payer, base imponible,"
    "importe total, suma, totale, subtotale, imponibile, totaal, subtotaal, totaalbedrag, te betalen, valor total,"
    "soma, celkem, součet, razem, summa, 小計, 合計",
    skip="tps, tvq, qst, carried forward, brought forward, balance forward,"
    "carry over, continued, page, übertrag, seite, von,"
    "report, à reporter, suma y sigue, suma anterior, página, riporto, riportare, pagina, van vorige,"
    "a transportar, net, tax, taxes, sales tax, vat, gst, hst, pst, cgst, sgst, igst, incl, excl, including, plus,"
    "mwst, ust, umsatzsteuer, mehrwertsteuer, steuer, steuerbetrag,"
    "zzgl, inkl, tva, iva, impuestos, imposta, btw, dph, 消費税",
)


class Line(BaseModel):
    description: Annotated[str, DESCRIPTION, LINE["description"]]
    quantity: Annotated[Decimal | None, QUANTITY, LINE["quantity"]] = None
    unit_price: Annotated[Decimal | None, UNIT_PRICE, LINE["unit_price"]] = None
    amount: Annotated[Decimal, AMOUNT, LINE["amount"]]

    checks: ClassVar = [Product("quantity", "unit_price", equals="amount")]
    totals: ClassVar = TOTALS
