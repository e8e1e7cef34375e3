import pytest

from agnus.errors import BadInput
from rules.library import PATTERNS, STARTER, built_in, library
from rules.values import RuleStatus
from rules.vault import load_folder
from tests.rules.test_patterns import matches
from tests.rules.test_vault import vault_of

FILES = {
    "python": ["a.py"],
    "javascript": ["a.js", "a.mjs", "a.jsx", "a.ts", "a.tsx"],
    "typescript": ["a.ts", "a.tsx"],
}


def ids(standards):
    return {standard.id for standard in standards}


def test_every_file_loads():
    assert load_folder(PATTERNS).problems == ()
    assert len(library()) == len(list(PATTERNS.iterdir()))


@pytest.mark.parametrize("standard", library(), ids=lambda standard: standard.id)
def test_bad_examples_hit_and_near_misses_do_not(standard):
    rule = standard.content
    assert rule.bad_examples
    assert rule.good_examples
    for path in FILES[rule.language]:
        assert [code for code in rule.bad_examples if not matches(rule, path, code)] == []
        assert [code for code in rule.good_examples if matches(rule, path, code)] == []


def test_patterns_are_switched_on_and_off_by_id():
    chosen = built_in(enable=["Agnus/TS-as-any"], disable=["js-eval"])
    assert ids(chosen) ^ ids(built_in()) == {"agnus/ts-as-any", "agnus/js-eval"}
    assert {(each.content.status, each.curated) for each in chosen} == {(RuleStatus.ACTIVE, False)}


def test_an_unknown_id_is_refused_with_the_nearest():
    with pytest.raises(BadInput, match="Did you mean agnus/js-eval"):
        built_in(disable=["agnus/js-evil"])


def test_the_manual_lists_every_pattern():
    manual = (PATTERNS.parents[2] / "docs/use/rules.md").read_text()
    assert [id for id in ids(library()) if f"`{id}`" not in manual] == []


def test_the_starter_page_loads():
    vault = vault_of({"standards.md": STARTER.read_text()})
    assert (len(vault.standards), vault.problems) == (15, ())
