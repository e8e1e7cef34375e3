"""Made the two files beside it. It runs in a checkout of commit c8e69f9, not in this one:

cp make.py OLD/tests/test_make.py; cd OLD; OUT=$FOLDER pytest tests/test_make.py
"""

import os
from pathlib import Path

from agnus.shared_secrets import check_secrets
from django.conf import settings
from django.db import connection

from reviews.models import StoredFinding
from tests.support.command import agnus
from tests.support.databases import address
from tests.support.learning import vote
from tests.support.proposals import pending_proposal, stored_rule
from tests.support.pull import BUGGY, FIXED, finding
from tests.support.submissions import submit
from workers.schedule import start_due_jobs


def test_make(service, model, api, postgres_server):
    out = Path(os.environ["OUT"])
    check_secrets()
    model.reply([finding()])
    pushed, dismissed, merged = (service.reviewed_pull(BUGGY | {f"{n}.md": "A\n"}) for n in "abc")
    model.reply(fixed=["F1"])
    merged.push(FIXED)
    service.work()
    repository = service.stored_repository
    stored_rule(repository, "Never print.")
    pending_proposal(repository, "Log instead.")
    vote(StoredFinding.objects.get(pull__number=pushed.number), "accepted")

    # From here on, jobs wait.
    pushed.push({"a.md": "More\n"})
    service.open_pull(BUGGY | {"d.md": "A\n"})
    short_id = StoredFinding.objects.get(pull__number=dismissed.number).pk.hex[:7]
    dismissed.comment(service.github.maintainer, f"/agnus dismiss {short_id} It is on purpose.")
    service.repository.git("bundle", "create", out / "project.bundle", "--all")
    service.repository.merge_pull(merged.number)
    submit(api(), repository)
    start_due_jobs()

    url = address(postgres_server, connection.settings_dict["NAME"])
    home = os.environ["AGNUS_HOME"]
    assert (Path(home) / "secrets" / "SECRET_KEY").read_text().strip() == settings.SECRET_KEY
    done = agnus("backup", out / "backup.zip", env={"DATABASE_URL": url, "AGNUS_HOME": home})
    assert done.returncode == 0, done.stderr
