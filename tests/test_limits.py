"""Input past a limit is refused before it is worked on.

Much of this input is also malformed further on, so working on it would give another error.
The limits of diffs, YAML, replies, analysers, requests and logins are tried beside their code.
"""

import json
from contextlib import closing
from io import BytesIO

import pytest

from agnus.api.pages import MAX_PAGE_SIZE
from agnus.api.parsers import MAX_VALUES
from agnus.config import ReviewSettings
from agnus.config.yaml import read_yaml
from agnus.diffs import parse_diff
from agnus.diffs.change import TextTree
from agnus.diffs.parser import MAX_DIFF_BYTES, MAX_DIFF_LINES
from agnus.diffs.paths import MAX_PATH_LENGTH
from agnus.diffs.sizes import MAX_FILE_BYTES
from agnus.errors import BadInput, TooLarge
from agnus.forges.protocol import ForgeRefused
from feedback.corrections import intake
from feedback.models import Correction
from feedback.scoring import rows
from reviews.models import Review
from rules import values
from rules.vault import load_vault, loader
from rules.vault.reader import MAX_FILE_CHARACTERS
from tests.agnus.forges.scene import Scene, connect
from tests.feedback.scoring.made_labels import taste

REVIEWS = "/api/v1/reviews"


def refusal(answer):
    return f"{answer.status_code} {answer.json()['detail']}"


