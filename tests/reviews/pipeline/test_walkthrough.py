"""What later pushes keep of a summary."""

from dataclasses import replace

from agnus.vocabulary import DataTag
from tests.support.model import review

AREAS = [{"title": name, "files": [f"{name}.js"], "change": f"Caches {name}."} for name in "ab"]
FIRST = {"a.js": "cache(a);\n", "b.js": "cache(b);\n"}
SECOND = FIRST | {"a.js": "load(a);\n"}


def test_an_area_goes_with_a_rewrite_of_its_files(reviewer, model):
    model.script(review([], "Caches.", areas=AREAS), review([], "Caches less."))
    reviewer.review(FIRST)
    assert [each.text for each in reviewer.review(SECOND).walkthrough.areas] == ["Caches b."]


def test_a_model_that_lacks_its_last_summary_speaks_only_of_the_push(reviewer, model):
    reviewer.settings = {"context": {"max_tokens": 0}}
    model.script(review([], "Caches.", unmet=["Loading."]), review([], "Loads.", unmet=["All."]))
    reviewer.review(FIRST)
    result = reviewer.review(SECOND)
    assert (result.overview, result.walkthrough.unmet) == ("In the latest push: Loads.", ())


def test_a_summary_keeps_its_tags_through_a_review_that_only_carries_it(reviewer, model):
    model.script(review([], "Of a patient."))
    reviewer.review(FIRST)
    reviewer.history = replace(reviewer.history, tags=frozenset({DataTag.PHI}))
    assert reviewer.review(FIRST).overview == "Of a patient."
    reviewer.review(SECOND)
    assert "patient" not in model.prompts[-1]
