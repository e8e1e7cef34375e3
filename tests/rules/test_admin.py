from django.utils import timezone

from rules.corpus import standards_for
from rules.editing import change_rule
from rules.models import Rule
from tests.rules.test_vault import RULE, vault_of

PAGES = "/admin/rules/rule"
FORM = {"statement": "Log it", "category": "style", "severity": "info", "status": "active"}


def test_a_rule_is_added_edited_and_restored(admin_client, repository):
    page, edit = f"{PAGES}/log-it/change/", FORM | {"scope": "a/\r\n\r\n!b/", "expected_version": 1}
    admin_client.post(f"{PAGES}/add/", FORM)
    assert "never closed" in admin_client.post(page, edit | {"scope": "["}).text
    admin_client.post(page, edit)
    assert Rule.objects.get().scope == ["a/", "!b/"]
    assert "has changed since" in admin_client.post(page, edit | {"scope": "c/"}).text
    assert "Restore version 1" in admin_client.get(page).text
    admin_client.post(f"{PAGES}/log-it/restore/1/")
    assert list(Rule.objects.values_list("scope", "version")) == [([], 3)]
    assert "Log it" in admin_client.get(f"{PAGES}/?q=log").text
    assert admin_client.post(f"{PAGES}/log-it/delete/").status_code == 403


def test_a_file_rule_is_read_only_and_goes_with_its_repository(admin_client, repository):
    standards_for(repository, vault_of({"a.md": RULE}), sync=True)
    assert "Change that file" in admin_client.get(f"{PAGES}/a/change/").text
    assert admin_client.post(f"{PAGES}/a/change/", FORM).status_code == 403
    admin_client.post(f"/admin/agnus/repository/{repository.pk}/delete/", {"post": "yes"})
    assert not Rule.objects.exists()


def test_a_form_sent_again_makes_one_rule_even_once_that_is_edited(admin_client, repository):
    form = FORM | {"opened_at": timezone.now().isoformat()}
    admin_client.post(f"{PAGES}/add/", form)
    admin_client.post(f"{PAGES}/add/", form | {"opened_at": timezone.now().isoformat()})
    for _ in range(2):
        edit = FORM | {"severity": "error", "expected_version": 1}
        assert admin_client.post(f"{PAGES}/log-it/change/", edit).status_code == 302
    admin_client.post(f"{PAGES}/add/", form)
    assert Rule.objects.values_list("severity", "version").get() == ("error", 2)


def test_a_stale_page_restores_nothing(admin_client, store):
    rule = store()
    for severity in ("error", "critical"):
        change_rule(rule, rule.content.changed(severity=severity), author="author", cause="")
    answer = admin_client.post(f"{PAGES}/log-it/restore/1/", {"expected_version": 2}, follow=True)
    assert ("has changed since" in answer.text, Rule.objects.get().severity) == (True, "critical")


def test_an_overridden_rule_is_retired_in_bulk_only_with_its_overrides(
    admin_client, store, repository
):
    ids = [(shared := store()).pk, store(repository=repository, overrides=shared).pk]
    for chosen, status in ((ids[:1], "active"), (ids, "retired")):
        admin_client.post(f"{PAGES}/", {"action": "retire", "_selected_action": chosen})
        assert set(Rule.objects.values_list("status", flat=True)) == {status}
