import pytest
from django.contrib.auth.models import Permission

from feedback.models import Signal, Suppression
from tests.support.learning import stored_finding, vote

LIST = "/admin/feedback/suppression/"


@pytest.fixture
def address(repository):
    for file in ("src/a.py", "src/b.py"):
        remark = {"description": "Avoid <b>bold</b> names.", "severity": "warning"}
        row = stored_finding(repository, file=file, **remark)
        vote(row, "rejected", "house style")
    return f"{LIST}{Suppression.objects.get().pk}/change/"


def test_the_list_shows_the_remark_its_scope_and_its_count(admin_client, address):
    listed = admin_client.get(LIST)
    assert [each.cause_count for each in listed.context["cl"].result_list] == [2]
    assert all(text in listed.text for text in ("Avoid &lt;b&gt;bold", "src/*.py", "in force"))


def test_its_page_shows_the_comments_that_caused_it(admin_client, address):
    shown = admin_client.get(address).text
    assert all(text in shown for text in ("src/a.py:2", "src/b.py:2", "house style"))
    assert "<b>bold" not in shown
    assert admin_client.get(f"{LIST}nonsense/change/").status_code == 404


def test_it_is_lifted_from_its_page(admin_client, address):
    assert "1 lifted" in admin_client.post(address, follow=True).text
    assert "Lifted by admin" in admin_client.get(address).text


def test_it_is_lifted_from_the_list(admin_client, address):
    chosen = {"action": "lift_selected", "_selected_action": Suppression.objects.get().pk}
    admin_client.post(LIST, chosen)
    assert Suppression.objects.get().lifted_by == "admin"


def test_a_viewer_cannot_lift_it(client, django_user_model, address):
    viewer = django_user_model.objects.create_user("stranger", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_suppression"))
    client.force_login(viewer)
    assert ">Lift<" not in client.get(address).text
    assert client.post(address).status_code == 403


def test_records_that_judgements_rest_on_cannot_be_deleted(admin_client, address):
    signal = f"/admin/feedback/signal/{Signal.objects.first().pk}"
    assert "house style" in admin_client.get("/admin/feedback/signal/").text
    assert admin_client.get(f"{signal}/change/").status_code == 200
    for page in (f"{signal}/delete/", address.replace("change", "delete")):
        assert admin_client.post(page, {"post": "yes"}).status_code == 403


def test_a_repository_can_still_be_deleted_with_its_signals(admin_client, repository, address):
    admin_client.post(f"/admin/agnus/repository/{repository.pk}/delete/", {"post": "yes"})
    assert not Signal.objects.exists()
