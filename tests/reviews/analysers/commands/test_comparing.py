from dataclasses import replace

import pytest
from pydantic import ValidationError

from agnus.diffs import Change, Diff, TextTree, parse_diff
from reviews.analysers.commands.run import run_analyser
from reviews.analysers.violations import Analysis
from tests.reviews.analysers.commands.scripted import FIND_BUGS, places, run, scripted
from tests.support.repository import change_between


def test_only_what_the_change_introduced_is_reported():
    analyser = scripted(FIND_BUGS, severity="error", category="security")
    analysis = run(analyser, {"a.txt": "bug\n"}, {"a.txt": "ok\nbug\nnew bug\n"})
    (finding,) = analysis.findings
    assert (finding.place, finding.rule_id, finding.source) == ("a.txt:3", "X100", "static")
    assert (finding.severity, finding.category) == ("error", "security")
    assert analysis.checked == ("a.txt",)


def test_nothing_runs_when_no_changed_file_matches():
    assert run(scripted("sys.exit(3)"), {}, {"a.md": "bug\n"}) == Analysis()


def test_the_base_is_not_run_when_the_head_is_clean():
    analyser = scripted("sys.exit('old' in open(sys.argv[1]).read())")
    assert run(analyser, {"a.txt": "old\n"}, {"a.txt": "new\n"}).checked == ("a.txt",)


def test_a_renamed_file_keeps_its_old_errors():
    diff = parse_diff("diff --git a/a.txt b/b.txt\nrename from a.txt\nrename to b.txt\n")
    before, after = TextTree({"a.txt": "bug\n"}), TextTree({"b.txt": "bug\n"})
    analysis = run_analyser(scripted(FIND_BUGS), Change(diff=diff, before=before, after=after))
    assert analysis == Analysis(checked=("b.txt",))


def test_a_file_left_out_of_the_review_gets_no_findings():
    change = change_between({"z.txt": "ok\n"}, {"a.txt": "bug\n", "z.txt": "bug\n"})
    selected = replace(change, diff=Diff(files=change.diff.files[:1]))
    analysis = run_analyser(scripted(FIND_BUGS, arguments=["{all_files}"]), selected)
    assert places(analysis) == [("a.txt:1", "X100")]


def test_an_ignored_code_is_dropped():
    assert run(scripted(FIND_BUGS, ignore=["X100"]), {}, {"a.txt": "bug\n"}).findings == ()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"command": "mypy ."}, "as a list"),
        ({"command": ["node_modules/.bin/tsc"]}, "absolute path"),
        ({"command": ["{files}"]}, "absolute path"),
        ({"command": ["sh", "-c", "lint {files}"]}, "argument of its own"),
        ({"name": "ruff"}, "built-in"),
    ],
)
def test_a_bad_definition_is_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        scripted("", **settings)
