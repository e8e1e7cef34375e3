import re

import pytest

from agnus import audit
from agnus.models import Job

JOBS = "/admin/agnus/job/"


@pytest.fixture
def jobs(db, monkeypatch):
    """Newest first, and more than a page looks ahead."""
    monkeypatch.setattr("agnus.admin.paginator.ROWS_AHEAD", 100)
    return Job.objects.bulk_create(Job(name="review", queue="reviews") for _ in range(230))[::-1]


def test_a_long_list_says_that_its_count_is_a_guess_and_links_to_known_pages(admin_client, jobs):
    page = admin_client.get(JOBS)
    assert list(page.context["cl"].result_list) == jobs[:50]
    assert re.search(r"about [\d,]+\s+jobs", page.text)
    assert "Select all about" in page.text
    assert set(re.findall(r"\?p=(\d+)", page.text)) == {"2", "3"}


def test_near_its_end_the_count_is_exact(admin_client, jobs):
    page = admin_client.get(JOBS, {"p": 5})
    assert list(page.context["cl"].result_list) == jobs[200:]
    assert re.search(r"\s230\s+jobs", page.text)


@pytest.mark.parametrize("number", [6, 0, -1, 10**30, "last"])
def test_a_page_that_does_not_exist_leads_to_the_first(admin_client, jobs, number):
    page = admin_client.get(JOBS, {"p": number}, follow=True)
    assert list(page.context["cl"].result_list) == jobs[:50]


def test_an_action_on_all_reaches_past_what_was_counted(admin_client, jobs):
    Job.objects.update(state="failed")
    chosen = {"action": "retry", "select_across": 1, "index": 0, "_selected_action": jobs[0].pk}
    admin_client.post(JOBS, chosen)
    assert not Job.objects.filter(state="failed").exists()


def test_jobs_and_audit_events_are_filtered_by_queue_and_kind(admin_client):
    wanted, _ = (Job.objects.create(name="job", queue=each) for each in ("analysis", "reviews"))
    assert list(admin_client.get(JOBS, {"queue": "analysis"}).context["cl"].result_list) == [wanted]
    for kind in ("second", "first", "second"):
        audit.record(kind, actor="maintainer")
    events = admin_client.get("/admin/agnus/auditevent/", {"kind": "second"}).context["cl"]
    assert events.result_count == 2
    assert [kind for kind, _ in events.filter_specs[0].lookup_choices] == ["first", "second"]
