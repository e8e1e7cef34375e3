import pytest

from agnus.models import Repository
from reviews.models import StoredFinding
from tests.support.browser import sign_in
from tests.support.learning import vote
from tests.support.pull import finding
from tests.support.repository import diff_between
from tests.support.submissions import run_jobs, submit

MARKUP = "<b id=injected>bold</b>"
PATH = "<i id=injected>.py"


@pytest.fixture
def review(api, repository, model, monkeypatch, transactional_db):
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    at = {"file": PATH, "line": 1, "severity": "warning", "category": "logic"}
    sure = at | {"description": f"Shows {MARKUP}.", "suggestion": MARKUP, "confidence": 0.9}
    unsure = at | {"line": 2, "description": "The name is vague.", "confidence": 0.5}
    model.reply([sure, unsure], summary=MARKUP)
    diff = diff_between({}, {PATH: f'title = "{MARKUP}"\nx = 1\n\n\nprint(y)\n', "uv.lock": "a\n"})
    review = submit(api(), repository, diff)
    run_jobs()
    return review


def test_a_review_shows_everything_and_markup_stays_text(live_server, page, admin_user, review):
    sign_in(page, live_server.url)
    page.goto(f"{live_server}/admin/reviews/review/")
    assert page.locator("#injected").count() == 0
    page.get_by_role("link", name="team/project, a diff").click()
    page.get_by_role("heading", name="Receipt").click()
    shown = page.inner_text("body")
    for text in (f"Shows {MARKUP}.", "F821", "The name is vague.", "uv.lock (lock file)", "1 call"):
        assert text in shown
    assert page.locator("#injected").count() == 0
    page.goto(
        f"{live_server}/admin/reviews/storedfinding/{StoredFinding.objects.first().pk}/change/"
    )
    assert page.locator("#injected").count() == 0


def test_a_queued_review_says_that_it_waits(admin_client, api, repository):
    url = f"/admin/reviews/review/{submit(api(), repository)}/change/"
    assert "waiting for a worker" in admin_client.get(url, follow=True).text


def test_an_unknown_review_is_not_found(admin_client):
    assert admin_client.get("/admin/reviews/review/nothing/change/").status_code == 404


def test_a_review_page_tells_of_dismissals_and_of_advice(admin_client, service, model):
    model.reply([finding()])
    service.reviewed_pull()
    url = f"/reviews/{service.reviews[0].pk}/"
    page = admin_client.get(url).text
    assert 'agnus-tag fail"' in page
    assert '/pull/1">' in page

    Repository.objects.update(mode="advisory")
    for page in (admin_client.get(url).text, admin_client.get("/admin/reviews/review/").text):
        assert ("advisory" in page, "1 blocking" in page) == (True, False)

    vote(StoredFinding.objects.get(), "rejected")
    page = admin_client.get(url).text
    assert ("dismissed by maintainer" in page, 'agnus-tag error"' in page) == (True, False)


def test_the_action_bar_covers_no_checkbox(live_server, page, admin_user, repository):
    for number in range(30):
        repository.organisation.repositories.create(name=f"team/{number}")
    sign_in(page, live_server.url)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{live_server}/admin/agnus/repository/")
    boxes = page.locator("[name=_selected_action]")
    boxes.first.check()
    page.mouse.wheel(0, 5000)
    boxes.last.check(timeout=3000)
    assert page.locator("[name=_selected_action]:checked").count() == 2
