"""Choosing who reviews a local change: the service, or this process."""

from dataclasses import replace

from agnus.environment import setting
from reviews.core.report import ReviewReport
from reviews.local import LocalChange, review_locally


def review_here_or_there(
    local: LocalChange, repository: str | None, *, title: str, description: str
) -> ReviewReport:
    local = replace(local, change=replace(local.change, title=title, description=description))
    if setting("AGNUS_URL") and local.change.diff.files:
        from workers.client.service import Client  # slow to import

        report = Client().review(local, repository)
    else:
        report = review_locally(local)
    if report.receipt:
        report.receipt = replace(report.receipt, base=local.base_name)
    return report
