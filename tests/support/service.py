"""Agnus connected to a forge and the scripted model, in this process or as a real `agnus up`.

model.reply([finding()])
pull = service.open_pull()
service.work()
assert pull.places == [("app.py", 2)]
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.models.functions import Now

from agnus.forges.values import ForgeKind
from agnus.jobs.run import run_job
from agnus.models import Job, Repository, SpentToken
from agnus.repositories.connect import connect
from reviews.models import Review
from tests.support.model import ModelServer
from tests.support.pull import BUGGY, PROJECT, Pull
from tests.support.stack import Stack
from tests.support.waiting import wait_until


class Service:
    """The GitHub stand-in sends its webhooks to a live server. Jobs run only when told to."""

    def __init__(self, github, model):
        self.github, self.model = github, model

    @cached_property
    def repository(self):
        """On the forge. It holds `PROJECT`, and is connected on first use."""
        return self.connect(self.github.create_repository(PROJECT))

    @property
    def stored_repository(self):
        return Repository.objects.get(forge_id=self.repository.id)

    @property
    def reviews(self):
        """Oldest first."""
        return list(Review.objects.order_by("created_at"))

    @property
    def outcomes(self):
        """Each review's verdict, or its status if it is not done."""
        return [each.verdict if each.status == "done" else each.status for each in self.reviews]

    def connect(self, target, **options):
        """A repository of the stand-in, or an organisation's name. Returns it."""
        url = f"{self.github.url}/{getattr(target, 'name', target)}"
        connect(url, kind=ForgeKind(self.github.kind), token=self.github.bot.token, **options)
        return target

    def open_pull(self, files=BUGGY, **options):
        return Pull(self.repository, files, **options)

    def reviewed_pull(self, files=BUGGY, **options):
        pull = self.open_pull(files, **options)
        self.work()
        return pull

    def work(self, *, skip_waits=False):
        """Run jobs until none is due. With `skip_waits`, a delayed job is due at once."""
        queued = Job.objects.filter(state=Job.State.QUEUED)
        while True:
            if skip_waits:
                queued.update(run_after=Now())
                SpentToken.objects.filter(bucket="pause").delete()
            if not (due := list(queued.filter(run_after__lte=Now()).order_by("pk"))):
                return
            for job in due:
                run_job(job.pk)

    def work_until(self, condition):
        """For a real forge, whose webhooks come when they come."""
        wait_until(lambda: self.work() or condition(), "the jobs to have their effect")

    @contextmanager
    def working_until(self, reached, release):
        """Work on another thread. The block runs after `reached()`, and before `release()`."""
        with ThreadPoolExecutor(1) as thread:
            working = thread.submit(self.work)
            thread.submit(lambda: connection.close())
            try:
                reached()
                yield
            finally:
                release()
            working.result()

    def while_the_model_answers(self):
        self.model.hold()
        return self.working_until(self.model.wait_for_request, self.model.release)


@pytest.fixture
def service(transactional_db, live_server, settings, github, model, monkeypatch, tmp_path):
    settings.AGNUS_BASE_URL = live_server.url
    settings.AGNUS_HOME = tmp_path  # for the mirrors
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    return Service(github, model)


class Installation:
    """A real `agnus up`, which tests share. Each brings its own repository."""

    def __init__(self, stack, model):
        self.stack, self.model = stack, model
        self._teams = {}

    def connect(self, repository, *options, env=None):
        forge = repository.forge
        env = env or {"AGNUS_FORGE_TOKEN": forge.bot.token}
        done = self.stack.run("connect", repository.url, "--forge", forge.kind, *options, env=env)
        assert done.returncode == 0, done.stderr
        return repository

    def repository_on(self, forge, **options):
        """A new one, of an organisation that is connected once: each command takes seconds."""
        if forge not in self._teams:
            self._teams[forge] = team = forge.create_organisation()
            self.connect(SimpleNamespace(forge=forge, url=f"{forge.url}/{team}"))
        return forge.create_repository(PROJECT, organisation=self._teams[forge], **options)

    def run_job(self, name, queue="analysis"):
        """Returns its outcome."""
        add = """INSERT INTO agnus_job (name, queue, arguments, key, state, failures, postponements,
            lost_leases, lock, outcome, last_error)
            VALUES (%s, %s, '{}', '', 'queued', 0, 0, 0, '', '', '') RETURNING id"""
        ((job,),) = self.stack.sql(add, [name, queue])
        done = "SELECT outcome FROM agnus_job WHERE id = %s AND state = 'done'"
        return wait_until(lambda: self.stack.sql(done, [job]), f"the job {name}")[0][0]

    def reviews(self, pull):
        """The status and verdict of each review of its present head, oldest first."""
        return self.stack.sql(
            "SELECT status, verdict FROM reviews_review WHERE head_sha = %s ORDER BY created_at",
            [pull.sha],
        )

    def wait_for_review(self, pull, count=1):
        """The verdict of the head's review of that number, once it has been posted."""

        def finished():
            reviews = self.reviews(pull)[count - 1 :]
            return reviews and reviews[0][0] not in ("queued", "running") and reviews[0]

        status, verdict = wait_until(finished, f"review {count} of {pull.sha}")
        assert status == "done", self.stack.output
        return verdict


@pytest.fixture(scope="session")
def shared_installation():
    with ModelServer() as model, Stack(env={**model.env, "AGNUS_LEASE_SECONDS": "3"}) as stack:
        yield Installation(stack, model)


@pytest.fixture
def installation(shared_installation):
    """Mark its tests `xdist_group("installation")`, so that only one process starts it."""
    shared_installation.model.reset()
    return shared_installation
