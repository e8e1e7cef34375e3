from agnus.repositories.connect import create_repository
from feedback.models import Correction, Proposal
from feedback.proposals import analysis, drafts
from feedback.proposals.decisions import dismiss_proposal
from tests.support.corpus import NO_PRINT, analyse, corpus, drafted
from tests.support.model import error

__all__ = ["corpus"]


def test_twenty_like_corrections_make_one_proposal_and_later_ones_join(corpus):
    corpus.use_model(drafted(**NO_PRINT), drafted(statement="Compare with None by identity."))
    for n in range(20):
        corpus.correct(f'print(f"step {{name{n}}}", {n})', f'logger.info("%s", name{n}, {n})')
    corpus.correct("if a == None: pass", "if a is None: pass")
    assert analyse().startswith("2 new")
    assert [(p.evidence_count, p.status) for p in Proposal.objects.all()] == [
        (20, "pending"),
        (1, "pending"),
    ]
    corpus.correct()
    corpus.correct("print(a)", "self.audit.record(a)")  # unlike, but the pattern shows it
    analyse()
    assert (Proposal.objects.first().evidence_count, len(corpus.model.requests)) == (22, 2)


def test_different_improvements_of_one_rule_stay_apart(corpus):
    rule = corpus.rule(statement="Handle network errors close to each outgoing service call.")
    endings = (" Set a timeout.", " Never swallow them.")
    corpus.use_model(
        *(drafted("improve_existing", rule, statement=rule.statement + e) for e in endings)
    )
    corpus.correct("get(a)", "get(a, timeout=5)")
    corpus.correct("pass", "raise")
    assert analyse().startswith("2 new")


def test_an_unusable_reply_leaves_the_correction_for_the_next_run(corpus):
    corpus.use_model()
    corpus.correct()
    assert "1 correction waiting. Waiting for the next run" in analyse()
    corpus.use_model(drafted(**NO_PRINT))
    assert analyse() == "1 new proposal; 0 corrections waiting."


def test_with_no_model_scope_is_still_narrowed_and_the_rest_says_why(corpus):
    corpus.rule()
    corpus.judged(rejected=["tests/a.py", "tests/unit/b.py"], accepted=["app.py"])
    corpus.correct()
    assert "Waiting for a model" in analyse()
    proposal = Proposal.objects.get()
    assert (proposal.type, proposal.content.scope) == ("adjust_scope", ("!/tests/",))
    assert "Waiting for a model" in Correction.objects.get().note


def test_rejections_that_call_for_no_change_are_asked_about_once(corpus):
    rule = corpus.rule()
    corpus.judged(rejected=["a.py", "b.py", "c.py"])
    assert f"Rejections of {rule}: Waiting for a model" in analyse()
    corpus.use_model(drafted("none", explanation="The rule is right."))
    assert [analyse()[:5], analyse()[:5], len(corpus.model.requests)] == ["0 new", "0 new", 1]
    corpus.judged(rejected=["d.py"])
    corpus.use_model(drafted("improve_existing", rule, statement="Log instead of printing errors."))
    analyse()
    assert Proposal.objects.get(status="pending").evidence_count == 4


def test_a_dismissed_proposal_returns_only_with_new_evidence(corpus):
    corpus.rule()
    corpus.judged(rejected=["tests/a.py", "tests/b.py"], accepted=["app.py"])
    analyse()
    dismiss_proposal(Proposal.objects.get(), "maintainer")
    analyse()
    assert Proposal.objects.get().status == "dismissed"
    corpus.judged(rejected=["tests/c.py"])
    analyse()
    assert Proposal.objects.values_list("status", "evidence_count").get() == ("pending", 3)


def test_a_dismissed_correction_sent_again_is_no_new_evidence(corpus):
    corpus.use_model(drafted(**NO_PRINT))
    corpus.correct()
    analyse()
    dismiss_proposal(Proposal.objects.get(), "maintainer")
    for name, status in (("total", "dismissed"), ("other", "pending")):
        corpus.correct(f"print({name})", f"logger.info({name})")
        analyse()
        assert Proposal.objects.get().status == status


def test_one_bad_repository_stops_no_other(corpus):
    corpus.use_model(drafted(**NO_PRINT))
    corpus.correct(evaluation_ids=["no id"])
    corpus.correct(repository=create_repository("team/sound")[0])
    assert "team/project was skipped" in analyse()
    assert Proposal.objects.get().repository.name == "team/sound"


def test_corrections_that_always_fail_do_not_keep_the_others_waiting(corpus, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_DRAFTS", 1)
    corpus.use_model()
    corpus.model.respond = lambda prompt: (
        error(403) if "hopeless" in prompt else drafted(**NO_PRINT)
    )
    corpus.correct("hopeless == None", "hopeless is None")
    corpus.correct("get(hopeless)", "get(hopeless, timeout=5)")
    corpus.correct()
    assert [analyse()[:5] for _ in range(3)] == ["0 new", "0 new", "1 new"]


def test_a_run_that_is_out_of_time_ends_and_says_so(corpus, monkeypatch):
    monkeypatch.setattr(drafts, "BACKTEST_RESERVE_SECONDS", 10_000)
    corpus.correct()
    assert analysis.OUT_OF_TIME in analyse()


def test_a_correction_that_calls_for_no_change_is_settled(corpus):
    correction = corpus.correct()
    corpus.use_model(drafted("none", explanation="A one-off."))
    analyse()
    correction.refresh_from_db()
    assert (correction.status, correction.note.endswith("A one-off.")) == ("dismissed", True)
