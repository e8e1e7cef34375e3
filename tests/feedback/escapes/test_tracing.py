from datetime import timedelta

import pytest
from django.utils import timezone

from agnus.forges.values import ForgeKind
from agnus.git.process import GitFailed
from agnus.models import Job
from agnus.models.reach import EVERYTHING
from agnus.repositories.connect import connect
from feedback.dashboard.counts import over_time
from feedback.dashboard.scope import Scope
from feedback.models import Correction, EscapedBug, Signal
from reviews.audition import origins
from reviews.models import PullRequest, Review
from tests.support.pull import BUGGY, FIXED, PROJECT, app, finding
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("without_embeddings")

FIX = "Fix the crash at the start"


def merged(service, files, title="Divide", how="merge", **options):
    pull = service.reviewed_pull(files, title=title, **options)
    merge(service, pull, how)
    return pull


def merge(service, pull, how="merge"):
    pull.repository.merge_pull(pull.number, how)
    service.model.reply()
    service.work()


def push_to_main(service, files):
    clone = service.repository.clone(service.github.maintainer)
    clone.commit(files)
    clone.push()


def last_outcome():
    return Job.objects.filter(name="trace-fix").latest("pk").outcome


def escapes():
    return list(EscapedBug.objects.values_list("pull__number", "fix__number", "kind", "reason"))


def test_a_miss_is_recorded_once_with_its_code_masked(service, model, admin_client):
    token = "ghp_" + "k3Jd8sLq0Zx7Vb2Nm5Tr9Yw4Hc6Fg1Pa8EuR"
    service.repository = service.connect(
        service.github.create_repository(PROJECT | {".agnus.yml": "ignore: [private.py]\n"})
    )
    model.reply([finding(line=30, severity="warning"), finding(category="style", severity="info")])
    bug = merged(service, {"app.py": app(line_2="line_1 / 0", line_30=0), "private.py": "a = 1\n"})
    fixed = {"app.py": app(line_2=f'"{token}"', line_30=0), "private.py": "a = 2\n"}
    fix = merged(service, fixed, f"{FIX} with {token}")
    Job.objects.filter(name="trace-fix").update(state="queued")
    service.work()
    assert escapes() == [(bug.number, fix.number, "missed", "")]
    correction = Correction.objects.get()
    assert (correction.file_paths, correction.context) == (["app.py"], f"{FIX} with [secret]")
    assert "line_1 / 0" in correction.original_diff
    assert 'line_2 = "[secret]"' in correction.corrected_diff
    page = admin_client.get("/admin/feedback/escapedbug/").text
    assert all(f'{service.repository.url}/pull/{each.number}"' in page for each in (bug, fix))


def test_a_rebase_is_traced_to_a_finding_that_was_held_back_before_its_line_moved(service, model):
    model.reply([finding(severity="warning", confidence=0.1)])
    bug = service.reviewed_pull()
    model.reply()
    bug.push({"app.py": "first = 0\n" + BUGGY["app.py"]})
    service.work()
    merge(service, bug, "rebase")
    fix = merged(service, {"app.py": "first = 0\n" + FIXED["app.py"]}, FIX, "rebase")
    assert escapes() == [(bug.number, fix.number, "held_back", "below_threshold")]
    assert EscapedBug.objects.get().line == 3


def test_a_revert_counts_teaches_if_it_says_what_broke_and_an_older_squash_is_traced(
    service, model
):
    model.reply([finding()])
    bug = merged(service, BUGGY, how="squash")
    PullRequest.objects.update(merge_commit="")
    revert = merged(service, PROJECT, 'Revert "Divide"', "squash", body="It broke the start.")
    assert escapes() == [(bug.number, revert.number, "overruled", "ignored")]

    module = "".join(f"rate_{n} = 1 / {n}\n" for n in range(100))
    model.reply()
    large = merged(service, {"rates.py": module})
    template = "Reverts team/bug-tracker#3\n\n- [ ] Bug fix\n<!-- Say what\nbroke. -->"
    merged(service, {"rates.py": None}, 'Revert "Add rates"', body=template)
    taught = dict(EscapedBug.objects.values_list("pull__number", "correction"))
    assert (bool(taught[bug.number]), taught[large.number]) == (True, None)


def test_code_that_no_review_covered_is_no_miss(service, model):
    model.reply()
    push_to_main(service, BUGGY)
    late = service.reviewed_pull({"app.py": app(line_2="line_1 / 0", line_9=0)})
    late.push({"app.py": app(line_2="line_1 / 0", line_9=0, line_20="1 / 0")})
    merge(service, late, "squash")
    merged(service, {"app.py": app(line_2=2, line_9=0, line_20="1 / 0")}, FIX)
    assert "did not cover" in last_outcome()
    merged(service, {"app.py": app(line_9=0)}, FIX)
    assert "did not cover" in last_outcome()
    Review.objects.update(created_at=timezone.now() - timedelta(days=181))
    merged(service, PROJECT, FIX)
    assert ("too old" in last_outcome(), escapes()) == (True, [])


def test_an_agents_fix_is_counted_but_teaches_nothing(service, github, model):
    files = {**PROJECT, ".agnus.yml": "agent_accounts: [stranger]\n"}
    service.repository = service.connect(github.create_repository(files))
    model.reply([finding()])
    bug = service.reviewed_pull()
    bug.comment(github.maintainer, "/agnus override It is urgent.")
    service.work()
    merge(service, bug)
    branch = service.repository.clone(github.maintainer)
    branch.branch("repair")
    branch.commit(FIXED)
    branch.push()
    fix = service.repository.open_pull(github.stranger, "repair", title=FIX)
    service.repository.merge_pull(fix)
    service.work()
    assert escapes() == [(bug.number, fix, "overruled", "overridden")]
    assert not Correction.objects.exists()


def test_a_fault_in_tracing_costs_no_signal_and_no_catch(service, model, monkeypatch):
    def too_slow(*_, **__):
        raise GitFailed("git blame was stopped")

    monkeypatch.setattr(origins, "blame", too_slow)
    model.reply([finding()])
    pull = service.reviewed_pull(title=FIX)
    model.reply()
    pull.push(FIXED)
    service.work()
    merge(service, pull)
    assert (Signal.objects.get().signal, "was stopped" in last_outcome()) == ("accepted", True)
    assert over_time(Scope(reach=EVERYTHING), "caught", "missed").totals == {"caught": 1}


@pytest.mark.slow
def test_a_rebase_and_a_squash_on_gitea(service, gitea, model):
    def when(name, count):
        wait_until(lambda: Job.objects.filter(name=name).count() == count, f"the job {name}")
        service.work()

    service.repository = repository = gitea.create_repository(PROJECT)
    connect(repository.url, kind=ForgeKind.GITEA, token=gitea.bot.token)
    model.reply()
    for number, (files, title, how) in enumerate(
        [(BUGGY, "Divide", "rebase"), (FIXED, FIX, "squash")], 1
    ):
        pull = service.open_pull(files, title=title)
        when("review", number)
        other = repository.clone(gitea.maintainer)  # or the rebase would be a fast-forward
        other.commit({f"{number}.txt": "text\n"})
        other.push()
        repository.merge_pull(pull.number, how)
        when("trace-fix", number)
    assert escapes() == [(1, 2, "missed", "")]
