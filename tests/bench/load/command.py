"""Times `agnus review` with no model, on a checkout of the project."""

import os
import subprocess
import time

from tests.support.repository import GitRepository
from tests.support.stack import AGNUS


def review_times(project, changes, folder):
    checkout = GitRepository(folder / "checkout")
    checkout.commit(project.base)
    environment = {"PATH": os.environ["PATH"], "AGNUS_HOME": str(folder / "home")}
    times = []
    for change in changes:
        checkout.branch(change.name, "main")
        checkout.commit(change.files)
        began = time.monotonic()
        done = subprocess.run(
            [AGNUS, "review"], cwd=checkout.path, env=environment, capture_output=True
        )
        times.append(time.monotonic() - began)
        assert done.returncode in (0, 1), done.stdout + done.stderr
    return times
