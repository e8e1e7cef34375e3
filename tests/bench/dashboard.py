"""How long the dashboard's pages take: `python -m tests.bench.dashboard`.

It starts a PostgreSQL of its own, and stores a made-up year of 50 repositories and 200 rules.
"""

import argparse
import os
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tests.bench.database import own_database

REPEATS = 7
SUPERUSER = {"is_staff": True, "is_superuser": True}
VIEWS = {
    "30 days": "period=30",
    "365 days": "period=365",
    "all time": "period=all",
    "busiest repository, 365 days": "period=365&repository=shop/billing",
}


def database_seconds():
    """The CPU time of the PostgreSQL process that serves us. Linux only."""
    from django.db import connection

    connection.ensure_connection()
    stat = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
    return int(stat.read_text().split()[0]) / 1e9


def timed(client, address):
    wall, cpu = time.perf_counter(), time.process_time() + database_seconds()
    assert client.get(address).status_code == 200, address
    return time.perf_counter() - wall, time.process_time() + database_seconds() - cpu


def median_ms(client, address, repeats=REPEATS):
    """Elapsed time, and the CPU of Django and PostgreSQL together."""
    times = [timed(client, address) for _ in range(repeats)]
    return tuple(median(each) * 1000 for each in zip(*times, strict=True))


@contextmanager
def loading():
    """Migrates, and leaves what the block stored as the hourly jobs and autovacuum would."""
    from django.core.management import call_command
    from django.db import connection

    from feedback.dashboard.counts import compact_counts

    call_command("migrate", verbosity=0)
    with connection.cursor() as cursor:
        # Checking each row's foreign keys would take longer than all the rest.
        cursor.execute(
            "SELECT tgrelid::regclass::text, tgname FROM pg_trigger WHERE tgconstraint > 0"
        )
        for table, trigger in cursor.fetchall():
            cursor.execute(f'ALTER TABLE {table} DISABLE TRIGGER "{trigger}"')
        yield
        compact_counts()
        cursor.execute("VACUUM ANALYZE")


def signed_in():
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get_or_create(username="maintainer", **SUPERUSER)[0])
    return client


def report(findings):
    from feedback.dashboard.views import SECTIONS
    from feedback.models import Judgement
    from reviews.models import Review, StoredFinding
    from tests.feedback.dashboard.made_up import history

    with loading():
        history(findings=findings, repositories=50, days=365, rules=200)
    for model in (StoredFinding, Review, Judgement):
        print(f"{model.objects.count():,} {model._meta.verbose_name_plural}")
    client = signed_in()
    print(f"\nMedian of {REPEATS} in ms, as elapsed / CPU of Django and PostgreSQL together.\n")
    print(f"| page | {' | '.join(VIEWS)} |\n{'|---' * (len(VIEWS) + 1)}|")
    for section in SECTIONS:
        cells = []
        for query in VIEWS.values():
            wall, cpu = median_ms(client, f"/{section.path}?{query}")
            cells.append(f"{wall:.0f} / {cpu:.0f}")
        print(f"| {section.title} | {' | '.join(cells)} |", flush=True)
    print(f"\nLoad average: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=1_000_000)
    findings = parser.parse_args().findings
    with own_database():
        report(findings)


if __name__ == "__main__":
    main()
