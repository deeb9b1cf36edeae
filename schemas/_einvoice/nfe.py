"""Brazil's NF-e and NFC-e. Prices include ICMS, PIS and COFINS, so the tax here is what is added to them: IPI, import
tax, and the ICMS that is collected in advance."""

from .xpath import Paths, address, document_type, one_of, words

ROOT = "(/NFe | /nfeProc/NFe | /enviNFe/NFe)/infNFe"

_TOTALS = f"{ROOT}/total/ICMSTot"
# The tax office's answer comes with the note, and only these codes say that it was authorised. A note from its test
# system (tpAmb 2) has the same codes, but no legal force.
_REFUSED = "../../protNFe/infProt/cStat[. != 100 and . != 150]"
_VALID = f"{ROOT}[count(../../NFe) <= 1][not({_REFUSED})][not(ide/tpAmb = 2)]"
# Goods also need a note when they are not sold, as for a repair. Its means of payment is then 90, "none".
_TO_BE_PAID = "cobr/dup or pag//tPag != 90 or not(pag//tPag)"


def _amounts(*names: str) -> str:
    return " | ".join(f"{_TOTALS}/{name}" for name in names)


def _address(at: str) -> str:
    street, town = words(f"{at}/xLgr", f"{at}/nro"), words(f"{at}/CEP", f"{at}/xMun", f"{at}/UF")
    return address(street, f"{at}/xCpl", f"{at}/xBairro", town, f"{at}/xPais")


INVOICE: Paths = {
    # finNFe is 1 normal, 2 complement, 3 adjustment, 4 return, 5 credit, 6 debit. The issuer is the seller where a sale
    # goes out (tpNF 1) or a return comes in (tpNF 0). Otherwise it is the buyer, so a person has to see the note.
    "document_type": document_type(
        credit_note=one_of(f"{_VALID}/ide[tpNF = 0]/finNFe", "4 5"),
        invoice=one_of(f"{_VALID}[{_TO_BE_PAID}]/ide[tpNF = 1]/finNFe", "1 2 6"),
        root=ROOT,
    ),
    "invoice_number": f"{ROOT}/ide/nNF",
    "order_number": (f"{ROOT}/compra/xPed", f"{ROOT}/det/prod/xPed"),
    # The number is the nine digits from the 26th of an access key's 44.
    "cited_invoice_number": (f"add(substring({ROOT}/ide/NFref/refNFe, 26, 9))", f"{ROOT}/ide/NFref/*/nNF"),
    "issue_date": (f"{ROOT}/ide/dhEmi", f"{ROOT}/ide/dEmi"),
    "due_date": f"{ROOT}/cobr/dup/dVenc",
    "seller_name": f"{ROOT}/emit/xNome",
    "seller_address": _address(f"{ROOT}/emit/enderEmit"),
    "seller_tax_id": f"{ROOT}/emit/*[self::CNPJ or self::CPF]",
    "buyer_name": f"{ROOT}/dest/xNome",
    "buyer_address": _address(f"{ROOT}/dest/enderDest"),
    "buyer_tax_id": f"{ROOT}/dest/*[self::CNPJ or self::CPF or self::idEstrangeiro]",
    "currency": f"when({ROOT}, 'BRL')",
    "charges": f"add({_amounts('vFrete', 'vSeg', 'vOutro')})",
    "allowances": f"{_TOTALS}/vDesc",
    "net_total": f"add({_amounts('vProd', 'vFrete', 'vSeg', 'vOutro')},"
    f" {ROOT}/total/ISSQNtot/vServ, negate({_TOTALS}/vDesc))",
    "tax_total": f"add({_amounts('vIPI', 'vIPIDevol', 'vII', 'vST', 'vFCPST', 'vICMSMonoReten')})",
    "withheld": f"{_TOTALS}/vICMSDeson",
    "total": f"{_TOTALS}/vNF",
    "amount_due": f"add({ROOT}/cobr/dup/vDup)",
    # There are no totals by rate, so each line's taxes are listed.
    "taxes": f"{ROOT}/det/imposto/*[self::IPI or self::ICMS]/*[vIPI != 0 or vICMSST != 0]"
    f" | {ROOT}/det/imposto/II[vII != 0]",
    "lines": f"{ROOT}/det[not(prod/indTot = 0)]",
}

LINE: Paths = {
    "description": "prod/xProd",
    "item_code": "prod/cProd",
    "quantity": "prod/qCom",
    "unit_price": "prod/vUnCom",
    "tax_rate": "imposto/IPI/IPITrib/pIPI",
    "amount": "prod/vProd",
}

TAX: Paths = {"rate": ("pIPI", "pICMSST"), "base": ("vBCST", "vBC"), "amount": ("vIPI", "vICMSST", "vII")}
