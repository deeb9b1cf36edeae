"""What invoices and receipts call themselves, and what their look-alikes do."""

from pipeline import Labels, Shape, Titles

INVOICE_TITLES = (
    "invoice, tax invoice, bill, rechnung, facture, factura, fattura, factuur, fatura, nota fiscal, faktura, danfe,"
    "honorarnote, note d'honoraires, daňový doklad, lasku, számla, 請求書, 发票"
)
CREDIT_TITLES = (
    "credit note, credit memo, credit invoice, adjustment note, gutschrift, rechnungskorrektur, stornorechnung,"
    "korrekturrechnung, avoir, note de crédit, nota de crédito, factura rectificativa, nota di credito, creditnota,"
    "creditfactuur, dobropis, kreditnota"
)
RECEIPT_TITLES = (
    "receipt, cash sale, cash sales, cash bill, guest check, simplified tax invoice, quittung, kassenbon, kassenbeleg,"
    "reçu, ticket de caisse, recibo, factura simplificada, scontrino, ricevuta, documento commerciale, kassabon,"
    "cupom fiscal, resit, 領収書"
)
OTHER_TITLES = (
    "quote, quotation, estimate, purchase order, order confirmation, order acknowledgement, sales order,"
    "delivery note, delivery order, dispatch note, packing slip, packing list, pro forma, pro forma invoice,"
    "reminder, payment reminder, statement of account, bank statement, remittance advice, payslip, price list,"
    "angebot, kostenvoranschlag, auftragsbestätigung, bestellbestätigung, lieferschein, mahnung,"
    "zahlungserinnerung, proformarechnung, kontoauszug, gehaltsabrechnung, lohnabrechnung, preisliste, devis,"
    "bon de commande, bon de livraison, facture pro forma, relance, relevé de compte, bulletin de paie,"
    "presupuesto, cotización, albarán, factura proforma, orden de compra, preventivo, conferma d'ordine,"
    "documento di trasporto, fattura proforma, sollecito, offerte, pakbon, orderbevestiging, aanmaning,"
    "betalingsherinnering, pro forma factuur, orçamento, guia de remessa, fatura proforma"
)

# Many tills print "tax invoice", so it is the other words on the page that tell the two apart.
_ON_ACCOUNT = Labels(
    "bill to, billed to, invoice to, sold to, ship to, billing address, shipping address, billing period, due date,"
    "date due, payment due, payment terms, remit, purchase order, customer number, account number, subscription, iban,"
    "bic, swift, date of issue, rechnungsnummer, rechnungsdatum, rechnungsbetrag, kundennummer, kunden nr, zahlbar,"
    "fällig, käufer, bankverbindung, lieferdatum, leistungsdatum, échéance, date de facture, n de facture, facturation,"
    "virement, client, vencimiento, transferencia, cliente, scadenza, bonifico, factuurnummer, factuurdatum,"
    "klantnummer, vervaldatum, vencimento, destinatário, splatnosti, odběratel, nabywca, 請求先, 支払期限, 振込先"
)
_AT_A_TILL = Labels(
    "cashier, cash, change, tendered, tender, rounding, till, pos no, table no, pax, guests, waiter, served by,"
    "dine in, take away, takeaway, come again, for shopping, for visiting, goods sold, not returnable, item count,"
    "total qty, total items, gst summary, receipt no, ticket no, customer copy, gratuity, auth code, kasse,"
    "kassierer, bon nr, barzahlung, gegeben, rückgeld, tisch, bediente, tse, ihren einkauf, ihren besuch, caisse,"
    "caissier, espèces, rendu, votre visite, caja, cajero, efectivo, cambio, mesa, su visita, cassa, contanti,"
    "contante, resto, kassa, contant, wisselgeld, troco, dinheiro, tunai, baki, terima kasih, お釣り, お預り, レジ"
)
_CLOCK = Shape(r"\d[./-]\d\d.{1,12}\d:[0-5]\d")  # A time after a date.

INVOICE_SIGNS = [Titles(INVOICE_TITLES, CREDIT_TITLES, never=OTHER_TITLES), _ON_ACCOUNT]
RECEIPT_SIGNS = [Titles(RECEIPT_TITLES, never=OTHER_TITLES), _AT_A_TILL, _CLOCK]
