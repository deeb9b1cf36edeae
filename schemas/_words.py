"""What invoices and receipts print, in English, German, French, Spanish, Italian, Dutch, Portuguese and a few more.

Labels are matched within a caption, so "incl vat" also fits "Total sales (incl. VAT 20%)".
"""

from _titles import CREDIT_TITLES, INVOICE_TITLES

from pipeline import Labels, Shape

_ORDER = "order, po, purchase, bestell, bestellung, auftrag, commande, bc, pedido, ordine, bestel, encomenda"
_DELIVERY = (
    "delivery, delivered, delv, shipping, shipped, ship, lieferung, lieferschein, liefer, livraison, entrega, albarán,"
    "consegna, ddt, levering"
)
_CUSTOMER = "customer, client, buyer, your, kunde, kunden, käufer, ihre, ihr, votre, cliente, su, klant, uw, odběratel"
_REFERRED = (
    "original, previous, related, preceding, reference, bezug, ursprüngliche, associée, origine, précédente,"
    "correction, corrige, remplace,"
    "against, cancels, corrects, credited, zur, zu, stornieren, annule, rectifica, rectificada, betreft, vedr"
)

NUMBER = Labels(
    "invoice number, invoice no, invoice nr, invoice num, invoice id, inv no, inv nr, bill no, bill number,"
    "invoice reference, invoice ref, credit no, credit number, credit memo no, credit memo number, credit note no,"
    "credit note number, rechnungsnummer, rechnungsnr, rechnung nummer, rechnung nr, re nr, rg nr,"
    "gutschrift nr, gutschriftsnummer, rechnungskorrektur nr, facture n, facture no, facture numéro, n facture,"
    "n de facture, no de facture, no facture, numéro de facture, numéro de la facture, avoir n, factura n, factura no,"
    "número de factura, n de factura, no de factura, n factura, no factura, número factura, fattura n, fattura nr,"
    "numero fattura, n fattura, factuurnummer, factuurnr, factuur no, fatura n, fatura no, número da fatura,"
    "číslo faktury, faktura č, faktura číslo, faktura nr, faktura vat nr, vat invoice no, vat invoice number,"
    "fakturanr, kreditnotanr, laskun numero, fakturanummer, 請求書番号, 請求番号, 发票号码",
    weak=f"{INVOICE_TITLES}, {CREDIT_TITLES}, receipt, receipt no, receipt number, document no, document number,"
    "doc no,"
    "beleg nr, belegnummer, folio no, número, numéro, nummer datum, numero documento, número do documento",
    never=f"{_ORDER}, {_DELIVERY}, {_CUSTOMER}, {_REFERRED}, account, vat, tax id, tel, phone, fax, page",
)
ORDER_NUMBER = Labels(
    "order number, order no, order nr, order id, purchase order, purchase order no, purchase order number, po number,"
    "po no, your order, bestellnummer, bestell nr, ihre bestellung, n de commande, numéro de commande, bon de commande,"
    "commande n, n bc, número de pedido, n pedido, pedido n, numero ordine, ordine n, ordernummer, bestelnummer,"
    "número do pedido, číslo objednávky, 注文番号",
    weak="order, po, bestellung, commande, pedido, ordine, bestelling, encomenda",
    never="box",
)
_DUE = (
    "due date, date due, due on, due by, payment due, pay by, payable by, pay before, payable before, on or before,"
    "pay until, remit until, fällig, fälligkeit, fälligkeitsdatum, fälligkeitstag, zahlbar bis, bis zum,"
    "bis spätestens, zahlungsziel,"
    "zahlung bis, ohne abzug, ohne abzug bis, netto bis, scadenze, fecha de vto para el pago,"
    " échéance, à régler avant, à payer avant, règlement avant, date limite, payable avant,"
    "vencimiento, fecha límite, scadenza, pagare entro, vervaldatum, betalen voor, uiterste betaaldatum, vencimento,"
    "splatnost, splatnosti, termin płatności, förfallodatum, forfaldsdato, forfallsdato, eräpäivä, 支払期限, 支払期日"
)
_NOT_ISSUED = (
    f"{_ORDER}, {_DELIVERY}, {_REFERRED}, abschlagsrechnung, service, period, start, end, expiry, expires, valid,"
    "birth, next, print,"
    "printed, bestelldatum, lieferdatum, leistungsdatum, leistungs, leistungszeitraum, zeitraum, auftragsdatum,"
    "début, fin, période, periodo, orderdatum, besteldatum, leverdatum"
)
ISSUE_DATE = Labels(
    "invoice date, date of invoice, date of issue, issue date, date issued, issued, invoiced on, billing date,"
    "bill date, document date, credit note date, credit memo date, credit date, receipt date, tax point,"
    "rechnungsdatum, belegdatum,"
    "ausstellungsdatum, ausgestellt am, gutschriftsdatum, rechnung vom, rechnung nr vom, gutschrift nr vom,"
    "rechnungskorrektur nr vom, date de facture, date de la facture, date facture, date de facturation,"
    "date d'émission, émise le, émis le, facture du, facture n du, fecha de factura, fecha factura, fecha de emisión,"
    "fecha de expedición, data fattura, data documento, data di emissione, data emissione, fattura n del,"
    "factuurdatum, data de emissão, data da emissão, emissão, data da fatura, datum vystavení, datum vydání,"
    "data wystawienia,"
    "invoice date delivery date, invoice tax date, rechnungs und lieferdatum, rechnungsdatum lieferdatum,"
    "laskun päivä, fakturadato, fakturadatum, 発行日, 請求日, 开票日期",
    weak="date, dated, date time, date paid, paid on, payment date, datum, den, vom, le, fecha, data, dato,"
    "tarikh, dt, 日付",
    never=_NOT_ISSUED,
)
DUE_DATE = Labels(_DUE, weak="due, avant le", never="skonto, discount, escompte, vom, gültig, lieferung, zeitraum")

