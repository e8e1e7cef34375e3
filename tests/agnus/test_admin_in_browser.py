"""An operator's second steps."""

import pytest

from agnus.models import ApiKey


@pytest.fixture
def visit(page, live_server, admin_client):
    session = admin_client.cookies["agnus_session"]
    page.context.add_cookies(
        [{"name": session.key, "value": session.value, "url": live_server.url}]
    )
    return lambda path: page.goto(f"{live_server.url}/admin/agnus/{path}")


def test_a_key_is_made_once_and_stays_revoked(page, visit):
    visit("apikey/add/")
    page.fill("[name=name]", "ci")
    page.select_option("[name=role]", "hook")
    page.click("[name=_save]")
    secret = page.inner_text("pre")
    page.reload()
    visit(f"apikey/{ApiKey.objects.get().pk}/change/")
    assert {"live", secret[:10]} <= set(page.inner_text("#apikey_form").split())
    ApiKey.objects.update(revoked=True)
    page.click("[name=_save]")
    page.get_by_text("Nothing was saved").wait_for()
    assert ApiKey.objects.get().revoked


def test_repositories_jobs_and_refusals_say_what_is_so(page, visit, repository):
    visit("repository/?mode__exact=blocking")
    assert repository.name in page.inner_text("#result_list")
    assert "makes a repository with no forge" in page.inner_text("#content")
    review = repository.reviews.create()
    arguments = {"review_id": str(review.pk)}
    job = repository.jobs.create(name="review", state="failed", arguments=arguments)
    visit(f"job/{job.pk}/change/")
    assert str(review.pk) in page.get_by_role("link", name=str(review)).get_attribute("href")
    page.get_by_role("button", name="Retry").click()
    page.get_by_text("1 job queued again").wait_for()
    assert visit(f"job/{job.pk}/delete/").status == 403
    assert "You are logged in as admin" in page.inner_text("#content")
