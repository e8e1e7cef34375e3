import time

import pytest

from agnus.repositories.connect import create_repository
from feedback.models import Proposal
from feedback.proposals.backtests import job
from feedback.proposals.backtests.comparison import narrows
from rules.values import RuleContent
from tests.support.corpus import NO_PRINT, analyse, corpus
from tests.support.model import review
from tests.support.proposals import pending_proposal
from tests.support.reviewer import remark

__all__ = ["corpus"]


def new_rule(repository, **fields):
    content = RuleContent(**fields or NO_PRINT).model_dump(mode="json")
    owner = {"organisation": repository.organisation, "repository": repository}
    return Proposal.objects.create(**owner, type="new_rule", stored_content=content)


def backtest(proposal):
    return job.backtest(proposal, time.monotonic() + 120)


def test_a_narrowed_scope_replays_exactly_with_its_own_evidence_apart(corpus):
    corpus.rule()
    corpus.judged(rejected=["tests/a.py", "tests/b.py"], accepted=["app.py"])
    analyse()
    proposal = Proposal.objects.get()
    assert proposal.backtest.summary == (
        "Over the last pull request, it would have removed 2 rejected comments and lost 0 accepted."
        " All of that is the evidence it was drafted from: nothing else confirms it yet."
    )
    corpus.judged(rejected=["tests/c.py"], accepted=["tests/d.py"])
    result = backtest(proposal)
    assert "removed 1 rejected comment and lost 1 accepted. On its own" in result.summary
    assert (result.method, result.reviews_available) == ("exact", 2)
    assert (result.places[0].file, result.own_evidence.removed_rejected) == ("tests/d.py", 2)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "src/", True),
        ("a/ b/", "a/", True),
        ("!t/", "src/ !t/", True),
        ("a/ !a/b/ a/b/c", "a/ !a/b/ a/b/c !d", True),
        ("a/", "", False),
        ("a/", "!b/", False),
        ("a/ !t/", "a/", False),
        ("!t/", "a/ !t/ t/b", False),
    ],
)
def test_which_scopes_only_narrow(before, after, expected):
    assert narrows(tuple(before.split()), tuple(after.split())) is expected


def test_a_pattern_replays_on_stored_diffs(corpus):
    for code in ("a = 1\nprint(a)\n", "print(2)\n", "# print(3)\n"):
        corpus.review({"app.py": code})
    proposal = new_rule(corpus.repository)
    proposal.corrections.add(corpus.correct("print(2)"))
    result = backtest(proposal)
    assert result.summary == (
        "Would have fired on 1 of the last 3 pull requests. "
        "Counted apart: 1 that it was drafted from."
    )
    assert [(place.line, place.code) for place in result.places] == [
        (2, "print(a)"),
        (1, "print(2)"),
    ]


def test_a_pattern_replays_every_push_with_the_mirror_or_without(service, settings, tmp_path):
    pull = service.reviewed_pull({"a.py": "print(1)\n"})
    for files in ({"b.py": "print(2)\n"}, {"b.py": "b = 2\n"}):
        pull.push(files)
        service.work()
    proposal = new_rule(service.stored_repository)
    result = backtest(proposal)
    assert [place.file for place in result.places] == ["a.py", "b.py"]
    assert result.summary == "Would have fired on the last pull request."
    settings.AGNUS_HOME = tmp_path / "another-machine"
    assert backtest(proposal) == result


def test_other_rules_replay_on_a_sample_through_the_model(corpus, monkeypatch):
    proposal = new_rule(corpus.repository, statement="Name things well.")
    assert "no stored reviews" in backtest(proposal).caveat
    for number in range(3):
        corpus.review({"app.py": f"a = {number}\n"})
    result = backtest(proposal)
    assert (result.method, "none is configured" in result.caveat) == ("none", True)
    monkeypatch.setattr(job, "SAMPLE", 2)
    corpus.use_model(review([remark("app.py", 1, "A poor name.", rule_id="proposed")]))
    result = backtest(proposal)
    assert result.summary == "Would have fired on 1 of a sample of 2 pull requests."
    assert (result.method, result.reviews_available, len(corpus.model.requests)) == ("sample", 3, 2)
    assert "through the model: 2 of the 3" in result.caveat


def test_a_backtest_that_breaks_says_so_and_stops_no_other(corpus):
    corpus.review({"app.py": "print(1)\n"}).update(diff="no diff")
    broken, sound = new_rule(corpus.repository), new_rule(create_repository("team/sound")[0])
    analyse()
    for each in (broken, sound):
        each.refresh_from_db()
    assert (broken.status, sound.status, broken.backtest.method) == ("pending", "pending", "none")
    assert "not a unified diff" in broken.backtest.caveat


def test_a_change_is_credited_only_with_what_the_rule_does_not_do_already(corpus):
    corpus.review({"old.py": "import pprint\n\nprint(1)\npprint.pp(2)\n"})
    rule = corpus.rule()
    wider = "any: [{pattern: print($$$A)}, {pattern: pprint.pp($$$A)}]"
    reworded = pending_proposal(corpus.repository, "Never print.", evidence=0, rule=rule)
    assert "would have changed no comment" in reworded.backtest.summary
    widened = pending_proposal(corpus.repository, "Log.", evidence=0, rule=rule, pattern=wider)
    assert [(place.effect, place.line) for place in widened.backtest.places] == [("added", 4)]


def test_new_wording_is_not_sampled_on_reviews_from_before_its_rule(corpus):
    corpus.review({"old.py": "a = 1\n"})
    corpus.use_model()
    proposal = pending_proposal(corpus.repository, rule=corpus.rule(statement="Never print."))
    assert (proposal.backtest.method, corpus.model.prompts) == ("none", [])
