from datetime import UTC, datetime

from agnus.gateway import Usage
from agnus.gateway.budgets import Limits
from agnus.limits.ledger import DatabaseLedger
from agnus.models import Spending
from reviews.models import StoredFinding
from tests.support.pull import finding


def shown(client):
    page = client.get("/dashboard/impact/?period=all").context
    months = {str(row[0]): str(row[-1]) for row in page["panels"][0][0].rows}
    return {each.title: str(each.cell) for each, _ in page["figures"]}, months


def test_it_counts_what_was_overruled_and_says_what_it_cannot_price(service, model, admin_client):
    model.reply([finding()])
    pull, maintainer = service.reviewed_pull(), service.github.maintainer
    pull.comment(maintainer, f"/agnus dismiss {StoredFinding.objects.get().short_id} Intended")
    pull.comment(maintainer, "/agnus override Urgent")
    service.work()
    figures, _ = shown(admin_client)
    names = ("Blockers dismissed", "Overrides", "Total spend")
    assert [figures[name] for name in names] == ["1", "1", "unknown"]

    ledger, spent = DatabaseLedger(service.stored_repository), Usage(input_tokens=9, cost=2.5)
    ledger.settle(row := ledger.reserve(spent, Limits(), seconds=9), spent)
    Spending.objects.filter(pk=row).update(created_at=datetime(2025, 1, 31, 23, tzinfo=UTC))
    figures, months = shown(admin_client)
    assert (figures["Total spend"], months["Jan 2025"]) == ("over 2.50", "2.50")