_LEGAL_FORMS = (
    r"(?i:g?gmbh(?: (?:&|und|\+) co\.? ?kg)?|(?:pty\.?|pte\.?|pvt\.?|private|co\.,?) (?:ltd\.?|limited)|ltd\.?|limited"
    r"|llc|llp|plc|inc\.?|incorporated|corp\.?|corporation|sdn\.? ?bhd\.?|bhd\.?|berhad|s/b|s\.?a\.?r\.?l\.?|sasu?|eurl"
    r"|s\.?r\.?l\.?|s\.p\.a\.?|s\.l\.u?\.?|s\.?a\.? de c\.?v\.?|s\.a\.(?:s\.?)?|s\.à ?r\.l\.?"
    r"|[bn]\.v\.?|v\.o\.f\.?|bvba|sprl|ltda?\.?|eireli"
    r"|s\.r\.o\.?|a\.s\.|sp\. z o\.o\.?|w\.l\.l\.?|e\.[kv]\.|ohg|gbr|mbh|ug \(haftungsbeschränkt\))"
    r"|(?:NV|AS)(?! \d{5})|AG|KG|SE|SA|SL|BV|AB|A/S|ApS|Oy|SpA|Lda\.?|a\.G\.|UG"
)
_WORD = r"(?:[A-ZÀ-ÞĀ-Ž\d()]|[a-z]+-?[A-Z.])[^\s,:;|•·]*"
_NAME = (
    rf"(?<!\S)(?![()]|\d{{3,}}\W){_WORD}(?: (?:(?:[&+]|and|und|et|de|des|du|la|of|van|von|für|[ey]) )*{_WORD}){{0,6}}?"
)
_OPENING = r"^[A-ZÀ-Þ][^\W\d]+(?: [a-zà-ÿ\d']+){1,3}"  # As in "Les petits pains SARL".
_WRAPPED = rf"^(?P<wrapped>(?:(?i:co\.?|& \w+|\(\w+\)) )*(?:{_LEGAL_FORMS})(?: (?:{_LEGAL_FORMS}))?)(?=$| \()"
COMPANY = Shape(
    rf"{_WRAPPED}|(?:{_NAME}|{_OPENING}),?(?: |(?<=\)))(?:{_LEGAL_FORMS})(?![\w-])"
    rf"(?: (?:{_LEGAL_FORMS})(?![\w-]))?"
    r"|[^\s:：]*(?:株式会社|有限会社|有限公司)\S*"
)
STREET = Shape(
    r"(?i)^(?:no\b|lot\b|unit\b|level\b|suite\b|shop \d|#|[a-z]{0,3}-?\d+[a-z]?(?:-\w+)*[ ,.]+[a-z\d])"
    r"|\b(?:street|st\.|road|rd"
    r"|avenue|ave|lane|drive|blvd|floor|flr|jalan|jln|lorong|persiaran|taman|menara|wisma|bangunan|rue|boulevard|calle"
    r"|avenida|plaza|via|viale|piazza|corso|rua)\b|(?:str\.|stra(?:ss|ß)e|weg|platz|allee|gasse|straat|laan|plein) ?\d"
)
_NO_NAMES = (
    "receipt, site, store no, welcome, thank you, thanks, page, copy, original, duplicate, logo, paid,"
    "description, date, total, cashier, tel,"
    "phone, fax, gst, vat, reg, registration, willkommen, danke, seite, datum, bienvenue, merci, página, pagina,"
    "bank, copyright, powered by, posted, invoice no, amtsgericht,"
    "banque, banco, banca"
)
SELLER = Labels(
    "seller, supplier, vendor, sold by, bill from, billed from, invoice from, issued by, provided by, service provider,"
    "zahlbar an, pagabile a, seller information, informationen zum verkäufer,"
    "remit to, payable to, payment to, verkäufer, verkauft von, vendu par, vendido por, venduto da, verkocht door,"
    "lieferant, rechnungssteller, rechnungsersteller,"
    "rechnungsaussteller, fournisseur,"
    "émetteur, prestataire, proveedor, emisor, fornitore, cedente, cedente prestatore, leverancier, fornecedor,"
    "emitente, prestador, dodavatel, prodejce, sprzedawca, 発行元, 請求元",
    weak="from, absender, bénéficiaire, beneficiary",
    never=_NO_NAMES,
)
BUYER = Labels(
    "bill to, billed to, bill to address, billing address, invoice to, invoiced to, invoice address, sold to, buyer,"
    "zahlbar durch, pagabile da, adressé à, prepared for, billing details, informationen zum käufer,"
    "issued to, recipient, käufer, leistungsempfänger, rechnungsempfänger, rechnung an, rechnungsadresse,"
    "rechnungsanschrift, facturé à, facturer à, facture à, adresse de facturation, adresse du client,"
    "information client, informations client, customer details, customer information, acheteur,"
    "destinataire, facturar a, facturado a, destinatario, intestatario, cessionario, cessionario committente,"
    "factuuradres, factuur aan, tomador, faturar a, odběratel, kupující, nabywca, 請求先",
    weak="customer, customer name, client, to, kunde, empfänger, auftraggeber, an, cliente, spett.le, klant, aan,"
    "for, herrn, herr, frau, monsieur, madame, shipping details,"
    "ship to, deliver to, delivery address, shipping address, consignee, lieferadresse, lieferanschrift,"
    "warenempfänger, adresse de livraison, dirección de envío, dirección de entrega, destinazione,"
    "indirizzo di spedizione, indirizzo di consegna, afleveradres, leveradres, bezorgadres, morada de entrega",
)
ADDRESS = Labels(
    never="tel, phone, fax, email, gst, vat, reg, registration, company no, co no, roc, ust, steuernummer, siret, date,"
    "cashier, table, order, cash, open, hours, member"
)
TAX_ID = Labels(
    "vat number, vat no, vat id, vat reg, vat reg no, vat registration, vat registration number, vat registration no,"
    "tax id, tax number, gstin, gst no, gst id, gst number, gst reg no, abn, ein, ust id, ust idnr, ust id nr,"
    "ust identnr, uid,"
    "uid nr, umsatzsteuer id, umsatzsteuer identifikationsnummer, mwst nr, n tva, n de tva, numéro de tva,"
    "tva intracommunautaire, tva intra, nif, cif, rfc, partita iva, p iva, btw nummer, btw nr, btw id, cnpj, nipc, dič,"
    "nip, cvr, cuit, rut, nit, ruc, trn, contribuinte, 登録番号",
    weak="vat, tva, btw, iva, mwst",
    never=_CUSTOMER,
)
IBAN = Labels(
    "iban",
    never=f"{_CUSTOMER}, debited, direct debit, abgebucht, abbuchen, eingezogen, lastschrift, bankeinzug, mandat,"
    "mandatsreferenz, gläubiger, ihrem konto, prélevé, prélevée, prélèvement, domiciliación, addebito, incasso,"
    "afgeschreven, geïncasseerd, debitado, cargado, addebitato",
)
CURRENCY = Labels("currency, amounts in, währung, devise, moneda, divisa, valuta, moeda, měna")

