import json
import shutil
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.utils import timezone

from agnus.forges.values import ForgeKind
from agnus.jobs import Lease
from agnus.models import Job, Repository
from agnus.repositories.connect import connect, create_repository
from reviews.context.graph import index, stored
from reviews.context.graph.stored import stored_graph
from reviews.mirrors import mirror_of
from reviews.models import ParsedFile
from tests.agnus.git.conftest import remote, repository  # noqa: F401
from tests.support.pull import Pull
from tests.support.repository import change_between

BODY = (
    "    amount = sum(items)\n    amount -= discount\n    amount += shipping\n    return amount\n"
)
SHOP = {
    "money.py": f"def price(items):\n{BODY}",
    "cart.py": "from money import price\n\ndef total():\n    price(1)\n",
    "quote.py": f"def quote(items):\n{BODY}",
    "mail.py": "def send(to):\n" + "    smtp.deliver(to)\n" * 4,
}
EDIT = {"money.py": f"def price(items, rate):\n{BODY}"}


class Project:
    def __init__(self, git, address):
        self.git, self.address = git, address
        self.repository, _ = create_repository("acme/shop")
        self.mirror = mirror_of(self.repository)

    def propose(self, files=SHOP, edits=EDIT):
        self.base = self.git.commit(files)
        self.git.branch("topic")
        self.push(edits)

    def push(self, edits):
        self.head = self.git.commit(edits)
        self.git.git("update-ref", "refs/pull/1/head", self.head)
        self.mirror.fetch(self.address, number=1, head_sha=self.head, base_ref="main")

    @contextmanager
    def graph(self):
        with self.mirror.change(self.base, self.head) as change:
            shas = {"base_sha": self.base, "head_sha": self.head}
            graph = stored_graph(self.repository, change, mirror=self.mirror, **shas)
            yield graph, graph.survey(change.diff.files)

    def survey(self):
        with self.graph() as (_, survey):
            return survey

    def neighbours(self):
        return [each.source for each in self.survey().snippets if each.kind == "neighbour"]

    def index(self):
        """Runs the queued slices, and returns what each said."""
        self.survey()
        outcomes = []
        while job := Job.objects.filter(state="queued").first():
            lease = Lease.claim(job.pk, 60)
            outcomes.append(index.index_graph(lease, **job.arguments))
            lease.held().update(state="done")
        return outcomes


@pytest.fixture
def project(db, repository, remote):  # noqa: F811
    project = Project(repository, remote)
    yield project
    shutil.rmtree(project.mirror.path, ignore_errors=True)


@pytest.fixture
def configure(model, monkeypatch, tmp_path):
    def write(**more):
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("AGNUS_EMBEDDING_MODEL", raising=False)
        embeddings = {"base_url": model.env["OPENAI_BASE_URL"], "model": "words"}
        (tmp_path / "config.yml").write_text(json.dumps({"embeddings": embeddings, **more}))
        monkeypatch.setenv("AGNUS_CONFIG", str(tmp_path / "config.yml"))

    write()
    return write


def test_small_repository_is_answered_whole_at_its_first_review(project):
    project.propose()
    survey = project.survey()
    assert ([each.source for each in survey.snippets], survey.note) == (["cart.py:4"], None)


def test_large_one_is_indexed_once_in_the_background(project, monkeypatch):
    monkeypatch.setattr(stored, "MAX_CATCH_UP", 0)
    project.propose()
    assert "still being built" in project.survey().note
    assert len(project.index()) == 1
    survey = project.survey()
    assert ([each.source for each in survey.snippets], survey.note) == (["cart.py:4"], None)


def test_next_push_parses_only_what_changed(project, monkeypatch):
    project.propose()
    project.index()
    project.push({"mail.py": "def send(to): pass\n"})
    parsed = []
    monkeypatch.setattr(
        "reviews.context.graph.codebase.outline_of",
        lambda path, text: parsed.append(path) or index.outline_of(path, text),
    )
    project.survey()
    assert parsed == ["mail.py"]


def test_diff_without_a_mirror_uses_its_own_files_and_stores_nothing(project):
    change = change_between(SHOP, SHOP | EDIT)
    graph = stored_graph(project.repository, change, mirror=None, base_sha="", head_sha="")
    assert [each.source for each in graph.survey(change.diff.files).snippets] == ["cart.py:4"]
    assert not ParsedFile.objects.exists()


def test_blobs_long_gone_are_dropped(project):
    project.propose()
    project.survey()
    ParsedFile.objects.create(repository=project.repository, key="gone", names=[], outline="")
    kept = set(ParsedFile.objects.exclude(key="gone").values_list("pk"))
    ParsedFile.objects.update(seen_at=timezone.now() - timedelta(days=31))
    project.index()
    assert kept <= set(ParsedFile.objects.values_list("pk"))
    assert not ParsedFile.objects.filter(key="gone").exists()


def test_neighbours_are_functions_of_the_head_that_make_the_same_calls(project):
    body = "    lock(cart)\n    tax = vat(cart)\n    unlock(cart)\n    return round(tax)\n"
    files = {f"{name}.py": f"def {name}(cart):\n{body}" for name in ("price", "quote")}
    other = {"log.py": "def log(cart):\n    a = round(1)\n    b(a)\n    c(a)\n    d(a)\n"}
    project.propose(files | other, {"price.py": files["price.py"].replace("unlock(cart)", "pass")})
    assert project.neighbours() == ["quote.py:1"]
    project.push({"quote.py": None})
    assert project.neighbours() == []


def test_slices_resume_where_they_stopped(project, monkeypatch):
    monkeypatch.setattr(stored, "MAX_CATCH_UP", 0)
    monkeypatch.setattr(index, "SLICE_SECONDS", 0)
    monkeypatch.setattr(index, "FILES_PARSED_AT_ONCE", 1)
    project.propose()
    assert len(project.index()) == len(SHOP)
    assert project.survey().note is None


def test_worker_without_the_mirror_fetches_it_by_the_pull_request(db, github):
    hosted = github.create_repository(SHOP)
    pull = Pull(hosted, EDIT)
    connect(f"{github.url}/{hosted.name}", kind=ForgeKind.GITHUB, token=github.bot.token)
    ours = Repository.named(hosted.name)
    index.queue_index(ours, base_sha="0" * 40, head_sha=pull.sha, number=pull.number, behind=True)
    job = Job.objects.get(name="index-graph")
    index.index_graph(Lease.claim(job.pk, 60), **job.arguments)
    shutil.rmtree(mirror_of(ours).path)
    assert ParsedFile.objects.filter(names__contains=["price"]).count() == 3
