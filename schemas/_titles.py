"""What invoices and receipts call themselves, and what their look-alikes do."""

from pipeline import Titles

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
    "quote, quotation, estimate, purchase order, order confirmation, delivery note, packing slip, pro forma invoice,"
    "payment reminder, statement of account, remittance advice, angebot, auftragsbestätigung, lieferschein, mahnung,"
    "zahlungserinnerung, proformarechnung, devis, bon de commande, bon de livraison, presupuesto, albarán, preventivo,"
    "offerte, pakbon, orçamento"
)

INVOICE_SIGNS = [Titles(INVOICE_TITLES, CREDIT_TITLES, never=OTHER_TITLES)]
RECEIPT_SIGNS = [Titles(RECEIPT_TITLES, never=OTHER_TITLES)]
