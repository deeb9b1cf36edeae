"""Mexico's CFDI 3.3 and 4.0. It holds no address beyond a postcode, and no due date or account."""

from .xpath import Paths, document_type, one_of

ROOT = "/Comprobante[@TipoDeComprobante]"

_LOCAL = f"{ROOT}/Complemento/ImpuestosLocales"
_RELATED = f"{ROOT}/CfdiRelacionados[{one_of('@TipoRelacion', '01 02 03 04 07')}]"  # Not the transfers of goods.
_VAT = "002"


def _percent(tax: str) -> str:
    """A rate is a fraction. A Cuota is an amount for each unit, and no rate."""
    return f"multiply({tax}[@TipoFactor = 'Tasa']/@TasaOCuota, 100)"


INVOICE: Paths = {
    # Payslips (N), payment receipts (P) and transfer notes (T) come in the same form.
    "document_type": document_type(
        credit_note=f"{ROOT}/@TipoDeComprobante = 'E'", invoice=f"{ROOT}/@TipoDeComprobante = 'I'", root=ROOT
    ),
    "invoice_number": (
        f"when({ROOT}/@Folio, join('-', {ROOT}/@Serie, {ROOT}/@Folio))",
        f"{ROOT}/Complemento/TimbreFiscalDigital/@UUID",
    ),
    "cited_invoice_number": f"{_RELATED}/CfdiRelacionado/@UUID",
    "issue_date": f"{ROOT}/@Fecha",
    "seller_name": f"{ROOT}/Emisor/@Nombre",
    "seller_tax_id": f"{ROOT}/Emisor/@Rfc",
    "buyer_name": f"{ROOT}/Receptor/@Nombre",
    "buyer_tax_id": (f"{ROOT}/Receptor/@NumRegIdTrib", f"{ROOT}/Receptor/@Rfc"),
    "currency": f"{ROOT}/@Moneda",
    "net_total": f"add({ROOT}/@SubTotal, negate({ROOT}/@Descuento))",
    "tax_total": f"when({ROOT}, add({ROOT}/Impuestos/@TotalImpuestosTrasladados, {_LOCAL}/@TotaldeTraslados, '0.00'))",
    "withheld": f"add({ROOT}/Impuestos/@TotalImpuestosRetenidos, {_LOCAL}/@TotaldeRetenciones)",
    "total": f"{ROOT}/@Total",
    "taxes": f"{ROOT}/Impuestos/Traslados/Traslado | {_LOCAL}/TrasladosLocales",
    "lines": f"{ROOT}/Conceptos/Concepto",
}

LINE: Paths = {
    "description": "@Descripcion",
    "item_code": "@NoIdentificacion",
    "quantity": "@Cantidad",
    "unit_price": "@ValorUnitario",
    "tax_rate": _percent(f"Impuestos/Traslados/Traslado[@Impuesto = '{_VAT}']"),
    "amount": "add(@Importe, negate(@Descuento))",
}

TAX: Paths = {
    "rate": (_percent("self::Traslado"), "@TasadeTraslado"),
    "base": "@Base",
    "amount": ("@Importe", "when(self::Traslado, '0.00')"),
}
