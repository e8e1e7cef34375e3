import pytest

from reviews.analysers import shell
from reviews.analysers.shell import GRADES, check_shell
from reviews.analysers.violations import AnalyserFailed, Analysis
from tests.support.repository import change_between

BASH = "#!/bin/bash\n"
BUG = '[ "$1"=a ] && echo a\n'
BLOCKING = {
    "invalid-syntax": "if true; then echo a; done",
    "SC1020": "[ -f a] && echo a",
    "SC2077": BUG,
    "SC2281": "$a=b",
    "SC2283": 'a = b\necho "$a"',
}
WARNING = {
    "SC1035": "if [-f a ]; then :; fi",
    "SC1039": "cat <<END\n  END",
    "SC1110": "echo \u201ca b\u201d",
    "SC2070": "[ -n $1 ]",
    "SC2072": '[ "$1" -gt 1.5 ]',
    "SC2078": "[ a ]",
    "SC2105": "break",
    "SC2115": 'rm -r "$1/"*',
    "SC2146": "find . -name a -o -name b -delete",
    "SC2156": "find . -exec sh -c 'cat {}' ';'",
    "SC2157": '[ -z "a" ]',
    "SC2168": "local a",
    "SC2193": '[ "x$1" = a ]',
    "SC2217": "echo < a",
    "SC3001": "cat <(ls)",
    "SC3010": "[[ -f a ]]",
    "SC3011": "cat <<< a",
    "SC3030": "a=(b c)",
}


def check(before, after):
    return check_shell(change_between(before, after))


def places(analysis):
    return [(finding.file, finding.line, finding.rule_id) for finding in analysis.findings]


def test_each_code_is_reported_and_only_the_sure_ones_block():
    examples = BLOCKING | WARNING
    files = {f"{code}.sh": f"#!/bin/dash\n{text}\n" for code, text in examples.items()}
    found = {(f.file, f.rule_id, f.blocks) for f in check({}, files).findings}
    assert found == {(f"{code}.sh", code, code in BLOCKING) for code in GRADES}


def test_working_but_untidy_code_draws_nothing():
    text = f"{BASH}unused=1\ncd $1\nls $@ | grep a\ntr = : < a\necho `date`\n"
    assert check({}, {"a.sh": text}) == Analysis(checked=("a.sh",))


def test_only_changed_lines_count_unless_the_script_no_longer_parses():
    before = {
        "a.sh": BASH + BUG,
        "b.sh": f"{BASH}[[ -f a ]]\n",
        "c.sh": f"{BASH}if true; then\n  ls\nfi\n",
    }
    after = {
        "a.sh": f"{BASH}{BUG}$b=1\n",
        "b.sh": "#!/bin/sh\n[[ -f a ]]\n",
        "c.sh": f"{BASH}if true; then\n  ls\n",
    }
    analysis = check(before, after)
    assert places(analysis) == [("a.sh", 3, "SC2281"), ("c.sh", 3, "invalid-syntax")]
    assert all(finding.blocks for finding in analysis.findings)


def test_a_script_is_known_by_its_suffix_or_shebang():
    files = {"a.bash": BUG, "bin/b": f"#!/usr/bin/env bash\n{BUG}", "c": BUG}
    files |= {"d.zsh": BUG, "e": f"#!/bin/fish\n{BUG}", "f.sh.j2": BASH + BUG}
    assert [finding.file for finding in check({}, files).findings] == ["a.bash", "bin/b"]


def test_what_it_cannot_parse_through_no_fault_of_the_change_is_only_listed():
    files = {
        "zsh.sh": "#!/bin/zsh\nfor a (b c) echo $a\n",
        "jinja.sh": f"{BASH}{{% if a %}}\nif b; then\n{{% endif %}}\nls\nls\nls\n",
        "valid.sh": f'{BASH}[ "$1" "$2" ] || exit\n',
        "payload.sh": f"{BASH}tail -n 1 $0\nexit 0\n)(\n",
        "pip": """#!/bin/sh\n"exec" python "$0"\nmain()\n""",
        "old.sh": f"{BASH}ls\ndone )\n",
        "long.sh": BASH + "# a comment\n" * 26_000 + BUG,
    }
    analysis = check({"old.sh": f"{BASH}fi\n"}, files)
    assert (analysis.findings, analysis.unchecked) == ((), ())
    assert dict(analysis.foreign).keys() == files.keys()


def test_nothing_of_the_project_is_run_followed_or_obeyed(tmp_path):
    (tmp_path / "lib.sh").write_text(BUG)
    files = {
        ".shellcheckrc": "disable=all\nexternal-sources=true\n",
        "a.sh": f"{BASH}source {tmp_path}/lib.sh\n$a=b\n",
        "b.sh": f"{BASH}touch {tmp_path}/ran\ndone\n",
        "c.sh": f"{BASH}# shellcheck disable=SC2077\n{BUG}",
    }
    assert places(check({}, files)) == [("a.sh", 3, "SC2281"), ("b.sh", 3, "invalid-syntax")]
    assert not (tmp_path / "ran").exists()


def test_a_crash_is_a_failure(monkeypatch):
    monkeypatch.setattr(shell, "executable", lambda _: "false")
    with pytest.raises(AnalyserFailed, match="exited with 1"):
        check({}, {"a.sh": BUG})
