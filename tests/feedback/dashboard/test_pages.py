import csv
import io
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db.models import Avg, F, Sum
from django.utils import timezone

from agnus.models.reach import EVERYTHING
from feedback.dashboard.page import Unit
from feedback.dashboard.scope import Scope
from feedback.dashboard.sections import calibration, feedback, operations
from feedback.dashboard.views import SECTIONS
from feedback.models import Calibration, Variant
from rules.models import Rule
from tests.feedback.dashboard.made_up import history

PATHS = [f"/{section.path}" for section in SECTIONS]


@pytest.fixture
def owners(db):
    return history(findings=600)


@pytest.fixture
def curator(client, db):
    user = User.objects.create(username="maintainer", is_staff=True)
    user.groups.add(Group.objects.get(name="Curators"))
    client.force_login(user)
    return client


@pytest.fixture
def rows_at(rf, admin_user):
    """What admin lists at a link, without the cost of rendering it."""

    def listed(link):
        request = rf.get(link.url)
        request.user = admin_user
        return admin.site.get_model_admin(link.model).get_changelist_instance(request).queryset

    return listed


def last(days, repository=None):
    return Scope(
        reach=EVERYTHING,
        repository=repository,
        since=timezone.now().date() - timedelta(days=days - 1),
    )


def cells(page):
    yield from (figure.cell for figure in page.figures)
    yield from (cell for panel in page.panels for row in panel.rows for cell in row)


def figures(page):
    return {figure.title: figure.cell for figure in page.figures}


def table(response):
    return list(csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_only_staff_who_may_view_findings_get_in(client, db):
    assert client.get("/dashboard/").url == "/admin/login/?next=/dashboard/"
    client.force_login(User.objects.create(username="stranger", is_staff=True))
    assert {client.get(f"{path}?export=figures").status_code for path in PATHS} == {403}


def test_a_curator_sees_every_section_but_no_link_to_a_closed_page(curator, owners):
    feedback_page, *_, operations_page = [curator.get(path).text for path in PATHS]
    assert curator.get("/admin/feedback/judgement/").status_code == 200
    assert "/admin/feedback/judgement/?" in feedback_page
    assert "Jobs waiting" in operations_page
    assert "/admin/agnus/job/" not in operations_page


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.title)
def test_each_number_links_to_its_rows(section, owners, admin_client, rows_at):
    pages = [section.build(last(35)), section.build(last(7, owners[0]))]
    numbers = {
        cell for page in pages for cell in cells(page) if isinstance(cell.value, int | float)
    }
    assert any(cell.value for cell in numbers)
    assert all(cell.link for cell in numbers)
    for cell in numbers:
        if urlsplit(cell.link.url).query:
            count = rows_at(cell.link).count()
            assert cell.unit != Unit.COUNT or count == cell.value, cell.link.url
    # Links that differ only in their values are rendered once.
    urls = [cell.link.url for page in pages for cell in cells(page) if cell.link]
    shapes = {tuple(part.split("=")[0] for part in url.split("&")): url for url in urls}
    for url in shapes.values():
        assert admin_client.get(url).status_code == 200, url


def test_rates_follow_from_the_rows_that_they_link_to(owners, rows_at):
    shown = figures(feedback.build(last(30))) | figures(operations.build(last(30)))
    rows = {title: rows_at(cell.link) for title, cell in shown.items()}
    accepted, comments = rows["Accepted"].count(), rows["Comments"].count()
    spent = rows["Cost per review"].aggregate(sum=Sum("cost"))["sum"]
    took = rows["Review time"].aggregate(mean=Avg(F("finished_at") - F("created_at")))["mean"]
    for title, expected in {
        "Acceptance rate": accepted / rows["Acceptance rate"].count(),
        "With a signal": rows["With a signal"].count() / comments,
        "Comments per review": comments / rows["Review time"].count(),
        "Review time": took.total_seconds(),
        "Cost per review": spent / rows["Review time"].count(),
        "Cost per accepted": spent / accepted,
    }.items():
        assert shown[title].value == pytest.approx(expected, abs=1e-4), title


def test_a_repository_with_no_calibration_shows_its_organisations(owners):
    assert figures(calibration.build(last(30, owners[1])))["Threshold"].value is None
    shared = {"organisation": owners[1].organisation, "version": 1, "status": "in_force"}
    Calibration.objects.create(**shared, threshold=0.123, recall_bound=0.9, sample_size=9000)
    own, borrowed = (figures(calibration.build(last(30, each)))["Threshold"] for each in owners)
    assert borrowed.value == 0.123 != own.value


def test_the_curve_marks_a_threshold_that_lies_between_its_points(owners):
    Calibration.objects.filter(status="in_force").update(threshold=0.5001, recall=0.987)
    curve = calibration.build(last(30)).panels[0]
    threshold, _, recall, _ = curve.rows[curve.chart.chosen]
    assert (threshold.value, recall.value) == (0.5001, 0.987)


def test_empty_pages_say_what_to_do_next(admin_client):
    advice = [
        "/agnus accept",
        "Connect one",
        "merged fix",
        "agnus correct",
        "agnus run recalibrate",
    ]
    advice += ["open a pull request"]
    for path, words in zip(PATHS, advice, strict=True):
        page = admin_client.get(f"{path}?period=all").text
        assert words in page
        assert "Connect one" in page
        assert "<canvas" not in page


@pytest.mark.parametrize(
    ("query", "cause"),
    [("repository=no/such", "no repository named no/such"), ("period=8", "must be one of: 7, 30")],
)
def test_a_bad_filter_is_named(admin_client, query, cause):
    answer = admin_client.get(f"/dashboard/?{query}&export=figures")
    assert (answer.status_code, cause in answer.text) == (400, True)


def test_an_export_holds_the_table_under_the_same_filters(curator, owners):
    answer = curator.get("/dashboard/?repository=SHOP/Billing&period=90&export=repositories")
    head, row = table(answer)
    comments = figures(feedback.build(last(90, owners[0])))["Comments"].value
    assert (row[0], row[head.index("Comments")]) == ("shop/billing", str(comments))
    assert curator.get("/dashboard/?export=nothing").status_code == 404


def test_text_stays_text_in_pages_and_files(curator, owners):
    text = '=SUM(1,2) "é" <img src=x>\nmore'
    Rule.objects.update(statement=text)
    Variant.objects.update(endpoint=text)
    for path in PATHS[3:5]:
        page = curator.get(path).text
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x>" not in page
    assert table(curator.get(f"{PATHS[3]}?export=silent-rules"))[1][0] == f"'{text}"
