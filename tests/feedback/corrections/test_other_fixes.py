from dataclasses import replace

import pytest

from agnus.diffs import parse_diff
from agnus.vocabulary import Category, Severity
from feedback.corrections.other_fixes import other_fixes
from feedback.models import Correction
from reviews.core.coverage import Coverage
from reviews.core.finding import Finding, Source
from reviews.core.result import Receipt, Result
from tests.support.pull import BUGGY, FIXED, PROJECT, app
from tests.support.repository import diff_between
from workers.fix.service import send_corrections

BLOCKER = Finding(
    file="app.py",
    line=2,
    severity=Severity.ERROR,
    category=Category.LOGIC,
    source=Source.MODEL,
    description="This divides by zero.",
    replacement="line_2 = line_1 / 3",
)


def reviewed(files, *findings):
    rest = {"receipt": Receipt(threshold=0.7), "coverage": Coverage(), "overview": ""}
    result = Result(findings=findings, suppressed=(), resolved=(), **rest)
    return result, parse_diff(diff_between(PROJECT, files))


def test_of_a_finding_that_came_back_only_the_last_fix_counts():
    last = {"app.py": app(line_2="line_1 / 5")}
    rounds = [reviewed(BUGGY, BLOCKER), reviewed(FIXED), reviewed(BUGGY, BLOCKER), reviewed(last)]
    assert [fix.written for fix in other_fixes(rounds)] == ["line_2 = line_1 / 5"]


@pytest.mark.parametrize(
    "changes",
    [
        {"replacement": "line_2 =  line_1 / 2"},
        {"replacement": "line_2 = line_1 / 2\nline_3 = 3", "end_line": 3},
        {"replacement": None},
        {"severity": Severity.WARNING},
    ],
)
def test_a_fix_that_contradicts_no_blockers_suggestion_is_no_correction(changes):
    assert other_fixes([reviewed(BUGGY, replace(BLOCKER, **changes)), reviewed(FIXED)]) == []


def test_a_loop_that_did_not_pass_teaches_nothing():
    other = replace(BLOCKER, id=type(BLOCKER.id)(int=1))
    assert other_fixes([reviewed(BUGGY, BLOCKER), reviewed(FIXED, other)]) == []


def test_the_command_sends_them_and_only_warns_of_a_failure(
    live_server, repository, api, monkeypatch, capsys
):
    monkeypatch.setenv("AGNUS_URL", live_server.url)
    monkeypatch.setenv("AGNUS_API_KEY", api().key)
    for name in ("team/project", "team/unknown"):
        send_corrections(name, [reviewed(BUGGY, BLOCKER), reviewed(FIXED)])
    assert Correction.objects.get().corrected_diff == "line_2 = line_1 / 2"
    assert "Warning: a correction was not recorded" in capsys.readouterr().err
