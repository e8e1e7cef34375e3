"""How long stats, metrics and admin's lists take: `python -m tests.bench.lists`.

It starts a PostgreSQL of its own, and stores a made-up year of a large installation. The CPU
column leaves out PostgreSQL's parallel workers.
"""

import argparse
import os
from datetime import UTC, datetime, timedelta

from tests.bench.dashboard import loading, median_ms, signed_in
from tests.bench.database import own_database

REPEATS = 5
TARGET_MS = 300
MEMBER_OF = 500
COLUMNS = ("plain", "filter", "rare filter", "search", "rare search", "late page")


def api_queries(small):
    from feedback.models import Correction

    since = f"since={datetime.now(UTC) - timedelta(days=300):%Y-%m-%dT%H:%M}"
    period = ("", since, f"{since}&repository={small.name}", None, None, None)
    return {
        "/api/v1/feedback/stats": period,
        "/api/v1/feedback/metrics": period,
        "/api/v1/feedback/corrections": (
            "",
            "status=approved",
            f"status=dismissed&type=adjust_scope&repository={small.name}",
            None,
            None,
            f"page={Correction.objects.count() // 50}",
        ),
        "/metrics": ("", None, None, None, None, None),
    }


def admin_queries(small):
    """Every registered list. What is rare matches few rows or none, so nothing ends it early."""
    from django.contrib import admin
    from django.urls import reverse

    ours = f"repository__id__exact={small.pk}"
    filters = {
        "auditevent": (f"repository={small.name}", "kind=purged"),
        "correction": ("status__exact=pending", f"rule=rule-199&{ours}"),
        "job": ("state__exact=failed", "queue=analysis"),
        "judgement": ("outcome__exact=rejected&finding__shown__exact=1", f"{ours}&outcome=none"),
        "loop": ("status__exact=escalated", "status__exact=waiting"),
        "proposal": ("status__exact=pending", "status__exact=stale"),
        "review": ("took=120-300", "verdict__exact=fail"),
        "rule": ("health=noisy", "health=silent"),
        "signal": (f"finding__{ours}", "source__exact=command"),
        "storedfinding": (f"shown__exact=0&{ours}", "severity__exact=critical&source__exact=rule"),
        "suppression": (ours, "kind__exact=meaning"),
    }
    searches = {"auditevent": "gateway+eu", "correction": "refund", "review": small.name}
    queries = {"/admin/": ("", None, None, None, None, None)}
    for model, page in admin.site._registry.items():
        meta, last = model._meta, model.objects.count() // page.list_per_page
        queries[reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")] = (
            "",
            *filters.get(meta.model_name, (None, None)),
            f"q={searches.get(meta.model_name, 'e')}" if page.search_fields else None,
            "q=decade" if page.search_fields else None,
            f"p={last}" if last > 1 else None,
        )
    return dict(sorted(queries.items()))


def their_late_page(first):
    """Short of the last, since a long list's count is an estimate."""
    return f"p={max(first.context_data['cl'].paginator.num_pages // 2, 1)}"


def as_member(small):
    """A curator of 500 repositories, and the lists and pages that are open to them."""
    from django.test import Client

    from agnus.models import Grant, Repository
    from feedback.dashboard.views import SECTIONS
    from tests.support.people import member

    user = member(*Repository.objects.order_by("-pk")[:MEMBER_OF])
    Grant.objects.create(user=user, role=Grant.Role.CURATOR)
    (client := Client(SERVER_NAME="localhost")).force_login(user)
    pages = {
        path: (*queries[:-1], queries[-1] and their_late_page(first))
        for path, queries in admin_queries(small).items()
        if (first := client.get(path)).status_code == 200
    }
    alone = ("", None, None, None, None, None)
    pages |= {f"/{each.path}": ("", "period=365", *alone[2:]) for each in SECTIONS}
    return client, pages | {"/account/": alone}


def report(only=""):
    from django.test import Client

    from agnus.models import Repository
    from agnus.repositories.keys import create_key

    small = Repository.objects.latest("pk")
    key = {"Authorization": f"Bearer {create_key('benchmark', 'hook')}"}
    clients = [(Client(SERVER_NAME="localhost", headers=key), api_queries(small))]
    clients += [(signed_in(), admin_queries(small)), member := as_member(small)]
    print(f"\nMedian of {REPEATS} in ms, as elapsed / CPU of Django and PostgreSQL together.\n")
    print(f"| page | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    elapsed = []
    for client, pages in clients:
        for path in (path for path in pages if only in path):
            times = [
                None if query is None else median_ms(client, f"{path}?{query}", REPEATS)
                for query in pages[path]
            ]
            elapsed += [each[0] for each in times if each]
            cells = ["{:.0f} / {:.0f}".format(*each) if each else "" for each in times]
            whose = " (member)" * (client is member[0])
            print(f"| {path}{whose} | {' | '.join(cells)} |", flush=True)
    slow = sum(each >= TARGET_MS for each in elapsed)
    print(f"\nSlowest: {max(elapsed):.0f} ms. {slow} of {len(elapsed)} miss {TARGET_MS} ms.")
    print(f"Load average: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=1_000_000)
    findings = parser.parse_args().findings
    with own_database():
        from django.apps import apps

        from reviews.monitoring.observations import beat
        from tests.bench.large_installation import store

        with loading():
            store(findings)
            beat()
        counts = {
            model._meta.verbose_name_plural: model.objects.count() for model in apps.get_models()
        }
        print(", ".join(f"{n:,} {name}" for name, n in counts.items() if n >= findings / 100))
        report()


if __name__ == "__main__":
    main()
