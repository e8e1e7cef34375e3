import json

import pytest

from agnus.config import EmbeddingSettings, Endpoint, OperatorConfig
from agnus.gateway import Embedder, Gateway, ModelFailed
from feedback.corrections.clusters import Case
from feedback.models import Correction
from feedback.proposals.drafts import draft_change
from feedback.proposals.evidence import Ground
from feedback.proposals.from_corrections import nearest_rules
from rules.editing import insert_rules
from rules.models import Rule
from tests.support.corpus import NO_PRINT, drafted

RULE = Rule(id="log", statement="Log things.", scope=["*.py"])


@pytest.fixture
def draft(model):
    gateway = Gateway(OperatorConfig(endpoints=[Endpoint(name="t", base_url=model.url, model="m")]))

    def with_reply(reply, old="print(total)", new="logger.info(total)"):
        model.respond = lambda prompt: reply
        correction = Correction(original_diff=old, corrected_diff=new, file_paths=["app.py"])
        return draft_change(gateway, [RULE], cases=[Case.of(correction)])

    return with_reply


def test_a_new_rule_takes_the_correction_as_its_examples(draft, model):
    content = draft(f"<think>{{}}</think>```json\n{json.dumps(drafted(**NO_PRINT))}\n```").content
    assert content.bad_examples + content.good_examples == ("print(total)", "logger.info(total)")
    assert "-print(total)" in model.prompts[0]
    assert "Log things." in model.prompts[0]


def test_an_improvement_keeps_what_it_does_not_name(draft):
    content = draft(drafted("Improve_Existing", RULE, statement="Never print.", scope=None)).content
    assert (content.statement, content.scope) == ("Never print.", ("*.py",))


def test_adjusting_scope_leaves_the_statement(draft):
    content = draft(drafted("adjust_scope", RULE, statement="Other.", scope=["src/"])).content
    assert (content.statement, content.scope) == ("Log things.", ("src/",))


def test_a_change_to_nothing_is_no_change(draft):
    assert draft(drafted("adjust_scope", RULE, scope=["*.py"])).type is None


@pytest.mark.parametrize(
    "reply",
    ["Sure!", drafted("rewrite"), drafted(), drafted("adjust_scope", Rule(id="made-up"))],
)
def test_an_unusable_reply_is_asked_for_again_then_fails(draft, model, reply):
    with pytest.raises(ModelFailed):
        draft(reply)
    assert len(model.requests) > 1


@pytest.mark.parametrize(
    ("pattern", "around", "kept"),
    [
        ("print($$$A)", "{}", True),
        ("print($$$A)", "        {}\n    except KeyError:\n        raise\n\ndef f(", True),
        ("print($$$A)", "    elif due:\n        {}", True),
        ("print($$$A)", "        a,\n    )\n    {}\n    b = [", True),
        ("$F(total)", "{}", False),
        ("eval($A)", "{}", False),
        ("print(((", "{}", False),
    ],
)
def test_a_pattern_must_tell_the_original_from_the_corrected(draft, pattern, around, kept):
    sides = around.format("print(total)"), around.format("logger.info(total)")
    content = draft(drafted(statement="Log.", pattern=pattern), *sides).content
    assert content.pattern == (pattern if kept else "")


@pytest.mark.parametrize("embedding", [True, False])
def test_the_nearest_rule_is_found_among_hundreds(repository, model, embedding):
    statements = {f"r{n}": f"Keep each file of module{n} well under its limit." for n in range(300)}
    statements["wanted"] = "Use the logger, never print."
    owner = {"organisation": repository.organisation}
    rules = [Rule(key=key, statement=text, **owner) for key, text in statements.items()]
    insert_rules(rules, author="maintainer", cause="Written")
    embedder = Embedder(EmbeddingSettings(base_url=model.url, model="e", enabled=embedding))
    for _ in range(2):
        near = nearest_rules(Ground.of(repository), "print(a)\nlogger.info(b)", embedder)
        assert (near[0].pk, len(near)) == ("wanted", 8)
    assert model.embedded.count(statements["wanted"]) == embedding
