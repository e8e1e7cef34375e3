import pytest

from agnus.errors import BadInput
from rules.corpus import standards_for
from rules.models import Rule
from rules.sync.transfer import Imported, export_rules, import_rules
from tests.rules.test_vault import PAGE, RULE, vault_of
from tests.support.command import agnus
from workers.cli.rules import import_


def test_importing_an_export_changes_nothing_and_rebuilds_all(store, repository, tmp_path):
    store(repository=repository, overrides=store())
    standards_for(repository, vault_of({"a.md": RULE, "page.md": PAGE}), sync=True)
    before = [(rule.key, rule.overrides_id, rule.content) for rule in Rule.objects.all()]
    assert export_rules(tmp_path) == 6
    assert import_rules(tmp_path, author="author") == Imported(unchanged=6)
    Rule.objects.all().delete()
    assert import_rules(tmp_path, author="author") == Imported(created=6)
    assert [(rule.key, rule.overrides_id, rule.content) for rule in Rule.objects.all()] == before


def test_an_import_loads_the_rest_before_it_fails(repository, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("workers.runtime.startup.join_installation", lambda: None)
    (tmp_path / "a.md").write_text(RULE)
    (tmp_path / "b.md").write_text(RULE.replace("error", "grave"))
    with pytest.raises(BadInput):
        import_(tmp_path, repository="Team/Project")
    assert capsys.readouterr().err.startswith("b.md, line 2")
    assert repository.rules.get().id == "a"


def test_init_never_overwrites(tmp_path):
    assert agnus("rules", "init", cwd=tmp_path).returncode == 0
    (page := tmp_path / ".agnus/rules/coding-standards.md").write_text("- Ours")
    assert (agnus("rules", "init", cwd=tmp_path).returncode, page.read_text()) == (2, "- Ours")