_TAX = "vat, tax, taxes, gst, hst, sst, mwst, ust, steuer, tva, iva, btw, dph, moms"
_WITH = "incl, including, inclusive, inclusive of, inc, with, after, inkl, inklusive, mit, con, com, inclusief, vč"
_WITHOUT = (
    "not including, not incl,"
    "excl, excl of, excluding, exclusive of, excluded, ex, before, without, w/o, exkl, ohne, hors, sin, senza, sem,"
    "exclusief, bez"
)
_TAXED, _UNTAXED = (
    ", ".join(f"{word} {tax}" for word in words.split(",") for tax in _TAX.split(","))
    for words in (_WITH + ", incl of", _WITHOUT)
)
_COUNTS = "qty, quantity, items, item, pcs, weight, hours, points, savings, saved, menge, gewicht, quantité, poids"
_DISCOUNT = (
    "discount, disc, rebate, coupon, rabatt, rabattbetrag, nachlass, abschlag, abschläge, skonto, remise, descuento,"
    "sconto, korting, desconto"
)
_SHIPPING = (
    "shipping, freight, postage, delivery, handling, carriage, surcharge, service charge, serv charge,"
    "service chg, fee, fees, tip,"
    "gratuity, versand, versandkosten, porto, fracht, frachtbetrag, transportkosten, verpackung, zuschlag,"
    "zuschläge, pfand, port, frais, livraison,"
    "envío, portes, recargo, cuota r e, spese, verzending, disbursements,"
    "spedizione, trasporto, bollo, verzendkosten, frete"
)
_ROUNDING = (
    "rounding, round off, round adj, rnd, adjustment, adj, rundung, arrondi, redondeo, arrotondamento, afronding,"
    "zaokrouhlení, öresavr, öresavrundning"
)
_CASH = (
    "cash, tendered, tender, received, bar, gegeben, espèces, efectivo, entregado, contanti, contant, dinheiro, tunai"
)
_CHANGE = "change, rückgeld, zurück, rendu, monnaie, cambio, resto, wisselgeld, troco, baki"
_PAID = (
    "paid, payment, payments, prepaid, prepayment, deposit, advance, anzahlung, anzahlungen, zahlungen, bezahlt,"
    "abschlagszahlungen, acompte, payé,"
    "réglé, pagado, anticipo, acconto, pagato, betaald, pago"
)
_EARLIER = (
    "previous balance, balance forward, brought forward, last bill, past due, arrears, saldovortrag, ancien solde,"
    "solde précédent, opening balance, saldo anterior, saldo precedente, vorig saldo"
)
_WITHHELD = "withholding, withheld, tds, irpf, retención, ritenuta, retenção, retenue"
_DUE_AMOUNT = (
    "amount due, balance due, total due, due payable, amount payable, please pay, to pay, outstanding, residual,"
    "zahlbetrag, zu zahlen, zu zahlender, fälliger betrag, restbetrag, restforderung, nachzahlung, att betala,"
    "payable amount, à payer, solde dû, reste à payer, a pagar,"
    "pendiente, da pagare, netto a pagare, te betalen, openstaand, k úhradě, do zapłaty"
)
_TOTAL = (
    "total, total amount, total amt, total price, total sales, summe, gesamt, totale, totaal, celkem, razem, jumlah"
)
_SUBTOTAL = "subtotal, sub total, zwischensumme, sous total, subtotale, subtotaal, 小計"

