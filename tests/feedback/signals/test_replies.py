import pytest

from feedback.models import Signal
from feedback.signals.links import link_for
from reviews.models import StoredFinding
from tests.support.pull import PROJECT, app, finding

pytestmark = pytest.mark.usefixtures("without_embeddings")

SLOW = finding(line=30, severity="warning", category="performance", description="Slow power.")
CHANGED = {"app.py": app(line_2="line_1 / 0", line_30="9**9**9")}


@pytest.fixture
def pull(service, model):
    model.reply([finding(), SLOW])
    return service.reviewed_pull(CHANGED)


def reply(service, pull, user, body):
    """Under the blocker."""
    ours = next(each for each in pull.inline if each["line"] == 2)
    pull.repository.reply(user, pull.number, ours["id"], body)
    service.work()


def signals():
    return list(Signal.objects.order_by("pk").values_list("finding__line", "signal", "reason"))


def test_a_dismissed_blocker_stays_lifted_until_it_is_accepted(service, github, pull):
    reply(service, pull, github.maintainer, "/agnus dismiss it is meant to raise")
    assert (signals(), pull.state()) == ([(2, "rejected", "it is meant to raise")], "success")
    assert "(by `maintainer`)" in pull.summary
    assert "**Dismissed** by `maintainer`" in pull.inline[0]["body"]

    pull.push({"app.py": app(line_2="line_1 / 0", line_3="4", line_30="9**9**9")})
    service.work()
    assert (service.outcomes, pull.state()) == (["pass", "pass"], "success")
    assert "(by `maintainer`)" in pull.summary

    reply(service, pull, github.author, "/agnus accept")
    assert (service.outcomes[-1], pull.state()) == ("fail", "failure")
    assert "Dismissed" not in pull.posted


def test_links_strangers_and_agents_lift_no_block(service, github, model, client):
    files = {**PROJECT, ".agnus.yml": "agent_accounts: [Author]\n"}
    service.repository = service.connect(github.create_repository(files, private=True))
    model.reply([finding()])
    pull = service.reviewed_pull()
    link = link_for(StoredFinding.objects.get().pk, "rejected")
    assert "Was this helpful?" in pull.inline[0]["body"]
    assert link in pull.inline[0]["body"]
    client.get(link)
    pull.repository.add_collaborator(github.stranger, "read")
    for user in (github.stranger, github.author):
        reply(service, pull, user, "/agnus dismiss wrong")
    assert (Signal.objects.get().source, pull.state()) == ("link", "failure")


def test_an_ambiguous_command_gets_the_ids_and_one_of_them_settles_it(service, github, pull):
    pull.comment(github.author, "/agnus dismiss wrong")
    service.work()
    short_id = StoredFinding.objects.get(line=30).short_id
    assert signals() == []
    assert f"`{short_id}`" in pull.answers[-1]

    pull.comment(github.author, f"/agnus dismiss `{short_id.upper()}` fast enough")
    service.work()
    assert (signals(), pull.state()) == ([(30, "rejected", "fast enough")], "failure")


def test_a_mistyped_id_dismisses_nothing_even_with_one_finding(service, github, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    pull.comment(github.author, "/agnus dismiss 0123abc wrong")
    service.work()
    assert signals() == []
    assert StoredFinding.objects.get().short_id in pull.answers[-1]

    pull.comment(github.author, "/agnus dismiss")
    service.work()
    assert (signals(), pull.state()) == ([(2, "rejected", "")], "success")
