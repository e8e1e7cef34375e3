import json
import random
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest

from agnus.gateway import UnusableReply
from reviews.core.finding import Source
from reviews.pipeline.ground.reply import REPLY_SCHEMA, parse_reply

SAMPLES = Path(__file__).with_name("replies")
FIELDS = REPLY_SCHEMA["properties"]["findings"]["items"]["properties"]
FINDING = {"file": "a.py", "line": 12, "severity": "error", "description": "Off by one."}


def finding(**changes):
    return parse_reply(json.dumps({"findings": [FINDING | changes]})).findings[0]


def given_fields(found):
    return {name: value for name in FIELDS if (value := getattr(found, name))}


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.txt")), ids=lambda path: path.stem)
def test_a_reply_gives_the_result_beside_it(sample):
    expected = json.loads(sample.with_suffix(".json").read_text())
    if "unusable" in expected:
        with pytest.raises(UnusableReply, match=expected["unusable"]):
            parse_reply(sample.read_text())
        return
    reply = parse_reply(sample.read_text())
    assert [given_fields(found) for found in reply.findings] == expected["findings"]
    assert (reply.summary, list(reply.fixed)) == (expected["summary"], expected.get("fixed", []))


@pytest.mark.parametrize(
    ("written", "lines"),
    [
        *[(line, (12, None)) for line in ("12", 12.0, "L12", "Line 12", "12-12", "12-3")],
        *[(line, (12, 14)) for line in ("12-14", "L12-L14", "12 to 14", [12, 14])],
        *[(line, (0, None)) for line in (None, "n/a", -3, True, 10**30, float("nan"))],
    ],
)
def test_lines_are_read_however_written(written, lines):
    found = finding(line=written)
    assert (found.line, found.end_line) == lines


@pytest.mark.parametrize(
    ("written", "score"),
    [
        *[(score, 0.85) for score in (0.85, "0.85", ".85", "0,85", "85%", 85)],
        *[(score, None) for score in (float("nan"), float("inf"), "high", -1, 8, 500, True)],
        (0, 0),
        (1, 1),
    ],
)
def test_confidence_is_a_fraction_or_unknown(written, score):
    assert finding(confidence=written).confidence == score


def test_a_confidence_marker_is_read_and_removed():
    found = finding(description="Off by one. [Confidence: 0.8] Fix it.")
    assert (found.description, found.confidence) == ("Off by one. Fix it.", 0.8)


def test_synonyms_are_understood():
    found = finding(severity="HIGH", category="Test coverage")
    assert (found.severity, found.category) == ("error", "testing")
    assert finding(severity="nit", category="bug").severity == "info"


def test_a_model_cannot_pose_as_another_source():
    assert finding(source="scanner").source is Source.MODEL


def test_what_a_database_cannot_store_is_removed():
    assert finding(description="a\0b\ud800c 🙂").description == "abc 🙂"


def test_long_words_are_clipped_but_long_code_is_left_out():
    found = finding(description="a" * 9000, replacement="b" * 9000)
    assert (found.description, found.replacement) == ("a" * 1999 + "…", None)


@pytest.mark.parametrize("changes", [{"line": None}, {"end_line": 3}, {"replacement": ""}])
def test_a_replacement_needs_code_and_clear_lines(changes):
    assert finding(**{"replacement": "x = 1"} | changes).replacement is None


@pytest.mark.parametrize(
    "text",
    ['{"a":' * 100_000, "x" * 1_000_001, json.dumps({"findings": [FINDING] * 201})],
    ids=["nesting", "size", "findings"],
)
def test_a_reply_past_a_limit_is_unusable(text):
    with pytest.raises(UnusableReply):
        parse_reply(text)


def test_false_starts_cannot_have_a_long_reply_read_again_and_again():
    broken = '{"a":' * 100 + "[" + "1," * 100_000
    with pytest.raises(UnusableReply, match="malformed"):
        parse_reply(broken + json.dumps(" ") + " Sorry: " + json.dumps({"findings": []}))


def test_the_schema_asks_for_what_the_parser_reads():
    reply = json.loads((SAMPLES / "every-field.txt").read_text())
    reply |= {
        "areas": [{"title": "API", "files": ["a.py"], "change": "Adds a route."}],
        "look_at": [{"file": "a.py", "line": 3, "why": "It is public."}],
        "unmet": ["Paging."],
    }
    jsonschema.validate(reply, REPLY_SCHEMA)
    told = parse_reply(json.dumps(reply)).walkthrough
    assert (told.areas[0].files, told.spots[0].line, told.unmet) == (("a.py",), 3, ("Paging.",))
    del reply["findings"][0]["rule_id"]  # strict output needs every key to be required
    assert not jsonschema.Draft202012Validator(REPLY_SCHEMA).is_valid(reply)


def test_a_damaged_reply_gives_every_finding_or_is_unusable():
    chance = random.Random(0)
    text = json.dumps({"summary": "Two.", "findings": [FINDING, FINDING | {"file": "b.py"}]})
    damaged = [text[:end] for end in range(len(text))]
    for _ in range(5000):
        at = chance.randrange(len(text))
        noise = chance.choice([*'{}[]",:\\\n\0', "", "null", "```", "</think>"])
        damaged.append(text[:at] + noise + text[at + chance.randrange(4) :])
    counts = set()
    for reply in damaged:
        with suppress(UnusableReply):
            counts.add(len(parse_reply(reply).findings))
    assert counts == {2}


@pytest.mark.parametrize("value", [None, True, -1, 1e300, "", [], [[]], {"a": 1}, "\ud800", "²"])
def test_an_optional_field_of_any_type_loses_no_finding(value):
    optional = FIELDS.keys() - {"file", "description", "severity"}
    assert finding(**dict.fromkeys(optional, value)).description == "Off by one."
