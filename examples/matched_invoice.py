"""Invoices, held unless they agree with their purchase order and delivery notes: a three-way match."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from _line import Line
from delivery_note import DeliveredItem, DeliveryNote
from invoice import Invoice
from purchase_order import PurchaseOrder
from rapidfuzz import fuzz, utils

from pipeline import HoldContext, hold

PRICE_TOLERANCE = Decimal("0.02")
"""How far a price may be above the order's, as a share of it."""
QUANTITY_TOLERANCE = Decimal(0)
"""The same for quantities. Raise it for goods that are weighed."""
ALIKE = 85
"""Of 100, how alike two wordings of one item or one name are at least."""


class MatchedInvoice(Invoice):
    """An invoice or a credit note."""

    @hold(once=True)  # A later invoice for the same order must not withdraw this one.
    def matches_order(self, context: HoldContext) -> Iterator[str]:
        number = self.order_number
        if number is None or self.document_type == "credit_note":
            return
        orders = context.find(PurchaseOrder, order_number=number)
        if not orders:
            yield f"Order {number} has not arrived."
            return
        order = orders[-1]
        if likeness(order.supplier_name, self.seller_name) < ALIKE:
            yield f"Order {number} went to {order.supplier_name}."
        elif self.currency and order.currency and self.currency != order.currency:
            yield f"It is in {self.currency}, but order {number} is in {order.currency}."
        elif not self.lines:
            yield f"It has no lines to compare with order {number}."
        else:
            yield from self.price_faults(order)
            yield from self.quantity_faults(order, context)

    def price_faults(self, order: PurchaseOrder) -> Iterator[str]:
        for line in self.lines:
            if (ordered := item_of(order, line)) is None:
                yield f"{line.description} is not on order {order.order_number}."
            elif price(line) > price(ordered) * (1 + PRICE_TOLERANCE):
                yield f"{line.description} is billed at {price(line):.2f}, but was ordered at {price(ordered):.2f}."

    def quantity_faults(self, order: PurchaseOrder, context: HoldContext) -> Iterator[str]:
        invoices = [self, *context.find(type(self), order_number=self.order_number)]
        notes = context.find(DeliveryNote, order_number=self.order_number)
        for item in order.lines:
            if not units(order, item, self.lines):
                continue
            billed = sum(
                -abs(units(order, item, each.lines))
                if each.document_type == "credit_note"
                else units(order, item, each.lines)
                for each in invoices
            )
            limits = {
                "ordered": units(order, item, order.lines),
                "delivered": units(order, item, (line for note in notes for line in note.lines)),
            }
            for name, limit in limits.items():
                if billed > limit * (1 + QUANTITY_TOLERANCE):
                    yield f"{item.description}: {billed} billed so far, but {limit} {name}."
                    break


def likeness(one: str, other: str) -> float:
    """100 also where one only adds words to the other."""
    return fuzz.token_set_ratio(one, other, processor=utils.default_process)


def item_of(order: PurchaseOrder, line: Line | DeliveredItem) -> Line | None:
    """The order's line that is worded most like this one."""

    def score(item: Line) -> tuple[float, float]:
        return likeness(item.description, line.description), fuzz.ratio(item.description, line.description)

    best = max(order.lines, key=score, default=None)
    return best if best and score(best)[0] >= ALIKE else None


def units(order: PurchaseOrder, item: Line, lines: Iterable[Line | DeliveredItem]) -> Decimal:
    """How many of the order's item these lines have. A line with no quantity counts as one."""
    own = (line for line in lines if item_of(order, line) is item)
    return sum((1 if line.quantity is None else line.quantity for line in own), Decimal(0))


def price(line: Line) -> Decimal:
    """What one unit comes to after any discount."""
    return line.amount / (line.quantity or 1)
