"""Invoices, held unless their seller and account are in suppliers.csv. A supplier has one row for each account."""

from invoice import Invoice

from pipeline import HoldContext, hold


class ListedInvoice(Invoice):
    """An invoice or a credit note."""

    @hold(once=True)  # Removing a supplier must not withdraw the invoices that were paid.
    def listed_supplier(self, context: HoldContext) -> str | None:
        if not context.rows("suppliers.csv", name=self.seller_name):
            return f"{self.seller_name} is not on the supplier list."
        if self.iban and not context.rows("suppliers.csv", name=self.seller_name, iban=self.iban):
            return f"The supplier list does not have the account {self.iban} for {self.seller_name}."
        return None

    @hold(once=True)
    def new_account(self, context: HoldContext) -> None:
        """Turns the built-in hold off, since the list says which accounts are right."""
