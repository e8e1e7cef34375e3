from datetime import timedelta

import pytest
from django.utils import timezone

from agnus.jobs import enqueue
from agnus.models import SpentToken
from feedback.models import PollTurn, Signal
from reviews.models import StoredFinding
from tests.support.learning import lesson
from tests.support.pull import finding

pytestmark = pytest.mark.usefixtures("without_embeddings")


@pytest.fixture
def pull(service, model):
    model.reply([finding()])
    return service.reviewed_pull()


def react(pull, user, content):
    pull.repository.react(user, pull.inline[0]["id"], content)


def poll(service):
    """Returns how many calls the forge got."""
    before = len(service.github.requests)
    enqueue("poll-reactions")
    service.work()
    return len(service.github.requests) - before


def test_only_a_writers_thumb_counts_and_only_while_it_stands(service, github, pull):
    row, bot = StoredFinding.objects.get(), github.create_user("helper[bot]", type="Bot")
    pull.repository.add_collaborator(bot)
    react(pull, github.stranger, "-1")
    react(pull, bot, "-1")
    react(pull, github.author, "heart")
    poll(service)
    assert (Signal.objects.count(), pull.state()) == (0, "failure")

    react(pull, github.maintainer, "-1")
    poll(service)
    poll(service)
    assert list(Signal.objects.values_list("source", "voter")) == [("reaction", "maintainer")]
    assert (lesson(row), pull.state()) == ("rejected", "success")

    pull.repository.reactions[pull.inline[0]["id"]].pop()
    poll(service)
    assert (lesson(row), pull.state(), Signal.objects.get().withdrawn) == (None, "failure", True)


def test_reactions_are_read_at_merge_and_never_after(service, github, pull):
    react(pull, github.author, "+1")
    pull.repository.merge_pull(pull.number)
    service.work()
    assert sorted(Signal.objects.values_list("source", flat=True)) == ["merge", "reaction"]
    assert lesson(StoredFinding.objects.get()) == "accepted"
    assert poll(service) == 0


def test_polling_waits_when_its_share_is_spent_and_takes_turns(service, pull):
    service.reviewed_pull()
    calls = poll(service)
    spent = SpentToken.objects.filter(owner__startswith="reactions")
    assert spent.count() == calls
    longest_wait = PollTurn.objects.earliest("polled_at")

    later = {"owner": spent[0].owner, "back_at": timezone.now() + timedelta(minutes=10)}
    SpentToken.objects.bulk_create(SpentToken(**later) for _ in range(40 - calls))
    assert poll(service) == 0
    spent.earliest("back_at").delete()
    assert poll(service) == calls // 2
    assert PollTurn.objects.latest("polled_at") == longest_wait


def test_one_bad_pull_request_does_not_stop_the_polling(service, github, pull):
    service.reviewed_pull()
    service.reviews[-1].update(stored_settings={"precision_threshold": "high"})
    react(pull, github.maintainer, "+1")
    poll(service)
    assert (Signal.objects.count(), PollTurn.objects.count()) == (1, 2)