@pytest.mark.parametrize("path", [REVIEWS, "/api/webhooks/gitea", "/admin/login/"])
def test_a_large_body_is_not_read(client, settings, path):
    body, length = BytesIO(b"{}"), str(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
    answer = client.generic("POST", path, CONTENT_LENGTH=length, **{"wsgi.input": body})
    assert (answer.status_code, body.tell()) == (413, 0)


@pytest.mark.parametrize("value", ["1,", "[],", "{},", '"\\\\",', '"\\"",'])
def test_a_body_of_too_many_values_is_not_parsed(api, value):
    assert refusal(api().post(REVIEWS, "[" + value * MAX_VALUES)).startswith(
        "413 The body has more"
    )


def test_what_a_string_holds_is_one_value(api):
    body = {"repository": "no/such", "diff": '\\", [1], ' * MAX_VALUES}
    assert refusal(api().post(REVIEWS, body)).startswith("404")


@pytest.mark.parametrize(("levels", "cause"), [(201, "a dictionary"), (202, "recursion limit")])
def test_json_may_nest_only_so_deep(api, levels, cause):
    assert cause in refusal(api().post(REVIEWS, "[" * levels + "]" * levels))


def test_a_query_of_too_many_fields_is_refused(api, settings):
    query = "a=1&" * (settings.DATA_UPLOAD_MAX_NUMBER_FIELDS + 1)
    assert "400 The address has more than 1,000" in refusal(api().get(f"{REVIEWS}?{query}"))


def test_a_page_that_is_too_large_is_not_fetched(api, django_assert_max_num_queries):
    client = api()
    with django_assert_max_num_queries(2):  # the key, and its count of requests
        assert "400 page_size" in refusal(client.get(REVIEWS, {"page_size": MAX_PAGE_SIZE + 1}))


@pytest.mark.parametrize(
    ("path", "size"),
    [("a.py", MAX_FILE_BYTES + 1), ("a" * (MAX_PATH_LENGTH + 1), 1)],
    ids=["text", "path"],
)
@pytest.mark.parametrize("route", [REVIEWS, "/api/v1/loops"])
def test_a_large_file_is_refused_before_the_diff_is_read(api, repository, route, path, size):
    body = {"repository": repository.name, "diff": "no diff", "files": {path: "x" * size}}
    assert refusal(api().post(route, body)).startswith("413 files")
    assert not Review.objects.exists()


@pytest.mark.parametrize(
    ("filler", "times", "cause"), [("x", MAX_DIFF_BYTES, "20 MB"), ("\n", MAX_DIFF_LINES, "lines")]
)
def test_a_large_diff_is_not_parsed(filler, times, cause):
    with pytest.raises(TooLarge, match=cause):
        parse_diff("@@ -1 +1 @@\n" + filler * times)


def test_a_long_name_in_a_diff_is_not_split():
    with pytest.raises(BadInput, match="longer than 4096"):
        parse_diff("diff --git " + "a " * MAX_PATH_LENGTH + "\n")


@pytest.mark.parametrize(("patterns", "limit"), [(["a"] * 1001, 1000), (["[" * 301], 300)])
def test_ignore_takes_so_many_patterns_of_such_a_length(patterns, limit):
    with pytest.raises(BadInput, match=f"at most {limit} "):
        read_yaml(json.dumps({"ignore": patterns}), ReviewSettings, name=".agnus.yml")


@pytest.mark.parametrize(
    "field",
    [
        {"statement": "x" * (values.MAX_STATEMENT + 1)},
        {"rationale": "x" * (values.MAX_RATIONALE + 1)},
        {"pattern": "(" * (values.MAX_PATTERN + 1)},
        {"bad_examples": ["x" * (values.MAX_EXAMPLE + 1)]},
        {"good_examples": list(map(str, range(values.MAX_EXAMPLES + 1)))},
        {"scope": list(map(str, range(values.MAX_SCOPE + 1)))},
        {"tags": list(map(str, range(values.MAX_TAGS + 1)))},
    ],
    ids=lambda field: next(iter(field)),
)
def test_a_large_rule_is_refused(field):
    with pytest.raises(BadInput, match=f"{next(iter(field))}.*at most"):
        values.RuleContent.checked({"statement": "Log.", "language": "python"} | field)


def test_a_long_vault_file_is_not_parsed():
    files = {
        ".agnus/rules/a.md": "\0" * (MAX_FILE_CHARACTERS + 1),
        ".agnus/rules/b.md": "- Log it.",
    }
    vault = load_vault(TextTree(files))
    assert "Longer than the limit" in vault.problems[0].message
    assert len(vault.standards) == 1


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_RULES", "MAX_CHARACTERS"])
def test_files_past_a_full_vault_are_not_read(monkeypatch, limit):
    monkeypatch.setattr(loader, limit, 1)
    tree, read = TextTree({f".agnus/rules/{name}.md": "- Log it." for name in "abc"}), []
    monkeypatch.setattr(tree, "read", lambda path: read.append(path) or "- Log it.")
    assert "The vault is past" in load_vault(tree).problems[-1].message
    assert ".agnus/rules/c.md" not in read


@pytest.mark.parametrize(
    "field",
    [
        {"context": "x" * (intake.MAX_CONTEXT_CHARACTERS + 1)},
        {"file_paths": ["a.py"] * (intake.MAX_PATHS + 1)},
        {"evaluation_ids": ["0" * 32] * (intake.MAX_FINDINGS + 1)},
    ],
    ids=lambda field: next(iter(field)),
)
def test_a_large_correction_is_not_stored(api, field):
    body = {"original_diff": "a", "corrected_diff": "b"} | field
    assert "no more than" in refusal(api().post("/api/v1/feedback/corrections", body))
    assert not Correction.objects.exists()


def test_a_long_line_of_history_is_not_parsed(tmp_path):
    (file := tmp_path / "history.jsonl").write_text("[" * (rows.MAX_LINE + 1))
    with pytest.raises(TooLarge, match="line 1"):
        rows.read_labels(file)


def test_history_is_read_no_further_than_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 1)
    lines = [json.dumps(rows.to_row(each)) for each in taste(2, likes={}, dislikes={})]
    (file := tmp_path / "history.jsonl").write_text("\n".join([*lines, "{"]))
    with pytest.raises(TooLarge, match="more than 1 rows"):
        rows.read_labels(file)


def test_a_forges_list_is_followed_for_only_so_many_pages(github, monkeypatch):
    monkeypatch.setattr("agnus.forges.api.MAX_PAGES", 1)
    monkeypatch.setattr("agnus.forges.github.api.GitHubApi.page_size", "per_page=1")
    scene = Scene(github)
    with closing(connect(github)) as forge:
        for body in ("One", "Two"):
            forge.post_comment(scene.name, scene.number, body)
        with pytest.raises(ForgeRefused, match="more than 1 pages"):
            forge.comments(scene.name, scene.number)
