"""What checking a webhook's signature costs, among few connections and among many.

python -m tests.bench.webhooks
"""

import hmac
import json
import time
from statistics import median
from urllib.parse import urlencode

from tests.bench.database import own_database

SIZE = 2_000_000
JSON, FORM = "application/json", "application/x-www-form-urlencoded"


def bodies():
    """Each with its type, and the secret that signs it. The repository comes last."""
    repository = {"id": 1, "full_name": "team/project-1", "private": True}
    event = json.dumps({"text": "x" * SIZE, "repository": repository})
    form = urlencode({"payload": json.dumps({"text": "/" * (SIZE // 3), "repository": repository})})
    return {
        "signed": (event, JSON, "secret-1"),
        "wrongly signed": (event, JSON, "wrong"),
        "wrongly signed, as a form": (form, FORM, "wrong"),
        "a million numbers": (f'{{"repository":{{"a":[{"0," * (SIZE // 2)}0]}}}}', JSON, "wrong"),
        "one key, repeated": ('"repository":' * (SIZE // 13), JSON, "wrong"),
    }


def grow_to(count):
    from django.db import connection

    from agnus.forges.values import RemoteRepository
    from agnus.models import Connection
    from agnus.repositories.identity import register_remote

    for number in range(Connection.objects.count() + 1, count + 1):
        name, secret = f"team/project-{number}", f"secret-{number}"
        made = Connection.objects.create(kind="github", target=name, webhook_secret=secret)
        register_remote(made, RemoteRepository(name=name, forge_id=str(number), private=True))
    connection.cursor().execute("ANALYZE")


def milliseconds(text, content_type, secret):
    """Of waiting, so that the database's share counts too."""
    from django.test import RequestFactory

    from reviews.webhooks import receive

    body, times = text.encode(), []
    signature = f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}"
    headers = {"X-GitHub-Event": "star", "X-Hub-Signature-256": signature}
    for _ in range(31):
        request = RequestFactory().post("/", body, content_type, headers=headers)
        start = time.perf_counter()
        assert receive(request, "github").status_code == (401 if secret == "wrong" else 200)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def main():
    with own_database():
        from django.core.management import call_command
        from django.db import connection

        connection.cursor().execute("CREATE EXTENSION IF NOT EXISTS vector")
        call_command("migrate", verbosity=0)
        for count in (1, 2000):
            grow_to(count)
            for name, sent in bodies().items():
                print(f"{count:>5,} connection(s), 2 MB, {name}: {milliseconds(*sent):.1f} ms")
        connection.close_pool()


if __name__ == "__main__":
    main()
