import pytest

from agnus.jobs import enqueue
from agnus.models import AuditEvent, Organisation
from feedback.models import DailyCount, Signal
from reviews.models import Override
from tests.support.pull import BUGGY, finding

SECRET = {"keys.py": f'key = "AKIA{"Q7RT2M4ZP5XW6NBJ"}"\n'}


@pytest.fixture
def skipping(service, model):
    model.reply([finding()])

    def configure(mode="blocking", override_by=(), **skip):
        assert service.repository
        Organisation.objects.update(mode=mode, settings={"skip": skip, "override_by": override_by})

    return configure


def said(pull):
    return pull.state(), pull.repository.status(pull.sha)["description"]


def label(pull, user, *names):
    pull.repository.set_labels(user, pull.number, names)


@pytest.mark.parametrize(
    ("skip", "words", "overrides"),
    [
        ({"authors": ["AUTH*"]}, "the author AUTH*", 0),
        ({"base_branches": ["main"]}, "the base branch main", 0),
        ({"titles": ["[skip]*"]}, "the title [skip]*", 1),
        ({"branches": ["change-*"]}, "the branch change-*", 1),
    ],
)
def test_a_skipped_one_goes_to_no_model_and_says_so(
    service, skipping, model, skip, words, overrides
):
    skipping(**skip)
    pull = service.reviewed_pull(title="[Skip] A change")
    assert (said(pull), model.requests) == (("success", f"Skipped for {words}"), [])
    assert AuditEvent.objects.filter(kind="review_overridden").count() == overrides
    assert sum(DailyCount.objects.values_list("overrides", flat=True)) == overrides


def test_a_secret_still_fails_it_until_a_person_overrides(service, skipping):
    skipping(titles=["*"])
    pull = service.reviewed_pull(BUGGY | SECRET)
    assert said(pull) == (
        "failure",
        "Skipped for the title *, but its secret scan has 1 blocking finding",
    )
    pull.comment(service.github.maintainer, "/agnus override It is revoked")
    service.work()
    assert (pull.state(), Override.objects.get().author) == ("success", "maintainer")


@pytest.mark.parametrize("who", ["stranger", "not listed"])
def test_whoever_may_not_override_cannot_skip_a_blocking_review(service, skipping, who):
    skipping(titles=["*"], override_by=["maintainer"] * (who == "not listed"))
    pull = service.reviewed_pull(from_fork=who == "stranger")
    assert (pull.state(), "takes the right to override" in pull.summary) == ("failure", True)
    label(pull, service.github.maintainer, "unrelated")
    service.work()
    assert (pull.state(), Override.objects.count()) == ("failure", 0)


def test_in_advisory_mode_anyone_can(service, skipping, model):
    skipping(mode="advisory", titles=["*"])
    service.reviewed_pull(from_fork=True)
    assert (model.requests, Override.objects.count()) == ([], 0)


def test_a_label_counts_for_one_head_and_fixes_nothing(service, skipping):
    skipping(labels=["no review"])
    pull, maintainer = service.reviewed_pull(from_fork=True), service.github.maintainer
    states = [pull.state()]
    for step in (
        lambda: label(pull, maintainer, "No Review"),
        lambda: label(pull, maintainer),
        lambda: label(pull, maintainer, "No Review"),
        lambda: pull.push({"more.py": "x = 1\n"}),
    ):
        step()
        service.work()
        states.append(pull.state())
    assert states == ["failure", "success", "failure", "success", "failure"]
    assert (len(pull.inline), "Resolved" in pull.posted, Signal.objects.count()) == (1, False, 0)


def test_a_push_by_another_person_to_a_skipped_authors_branch_is_reviewed(service, skipping):
    skipping(authors=["author"])
    pull = service.reviewed_pull()
    clone = service.repository.clone(service.github.maintainer)
    clone.git("checkout", service.repository.pull(pull.number)["head"]["ref"])
    sha = clone.commit({"more.py": "x = 1\n"})
    clone.push()
    service.work()
    assert pull.state(sha) == "failure"


def test_asking_for_a_review_gets_one(service, skipping):
    skipping(authors=["*"])
    pull = service.reviewed_pull()
    pull.comment(service.github.author, "/agnus review")
    service.work()
    assert pull.state() == "failure"


def test_an_edit_does_not_make_anothers_push_the_authors(service, skipping):
    skipping(authors=["author"], labels=["no-review"], override_by=["maintainer"])
    pull = service.reviewed_pull()
    clone = service.repository.clone(service.github.maintainer)
    clone.git("checkout", service.repository.pull(pull.number)["head"]["ref"])
    pull.sha = clone.commit({"more.py": "x = 1\n"})
    clone.push()
    service.work()
    assert pull.state() == "failure"
    label(pull, service.github.author, "no-review")
    service.work()
    assert pull.state() == "failure"


def test_an_unrelated_label_lends_no_rights(service, skipping):
    skipping(labels=["no-review"], override_by=["maintainer"])
    pull = service.reviewed_pull()
    label(pull, service.github.maintainer, "bug")
    label(pull, service.github.author, "bug", "no-review")
    service.work()
    assert pull.state() == "failure"


def test_a_newly_set_label_reaches_an_open_pull_request(service, skipping):
    skipping()
    pull = service.reviewed_pull()
    skipping(labels=["no-review"])
    label(pull, service.github.maintainer, "no-review")
    service.work()
    assert pull.state() == "success"


def test_a_skip_from_advisory_mode_does_not_outlast_it(service, skipping):
    skipping(mode="advisory", titles=["*"])
    pull = service.reviewed_pull(from_fork=True)
    Organisation.objects.update(mode="blocking")
    enqueue("follow-up")
    service.work(skip_waits=True)
    assert pull.state() == "failure"


def test_an_unknown_price_stops_the_model_and_not_an_override(service, skipping, model):
    skipping()
    Organisation.objects.update(monthly_cost=100)  # while an earlier model had a price
    pull = service.reviewed_pull()
    assert (pull.state(), model.requests, "price is not known" in pull.summary) == (
        "error",
        [],
        True,
    )
    pull.comment(service.github.maintainer, "/agnus override Urgent")
    service.work()
    assert pull.state() == "success"
