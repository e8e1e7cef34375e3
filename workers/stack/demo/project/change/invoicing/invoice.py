"""Invoices and their totals."""

from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")
TAX_RATE = Decimal("0.20")


@dataclass(frozen=True)
class Line:
    description: str
    unit_price: Decimal
    quantity: int = 1


@dataclass(frozen=True)
class Invoice:
    number: str
    email: str
    due: date
    lines: tuple[Line, ...]
    paid: bool = False


def subtotal(invoice):
    return sum((line.unit_price * line.quantity for line in invoice.lines), Decimal(0))


def total(invoice):
    return (subtotal(invoice) * (1 + TAX_RATE)).quantize(CENT, ROUND_HALF_UP)


def late_fee(invoice, today):
    """One percent of the total for each full week overdue."""
    weeks_late = max((today - invoice.due).days, 0) // 7
    return (total(invoice) * week_late / 100).quantize(CENT, ROUND_HALF_UP)
