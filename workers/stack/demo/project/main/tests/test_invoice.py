from datetime import date
from decimal import Decimal

from invoicing.invoice import Invoice, Line, total


def test_total_includes_tax():
    lines = (Line("Hosting", Decimal("9.99"), quantity=3),)
    invoice = Invoice("1001", "billing@example.com", date(2025, 1, 31), lines)
    assert total(invoice) == Decimal("35.96")
