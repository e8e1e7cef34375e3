from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from agnus.errors import Conflict
from rules.corpus import rules_of, standards_for
from rules.editing import change_rule
from rules.models import Rule, RuleVersion
from tests.rules.test_vault import RULE, vault_of


def synced(repository, files, sync=True):
    found = standards_for(repository, vault_of(files), sync=sync)
    return [(standard.id, standard.version) for standard in found]


def test_only_an_active_override_replaces_the_shared_rule(store, repository):
    shared = store()
    own = store(repository=repository, overrides=shared)
    assert list(rules_of(repository)) == [own]
    change_rule(own, own.content.changed(status="shadow"), author="author", cause="")
    assert list(rules_of(repository)) == [shared, own]


def test_file_rules_are_mirrored_through_their_life(store, repository):
    assert synced(repository, {"a.md": RULE}) == [("a", "1")]
    assert synced(repository, {"a.md": RULE.replace("error", "info")}) == [("a", "2")]
    assert synced(repository, {"a.md": RULE.replace("error", "typo")}) == [("a", "2")]
    assert synced(repository, {}) == []
    assert Rule.objects.get().status == "retired"
    assert synced(repository, {"a.md": RULE}) == [("a", "4")]


def test_a_file_never_takes_over_a_stored_rule(store, repository):
    rule, guide = store("Log it.", repository=repository), {"AGENTS.md": "- Log it.\n"}
    rule = change_rule(rule, rule.content.changed(severity="error"), author="author", cause="")
    assert synced(repository, guide) == synced(repository, {}) == [(rule.id, "2")]
    assert Rule.objects.values_list("status", "source_path").get(pk=rule.pk) == ("active", "")


@pytest.mark.parametrize("sync", [True, False])
def test_of_two_owners_the_graver_makes_the_check_and_other_checks_both_hold(
    store, repository, sync
):
    rule = store("Log it.", repository=repository)
    graver = {"a.md": "---\nseverity: error\n---\n- Log it.\n"}
    assert [id for id, _ in synced(repository, graver, sync)] == ["log-it"]
    narrower = {"a.md": "---\nscope: [src/]\n---\n- Log it.\n"}
    assert [id for id, _ in synced(repository, narrower, sync)] == [rule.id, "log-it"]


def test_an_override_with_an_empty_scope_turns_a_shared_rule_off(store, repository):
    own = store(repository=repository, overrides=store())
    change_rule(own, own.content.changed(scope=["!*"]), author="author", cause="")
    (standard,) = standards_for(repository, None, sync=False)
    assert not any(map(standard.content.covers, ["a.py", "src/.b", "c/d/e.go"]))


def test_an_unchanged_vault_costs_one_query(repository, django_assert_num_queries):
    synced(repository, {"a.md": RULE})
    with django_assert_num_queries(1):
        synced(repository, {"a.md": RULE})


def test_another_branch_stores_nothing_and_borrows_no_id(store, repository):
    store()
    found = synced(repository, {"log-it.md": RULE}, sync=False)
    assert ([id for id, _ in found], Rule.objects.count()) == (["log-it", "file/log-it"], 1)


def test_a_file_rule_cannot_be_edited(repository):
    synced(repository, {"a.md": RULE})
    with pytest.raises(Conflict, match="lives in"):
        change_rule(Rule.objects.get(), Rule(statement="x").content, author="author", cause="")


def test_reviews_that_start_together_mirror_once(transactional_db, repository):
    def review(_):
        try:
            return synced(repository, {"a.md": RULE})
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(review, range(6))) == [[("a", "1")]] * 6
    assert RuleVersion.objects.count() == 1
