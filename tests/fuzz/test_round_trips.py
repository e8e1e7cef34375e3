import json

from hypothesis import given, settings
from hypothesis import strategies as st

from agnus.diffs import parse_diff
from reviews.jobs.commands import parse_commands
from reviews.pipeline.ground.reply import REPLY_SCHEMA, parse_reply
from rules.vault import patch_for
from tests.fuzz import properties
from tests.support.repository import diff_between

seeded = settings(derandomize=True, max_examples=40, deadline=None)


def phrases(*pieces):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map(" ".join)


FINDING = {"file": "a.py", "line": 1, "severity": "error", "description": "Off by one."}
FIELDS = sorted(REPLY_SCHEMA["properties"]["findings"]["items"]["properties"])
WRAPPINGS = ["%s", "```json\n%s\n```", '<think>{"findings": []}</think>%s', "Here {it} is: %s Bye."]
remarks = phrases("é", "{", '{"', "}", "</think>", "<think>", "```", '"findings":', "\\", "a\nb")
scalars = st.none() | st.integers() | st.floats() | phrases("\0", "\ud800", "9" * 30, "1e999", "%")
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3), max_leaves=4)


@seeded
@given(st.lists(remarks, max_size=3), st.sampled_from(WRAPPINGS), st.sampled_from([None, 2]))
def test_a_reply_gives_its_findings_whatever_they_quote(descriptions, wrapping, indent):
    answer = {"findings": [FINDING | {"description": each} for each in descriptions]}
    reply = parse_reply(wrapping % json.dumps(answer, indent=indent))
    assert [finding.description for finding in reply.findings] == descriptions


@seeded
@given(st.dictionaries(st.sampled_from(FIELDS), anything, max_size=3))
def test_a_field_of_any_value_gives_nothing_unstorable(fields):
    text = json.dumps({"findings": [FINDING | fields]})
    properties.review_reply(text)
    properties.json_reply(text)


statements = phrases("keep", "`a*b`", "é", "**it**", "(so)", "a:", "<b>", "#1").map(
    "Do {} so.".format
)
markers = st.sampled_from(["- ", "* ", "1. ", "- [ ] ", "  -   "])
endings = st.sampled_from(["\n", "\r\n", "\n\n"])


@seeded
@given(st.lists(statements, min_size=1, max_size=4, unique=True), markers, endings)
def test_each_bullet_is_a_rule_that_a_patch_can_reword(written, marker, ending):
    page = ending.join(["## Naming", *(marker + statement for statement in written)])
    rules = properties.contents_of(page)
    assert [rule.statement for rule in rules.values()] == written
    for key, rule in rules.items():
        patch = patch_for(properties.RULE_PATH, page, key, rule.changed(statement="Say more."))
        (file,) = parse_diff(patch).files
        added = [line.text for line in file.lines() if line.old is None]
        assert added == [f"{marker}Say more. <!-- id: {key} -->"]


QUOTED = [
    "> /agnus accept",
    "```\n/agnus accept\n```",
    "<!--\n/agnus accept\n-->",
    "`/agnus accept`",
]


@seeded
@given(st.lists(st.sampled_from([*QUOTED, "Thanks.", "- a", "---"]), max_size=4), statements)
def test_only_a_command_outside_quotes_and_code_counts(blocks, argument):
    assert parse_commands("\n\n".join(blocks)) == []
    body = "\n\n".join([*blocks, f"/agnus dismiss {argument}", *blocks])
    assert parse_commands(body) == [("dismiss", argument)]


lines = st.lists(
    st.sampled_from(["a", "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\", "-"]), min_size=1
)
paths = phrases("a", "b/c", '"', "é", "\\", "and", "x\ty")


@seeded
@given(st.dictionaries(paths, lines, min_size=1, max_size=3))
def test_a_diff_gives_back_files_that_look_like_diffs(files):
    after = {path: "\n".join(written) + "\n" for path, written in files.items()}
    parsed = parse_diff(diff_between({}, after))
    assert {file.path: [line.text for line in file.lines()] for file in parsed.files} == files
