from dataclasses import dataclass

import pytest

from agnus.vocabulary import DataTag
from reviews.core.request import Snippet, SnippetKind
from tests.support.model import ModelServer, error
from tests.support.reviewer import remark

LOGIC = {"cart.py": "def total(items):\n    return sum(items)\n"}
CARD = " ".join(["4539", "1488", "0343", "6467"])
HIPAA = {
    "hipaa": {"baa_required": True, "min_necessary_access": True},
    "paths": {"phi": ["clinic/"]},
}


@pytest.fixture
def frontier(reviewer, model):
    with ModelServer() as server:
        reviewer.config = {
            "endpoints": [
                {"name": "small", "base_url": model.url, "model": "small"},
                {"name": "large", "base_url": server.url, "model": "large", "baa": True},
            ],
            "tiers": {"fast": ["small"], "standard": ["small"], "frontier": ["large"]},
        }
        yield server


@dataclass
class Past:
    given: list

    def snippets(self, files):
        return self.given

    def guides(self, files):
        return []

    def own_messages(self):
        return []


def thread(text, path="cart.py", **more):
    return Snippet(kind=SnippetKind.REVIEW_THREAD, source="#1", path=path, text=text, **more)


def test_the_change_chooses_the_tier_and_the_receipt_says_so(reviewer, model, frontier):
    assert reviewer.review(LOGIC).receipt.endpoint == "small"
    receipt = reviewer.review({"auth/login.py": "allowed = True\n"}).receipt
    assert (receipt.classification.tier, receipt.model) == ("frontier", "large")
    assert (len(frontier.requests), receipt.depth) == (1, 6)


def test_a_failing_endpoint_escalates_and_each_attempt_is_recorded(reviewer, model, frontier):
    model.respond = lambda prompt: error(500, retry_after=0)
    receipt = reviewer.review(LOGIC).receipt
    assert (len(model.requests), receipt.endpoint, receipt.gaps) == (3, "large", ())
    assert {attempt.endpoint for attempt in receipt.attempts} == {"small", "large"}


def test_health_data_goes_only_to_a_covered_endpoint_with_the_least_context(
    reviewer, model, frontier
):
    reviewer.config |= {"compliance": HIPAA, "routing": {"fixed_tier": "fast"}}
    frontier.reply([remark("clinic/a.py", 1, "It is wrong.")])
    result = reviewer.review(
        {"clinic/a.py": "x = 1\n"}, module_history=Past([thread("Use cents.")])
    )
    assert (model.requests, model.second_looks, result.receipt.data_tags) == ([], [], ("phi",))
    assert (len(frontier.second_looks), "Use cents" in frontier.prompts[0]) == (1, False)


def test_with_no_allowed_endpoint_nothing_is_sent_and_the_checks_still_run(reviewer, model):
    reviewer.config = {"compliance": HIPAA}
    result = reviewer.review({"clinic/a.py": "print(missing)\n"})
    assert (result.verdict, model.requests, len(result.findings)) == ("incomplete", [], 1)


def test_a_spent_budget_leaves_the_review_incomplete_with_the_reason(reviewer, model):
    reviewer.config = {"budgets": {"per_review": {"tokens": 100}}}
    result = reviewer.review({"a.py": "print(missing)\n"})
    assert (result.verdict, model.requests, len(result.findings)) == ("incomplete", [], 1)
    assert "budget" in result.summary


def test_a_card_number_is_tagged_and_hidden_and_lines_keep_their_numbers(reviewer, model):
    result = reviewer.review({"pay.js": f"charge('{CARD}');\nlog();\n"}, remark("pay.js", 2, "No."))
    assert CARD not in model.prompts[0] + repr(result)
    assert (result.receipt.data_tags, result.findings[0].code) == (("pci",), "log();")


def test_context_is_left_out_if_ignored_or_tagged_otherwise_than_the_change(reviewer, model):
    reviewer.config, reviewer.settings = {"compliance": HIPAA}, {"ignore": ["private/"]}
    barred = [
        thread("barred", "clinic/a.py"),
        thread("barred", "private/a.py"),
        thread("barred", tags={DataTag.PII}),
    ]
    result = reviewer.review(LOGIC, module_history=Past([*barred, thread("Use cents.")]))
    assert ("barred" in model.prompts[0], "Use cents." in model.prompts[0]) == (False, True)
    assert [note.kind for note in result.receipt.context] == ["review_thread"]


@pytest.mark.parametrize(
    ("context", "count"), [({}, 5), ({"max_snippets": 2}, 2), ({"max_tokens": 200}, 1)]
)
def test_history_is_bounded_in_number_and_size(reviewer, context, count):
    reviewer.settings = {"context": context}
    result = reviewer.review(LOGIC, module_history=Past([thread("Use cents. " * 10)] * 9))
    assert len(result.receipt.context) == count


def test_a_model_cannot_draw_out_a_protected_file_by_naming_it(reviewer, model):
    reviewer.config, reviewer.base = {"compliance": HIPAA}, {"clinic/seed.py": "visits = 1\n"}
    result = reviewer.review(LOGIC, remark("clinic/seed.py", 1, "It is wrong."))
    assert (model.second_looks, result.findings, "visits" in repr(result)) == ([], (), False)
