import hashlib
import hmac
import secrets
import time
from uuid import uuid4

import pytest

from agnus.models import Connection, Repository
from feedback.dashboard.metrics import measure
from feedback.memory.suppressions import REASONS
from feedback.models import Judgement, Signal
from feedback.signals.links import link_for
from reviews.models import Review, StoredFinding
from tests.support.learning import lesson, settle, stored_finding, vote


@pytest.fixture
def row(repository):
    return stored_finding(repository)


def history():
    return list(Signal.objects.order_by("pk").values_list("signal", "reason"))


def test_the_token_is_the_hmac_of_id_and_signal(row, settings):
    key, message = settings.FEEDBACK_SECRET.encode(), f"{row.pk}:accepted".encode()
    token = hmac.new(key, message, hashlib.sha256).hexdigest()
    query = f"id={row.pk}&signal=accepted&token={token}"
    assert link_for(row.pk, "accepted") == f"{settings.AGNUS_BASE_URL}/api/feedback?{query}"


def test_a_click_records_the_vote_and_thanks_without_script_or_redirect(client, row):
    answer = client.get(link_for(row.pk, "accepted"))
    assert answer.status_code == 200
    assert "signal recorded" in answer.text
    assert "<script" not in answer.text
    signal = Signal.objects.get()
    assert (signal.signal, signal.source, signal.routing["source"]) == ("accepted", "link", "model")
    assert lesson(row) == "accepted"


def a_while_later():
    StoredFinding.objects.update(links_opened={"accepted": {"at": time.time() - 11, "signals": []}})


@pytest.mark.parametrize("order", ["ar", "ra", "ara", "aar"])
def test_a_scanner_that_opens_both_links_leaves_no_vote(client, row, order):
    for letter in order:
        page = client.get(link_for(row.pk, "accepted" if letter == "a" else "rejected"))
    assert (history(), lesson(row)) == ([], None)
    assert "<button>" in page.text
    client.post(link_for(row.pk, "rejected"))
    assert lesson(row) == "rejected"


@pytest.mark.parametrize("order", [("accepted", "rejected"), ("rejected", "accepted")])
def test_a_scanner_leaves_an_earlier_vote_as_it_was(client, row, order):
    client.get(link_for(row.pk, "accepted"))
    a_while_later()
    for value in order:
        client.get(link_for(row.pk, value))
    assert (history(), lesson(row)) == ([("accepted", "")], "accepted")


def test_a_reload_of_an_old_tab_casts_no_vote(page, live_server, repository, settings):
    settings.AGNUS_BASE_URL = live_server.url
    row = stored_finding(repository, description="Mind the <b>gap</b>.")
    forge = Connection.objects.create(kind="gitea", base_url="https://git.example", target="team")
    Repository.objects.update(connection=forge)
    row.pull = repository.pulls.create(number=7)
    row.save()
    page.goto(link_for(row.pk, "rejected"))
    page.wait_for_url("**voted=")
    page.get_by_role("button", name="wrong").click()
    page.wait_for_url("**voted=wrong")
    assert "Mind the <b>gap</b>." in page.inner_text("main")
    assert page.get_by_role("link").get_attribute("href").endswith("/team/project/pulls/7")
    a_while_later()
    with page.context.new_page() as other:
        other.goto(link_for(row.pk, "accepted"))
    page.reload()
    assert "A later click changed the vote" in page.inner_text("main")
    assert lesson(row) == "accepted"


def test_the_page_says_when_a_writer_outranks_the_vote(client, row):
    page = client.get(link_for(vote(row, "rejected").pk, "accepted")).text
    assert "has dismissed this finding" in page
    assert "recorded" not in page


def test_a_public_rejection_shows_its_reason_in_admin(client, admin_client, row):
    Repository.objects.update(private=False)
    client.post(link_for(row.pk, "rejected"), {"reason": "already handled"})
    assert "already handled" in admin_client.get("/admin/feedback/judgement/").text
    assert Judgement.objects.get().reason == ""