NET = Labels(
    f"{_UNTAXED}, net total, total net, net amount, untaxed amount, taxable value, taxable amount,"
    "tax exclusive amount, nettobetrag,"
    "nettosumme, summe netto, gesamt netto, total netto, gesamtbetrag netto, steuerbasisbetrag, total ht, montant ht,"
    "net ht, base imponible, importe neto, monto neto, imponibile,"
    " totale netto, valor líquido, base tributável, základ",
    weak=f"{_SUBTOTAL}, net, netto, ht, goods total, warenwert, positionssumme, neto",
    never=f"{_COUNTS}, {_TAXED}, {_DUE_AMOUNT}, ttc",
)
TAX = Labels(
    "total tax, tax total, tax amount, sales tax, total vat, vat total, vat amount, total gst, gst amount, gst payable,"
    "steuerbetrag, umsatzsteuer, mehrwertsteuer, mwst betrag, summe mwst, total tva, montant tva, total taxes,"
    "total iva, cuota iva, importe iva, totale iva, importo iva, totale imposta, btw bedrag, totaal btw, valor iva,"
    "消費税",
    weak=f"{_TAX}, igst, cgst, sgst, pst, qst, tps, tvq, alv, ausgangssteuer, includes gst, includes vat,"
    "davon mwst, enthaltene mwst, dont tva, total includes gst, versicherungsteuer, impuesto, impuestos, imposta,"
    "imposto, zzgl mwst,"
    "zzgl ust",
    never=f"{_TAXED}, {_UNTAXED}, {_DISCOUNT}, {_PAID}, {_EARLIER}, base, basis, taxable, no, nr, id, number,"
    "reg, invoice, rate, ttc, ht, netto, brutto,"
    "nettobetrag, bruttobetrag, subtotal",
)
TOTAL = Labels(
    f"{_TAXED}, grand total, invoice total, total invoice, invoice amount, total for this invoice, new charges,"
    "tax inclusive amount, total this invoice, total this bill, total for this bill, "
    "total current charges, current charges,"
    "charges this period, total gross,"
    "gross total, total payable, total rounded, rounded total, nett total, gesamtbetrag, rechnungsbetrag, bruttobetrag,"
    "bruttosumme, endbetrag, endsumme, gesamtsumme, rechnungssumme, rechnungstotal, summe brutto, gutschriftsbetrag,"
    "total ttc, montant ttc, montant total, total factura, importe total, totale fattura, totale documento,"
    "importo totale, totale complessivo, totaalbedrag, factuurbedrag, factuurtotaal, total da fatura, total da nota,"
    "total geral, 合計, 請求金額",
    weak=f"{_TOTAL}, gross, brutto, ttc, valor total, amount paid",
    never=f"{_COUNTS}, {_UNTAXED}, {_SUBTOTAL}, {_DISCOUNT}, {_SHIPPING}, {_CASH}, {_CHANGE}, {_DUE_AMOUNT}, previous,"
    "page, carried forward, übertrag, seite, ht, netto, zuschläge, total tax, tax total, total vat, total gst",
)
AMOUNT_DUE = Labels(_DUE_AMOUNT, weak="balance, due, saldo, solde", never=_EARLIER)

