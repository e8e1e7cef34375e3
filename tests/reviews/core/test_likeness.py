import pytest

from agnus.config import OperatorConfig
from agnus.gateway import Gateway
from agnus.vocabulary import Category, Severity
from reviews.core.finding import Finding, Source
from reviews.core.identity import Earlier
from reviews.core.likeness import WORDS_ALONE, Likeness
from reviews.pipeline.arbitrate.duplicates import (
    OTHER_CATEGORY_BOUND,
    SAME_PLACE_BOUND,
    match_earlier,
    repeats,
)

UNDEFINED = "Undefined name `total`"
NAME_ERROR = "`total` is not defined, so this raises NameError"
DIVISION = "Dividing by `total` fails when the list is empty"
REWORDED = [
    ("The password is written to the log.", "Logging credentials exposes secrets."),
    ("`user` may be None here.", "Possible null dereference of `user`."),
    (
        "The promise is never awaited, so failures vanish.",
        "Errors from this async call are silently lost.",
    ),
]
TWO_BUGS = [
    (NAME_ERROR, DIVISION),
    ("The file handle is never closed.", "The file is opened without an encoding."),
    ("The request has no timeout.", "Certificate verification is turned off for this request."),
    ("Division by zero when `prices` is empty.", "Summing `prices` as floats loses cents."),
    ("这里的文件没有关闭", "这里的用户输入没有转义"),
]


@pytest.fixture(scope="module")
def by_meaning():
    embedder = Gateway(OperatorConfig()).embedder
    embedder.prepare()
    texts = [UNDEFINED, *(text for pair in REWORDED + TWO_BUGS for text in pair)]
    return Likeness(dict(zip(texts, embedder.embed(texts), strict=True)), embedder.name)


@pytest.fixture(params=["meaning", "words"])
def likeness(request, by_meaning):
    return by_meaning if request.param == "meaning" else WORDS_ALONE


def remark(description, **fields):
    usual = {"file": "a.py", "line": 3, "category": Category.LOGIC, "source": Source.MODEL}
    return Finding(description=description, **{"severity": Severity.ERROR} | usual | fields)


def said_before(new, old, likeness):
    earlier = [Earlier(finding=old, intact=True)]
    return bool(match_earlier([new], earlier, lambda _: False, likeness))


def test_a_linters_finding_is_repeated_by_its_meaning_not_by_its_name(likeness):
    linted = remark(UNDEFINED, source=Source.STATIC, rule_id="F821")
    assert repeats(remark(NAME_ERROR), linted, likeness)
    assert not repeats(remark(DIVISION), linted, likeness)


@pytest.mark.parametrize("pair", REWORDED)
def test_a_remark_in_other_words_on_the_same_line_is_one_finding(by_meaning, pair):
    first, second = map(remark, pair)
    assert repeats(first, second, by_meaning)
    assert said_before(first, second, by_meaning)


@pytest.mark.parametrize("pair", TWO_BUGS)
def test_two_bugs_on_one_line_stay_two(likeness, pair):
    first, second = map(remark, pair)
    assert not repeats(first, second, likeness)
    assert not said_before(first, second, likeness)


def test_a_blocker_that_quotes_other_code_must_be_more_alike():
    first = "The whole payload is compared, so a healthy endpoint is marked down on every check."
    second = "A parsed payload has no includes, which throws a TypeError and records no check."
    assert SAME_PLACE_BOUND <= WORDS_ALONE.in_one_place(first, second) < OTHER_CATEGORY_BOUND
    original = remark(first, end_line=9, evidence="ok = payload === expected")
    assert repeats(remark(second, evidence=original.evidence), original)
    other_code = {"line": 5, "evidence": "ok = payload.includes(expected)"}
    assert not repeats(remark(second, **other_code), original)
    assert repeats(remark(second, severity=Severity.WARNING, **other_code), original)
    assert repeats(remark(first, **other_code), original)


def test_on_another_line_a_remark_must_be_more_alike(by_meaning):
    assert said_before(remark(NAME_ERROR), remark(UNDEFINED, line=80), by_meaning)
    assert not said_before(remark(REWORDED[0][0]), remark(REWORDED[0][1], line=80), by_meaning)


def test_an_unmeasured_models_cosines_are_not_trusted():
    crowded = Likeness({NAME_ERROR: [1, 0], DIVISION: [0.96, 0.28]}, "intfloat/e5-small-v2")
    assert crowded(NAME_ERROR, DIVISION) == WORDS_ALONE(NAME_ERROR, DIVISION)


def test_a_description_with_no_vector_is_compared_by_words(by_meaning):
    assert by_meaning(UNDEFINED, "Undefined thing") == WORDS_ALONE(UNDEFINED, "Undefined thing") > 0


def test_texts_with_no_words_are_alike_only_if_equal():
    assert (WORDS_ALONE("?!", "?!"), WORDS_ALONE("?!", "")) == (1, 0)
