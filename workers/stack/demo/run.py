"""Opens a sample pull request, and waits for Agnus to review it."""

import time

from agnus.forges.values import ForgeKind
from agnus.models import Connection
from agnus.repositories.connect import connect
from workers.stack.demo.sample import SampleProject
from workers.stack.gitea import Gitea
from workers.stack.ports import LOOPBACK
from workers.stack.supervisor import Supervisor, say

WAIT_SECONDS = 180


def run_demo(gitea: Gitea, supervisor: Supervisor) -> None:
    say("Publishing the sample project...")
    bot = gitea.account("agnus", admin=True)
    maintainer = gitea.account("maintainer")
    project = SampleProject(gitea.url, maintainer)
    project.publish()
    # If last time's port was taken, this is the same Gitea at a new address.
    earlier = Connection.objects.filter(target=project.name, base_url__contains=f"//{LOOPBACK}:")
    earlier.update(base_url=gitea.url)
    connect(project.url, kind=ForgeKind.GITEA, token=bot.token)

    pull = project.open_pull(gitea.account("author"))
    say("Opened a pull request with a few mistakes. Waiting for the review...")
    deadline = time.monotonic() + WAIT_SECONDS
    supervisor.watch(until=lambda: project.is_reviewed(pull) or time.monotonic() > deadline)

    if project.is_reviewed(pull):
        say(f"\nRead Agnus's review at {pull.url}")
    else:
        say(f"\nNo review after {WAIT_SECONDS} seconds; see the log above. Watch {pull.url}")
    say(f"  To reply or push, sign in to Gitea as maintainer, password {maintainer.password}")
