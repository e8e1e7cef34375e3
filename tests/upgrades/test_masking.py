"""From the tables and the masking of commit c8e69f9."""

from contextlib import contextmanager
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from agnus.models import Job
from agnus.redaction.secrets import mask, paths
from agnus.redaction.secrets.formats import find_tokens
from feedback.models import Correction
from reviews.analysers.secrets import certainty
from reviews.jobs.republish import set_dismissed_by
from reviews.models import PullRequest, ReviewThread, StoredFinding
from tests.reviews.analysers.test_secrets import TOKEN, noise
from tests.support.pull import app, finding

RELEASED = [
    ("feedback", "0008_listing"),
    ("reviews", "0014_listing"),
    ("agnus", "0007_audit_search"),
]
VALUES = [noise(24), noise(25), noise(26), noise(27)]
FILES = {
    "app.py": app(
        line_2=f'call("{VALUES[0]}")',
        line_3=f'["{TOKEN}", "{VALUES[1]}"]',
        line_20=f'len("{VALUES[2]}") / 0',
    ),
    # Two lines that only their values tell apart.
    "rows.py": f'a = [\n    "{VALUES[3]}",\n    1,\n    2,\n    "{VALUES[2]}",\n]\n',
    f"{TOKEN}.txt": "note\n",
}
REMARKS = [
    finding(line=20, description=f"The length of {VALUES[2]} is divided by zero."),
    finding(file="rows.py", line=5, severity="warning", description="This row is out of order."),
]


@contextmanager
def masking_as_released():
    """Of these files, it knew only the token, and only in the text."""

    def only_tokens(text, *_, **__):
        return list(find_tokens(text))

    with pytest.MonkeyPatch.context() as patch:
        for module in (mask, certainty, import_module("reviews.analysers.secrets.scan")):
            patch.setattr(module, "find_suspects", only_tokens)
        patch.setattr(paths, "_with_stand_ins", lambda path: path)
        yield


def upgrade():
    for target in RELEASED:
        MigrationExecutor(connection).migrate([target])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def stored_secrets():
    texts = {model.__name__: repr(list(model.objects.values())) for model in apps.get_models()}
    return {name for name, text in texts.items() for each in (*VALUES, TOKEN) if each in text}


@pytest.mark.slow
def test_nothing_stays_in_clear_and_the_next_push_repeats_nothing(service, model):
    model.reply(REMARKS)
    with masking_as_released():
        pull = service.reviewed_pull(FILES)
        for row in StoredFinding.objects.filter(severity__in=["critical", "error"]):
            set_dismissed_by(row, "maintainer")
        service.work()
    repository, secret = service.stored_repository, VALUES[0]
    Job.objects.update(outcome=f"DB_PW={secret}")
    Correction.objects.create(original_diff=f"A={secret}", file_paths=[".env", f"{TOKEN}.py"])
    ReviewThread.objects.create(
        repository=repository,
        pr_number=1,
        comment_id=1,
        path=TOKEN,
        remark=secret,
        replies=[{"author": "a", "text": secret}],
        created_at=service.reviews[0].created_at,
    )
    assert stored_secrets() >= {"Review", "StoredFinding", "ModelCall"}
    identities = StoredFinding.objects.filter(state="open", line__gt=0).order_by("pk")
    identities = identities.values_list("pk", "fingerprint", "line", "dismissed_by")
    before, comments = list(identities.all()), pull.places
    assert len(before) == len(comments) == 4

    PullRequest.objects.update(summary_comment_id=None)  # the release had only numbers there
    upgrade()
    assert stored_secrets() == set()
    migrated = service.reviews[0].result

    pull.push({"other.py": "b = 1\n", f"{TOKEN}.txt": None})
    model.reply(
        [{**each, "description": each["description"].replace(VALUES[2], "it")} for each in REMARKS]
    )
    service.work()
    assert (list(identities.all()), pull.places, pull.state()) == (before, comments, "success")
    latest = service.reviews[-1].result
    assert {*latest.receipt.files_unchanged} == {"app.py", "rows.py"}

    def traits(result):
        return {(f.id, f.code, f.surroundings, f.occurrence, f.twins) for f in result.findings}

    assert traits(migrated) == traits(latest)
