from urllib.parse import urlsplit

import pytest
from django.test import Client

from agnus.models import Organisation
from feedback.models import Signal
from feedback.signals.links import link_for
from reviews.models import StoredFinding
from tests.support.model import calling, error, read_file, review
from tests.support.people import member
from tests.support.pull import FIXED, finding


@pytest.fixture
def as_(service):
    def signed_in(login):
        client = Client()
        place = {"url": service.github.url, "kind": "github"}
        client.force_login(member(service.stored_repository, login=login, **place))
        return client

    return signed_in


def page_of(pull):
    return urlsplit(pull.repository.status(pull.sha)["target_url"]).path


def test_it_shows_code_what_was_held_back_and_opened_and_earlier_rounds(service, model, as_):
    unsure = finding(line=3, severity="warning", confidence=0.1, description="<b>Perhaps</b> odd.")
    model.script(calling(read_file("app.py")), review([finding(), unsure]))
    assert service.repository
    Organisation.objects.update(settings={"depth": 3})
    pull, client = service.reviewed_pull(), as_("author")
    first = client.get(page_of(pull))
    (shown,) = first.context["findings"]
    assert [each.number for each in shown.code if each.is_flagged] == [2]
    assert [each.text for each in shown.code if each.kind == "removed"] == ["line_2 = 2"]
    for words in ("&lt;b&gt;Perhaps", "Held back: ", "read_file <code>app.py", "<dd>unknown</dd>"):
        assert words in first.text
    assert "script-src" not in first["Content-Security-Policy"]
    assert page_of(pull) in pull.summary

    pull.push(FIXED)
    service.work()
    assert first.request["PATH_INFO"] in client.get(page_of(pull)).text
    assert "a newer review" in client.get(first.request["PATH_INFO"]).text


def test_a_waiting_review_says_what_for(service, model, as_):
    service.open_pull()
    service.open_pull()
    client, address = as_("author"), f"/reviews/{service.reviews[1].pk}/"
    assert "waiting for a worker, behind 1 review" in client.get(address).text
    model.respond = lambda _: error(503, retry_after=60)
    service.work()
    page = client.get(address)
    assert ("Waiting for the model" in page.text, page["Refresh"]) == (True, "10")


def test_a_vote_is_the_persons_and_dismisses_only_with_write_access(service, model, as_):
    model.reply([finding()])
    pull = service.reviewed_pull()
    address, states = f"/findings/{StoredFinding.objects.get().pk}/vote/", []
    for client in map(as_, ("stranger", "author")):
        for _ in range(2):
            client.post(address, {"signal": "rejected", "reason": "Intended"})
        service.work()
        states.append(pull.state())
    assert states == ["failure", "success"]
    assert sorted(Signal.objects.values_list("voter", flat=True)) == ["author", "stranger"]


def test_a_link_alone_never_votes_in_a_persons_name(service, model, as_):
    model.reply([finding()])
    service.reviewed_pull()
    row, client = StoredFinding.objects.get(), as_("author")
    row.repository.private = True
    row.repository.save()
    link = link_for(row.pk, "rejected").removeprefix(row.review.page_url.partition("/reviews/")[0])
    assert f'action="/findings/{row.pk}/vote/"' in client.get(link).text
    assert not Signal.objects.exists()
    client.post(link)
    assert (Signal.objects.get().voter, StoredFinding.objects.get().dismissed_by) == ("", "")