def test_a_vote_on_a_dry_run_teaches_and_is_not_counted(row):
    Review.objects.update(dry_run=True)
    assert lesson(vote(row, "rejected")) == "rejected"
    for since in (None, row.created_at):
        assert measure(Repository.objects.all(), since).totals.rejected == 0


def test_second_click_changes_the_vote_and_a_reload_adds_nothing(client, row):
    for value in ("accepted", "accepted", "rejected"):
        client.get(link_for(row.pk, value))
        a_while_later()
    assert history() == [("accepted", ""), ("rejected", "")]
    assert lesson(row) == "rejected"


def test_old_links_work_while_their_secret_is_a_fallback(client, row, settings):
    link, old = link_for(row.pk, "accepted"), settings.FEEDBACK_SECRET
    settings.FEEDBACK_SECRET = secrets.token_hex(32)
    assert client.get(link).status_code == 400
    settings.FEEDBACK_SECRET_FALLBACKS = [old]
    assert client.get(link).status_code == 200
    assert link_for(row.pk, "accepted") != link


@pytest.mark.parametrize(
    "spoil",
    [
        lambda link: link[:-1],
        lambda link: link + "%C3%A9%ff",
        lambda link: link.replace("accepted", "rejected"),
        lambda link: link.replace("accepted", "maybe"),
        lambda link: link.replace("id=", "id=0"),
        lambda link: link.partition("&token")[0],
        lambda link: link.partition("?")[0],
    ],
)
def test_a_malformed_link_gets_a_400_page(client, row, spoil):
    answer = client.get(spoil(link_for(row.pk, "accepted")))
    assert (answer.status_code, history()) == (400, [])
    assert "Nothing was recorded" in answer.text


def test_a_purged_finding_gets_a_404_page(client, db):
    answer = client.get(link_for(uuid4(), "accepted"))
    assert answer.status_code == 404
    assert "no longer stored" in answer.text


def test_head_and_prefetch_never_vote(client, row):
    link = link_for(row.pk, "accepted")
    assert client.head(link).status_code == 200
    for header in ("Sec-Purpose", "Purpose", "X-Moz"):
        assert "<button>" in client.get(link, headers={header: "prefetch"}).text
    assert history() == []


@pytest.mark.parametrize(
    ("private", "confirm", "votes"),
    [(True, None, 1), (True, True, 0), (False, None, 0), (False, False, 1)],
)
def test_confirming_is_the_default_in_public_only(client, repository, private, confirm, votes):
    Repository.objects.update(private=private)
    row = stored_finding(repository, settings={"feedback": {"confirm_links": confirm}})
    client.get(link_for(row.pk, "accepted"))
    assert len(history()) == votes


def test_a_public_vote_is_counted_but_teaches_nothing(client, row):
    Repository.objects.update(private=False)
    client.post(link_for(row.pk, "rejected"))
    assert (Judgement.objects.get().outcome, lesson(row)) == ("rejected", "")
    assert lesson(settle(row, "accepted")) == "accepted"


def test_a_rejection_offers_reasons_and_keeps_the_chosen_one(client, row):
    link = link_for(row.pk, "rejected")
    offer = client.get(link).text
    assert all(reason in offer for reason in REASONS)
    assert client.post(link, {"reason": "my own words"}).status_code == 400
    client.post(link, {"reason": "wrong"})
    assert Judgement.objects.get().reason == "wrong"
    second_person = client.get(link).text
    assert ("reason: wrong" in second_person, 'value="later"' in second_person) == (False, True)
    assert "reason: not important" in client.post(link, {"reason": "not important"}).text
    assert Judgement.objects.get().reason == "not important"


def test_a_writer_outranks_a_link_which_outranks_the_merge(client, row):
    client.get(link_for(row.pk, "rejected"))
    assert lesson(settle(row, "accepted")) == "rejected"
    assert lesson(vote(row, "accepted")) == "accepted"
    client.post(link_for(row.pk, "rejected"), {"reason": "wrong"})
    assert (len(history()), lesson(row)) == (4, "accepted")