DISCOUNTS_AND_CHARGES = Labels(_DISCOUNT, _SHIPPING, _WITHHELD, "charge, allowance")
ROUNDING = Labels(_ROUNDING)
PAID = Labels(_PAID, _EARLIER, _WITHHELD, never="fee, terms, method")
CASH = Labels(_CASH, "payment, paid amount, amount paid, paid", never=f"{_CHANGE}, sales, sale, bill")
CHANGE = Labels(_CHANGE)
AFTERWARDS = Labels(_ROUNDING, "tip, gratuity, trinkgeld, pourboire, propina, savings, voucher")
BEFORE_TAX = Labels(_SUBTOTAL, _UNTAXED, "net total, net amount, total ht, netto")
CARD = Labels(
    "visa, contactless, credit, ewallet, mastercard, master, amex, card, debit, karte, kartenzahlung, girocard,"
    "carte, cb, tarjeta, carta, pin,cartão"
)
BEFORE_ROUNDING = Labels(_TOTAL, _SUBTOTAL, _TAXED, never=f"{_COUNTS}, {_UNTAXED}")
RECEIPT_TOTAL = Labels(
    "total rounded, rounded total, total after rounding, after adj, grand total, nett total, total payable,"
    "total amt payable, total amount payable, amount charged, total due, to pay, zu zahlen, gesamtbetrag, total ttc,"
    "net à payer, total a pagar, totale complessivo, te betalen, 合計",
    weak=f"{_TOTAL}, {_TAXED}, net total, net amt, net amount, nett, total gross, amount due, balance due,"
    "fuel sale, sale amount, betrag, montant,"
    "importe,"
    "valor total",
    never=f"{_COUNTS}, {_UNTAXED}, {_DISCOUNT}, {_CASH}, {_CHANGE}, total tax, tax total, total gst, gst total,"
    "total vat,"
    "gst payable, supplies, ht, netto",
)
