"""A conversation with tools, on each kind of server."""

from dataclasses import replace

import pytest

from agnus.config import OperatorConfig
from agnus.gateway import (
    BudgetSpent,
    Investigation,
    ModelFailed,
    Prompt,
    Tool,
    ToolResult,
)
from agnus.vocabulary import DataTag
from tests.agnus.gateway.conftest import summary
from tests.agnus.gateway.fleet import CARD, NATIONAL_ID
from tests.support.model import (
    Completion,
    Raw,
    calling,
    envelope,
    error,
    may_call,
    review,
    tool_results,
)

LOOK = ("look", {"at": "a.py"})
PROMPT = Prompt(system="Review.", user="x = 1", schema={"title": "shape"}, schema_name="r")


class Toolbox:
    tools = (Tool(name="look", description="Looks.", parameters={"type": "object"}),)

    def __init__(self, text="y = 2", tags=()):
        self.result, self.turns = ToolResult(text=text, tags=frozenset(tags)), []

    def run(self, calls, room):
        self.turns.append([call.arguments for call in calls])
        return [self.result] * len(calls)


def investigate(gateway, toolbox=None, rounds=2):
    leave = Investigation(toolbox=toolbox or Toolbox(), instructions="Use tools.", rounds=rounds)
    return gateway.ask(PROMPT, summary, investigation=leave)


def always_looking(request):
    return calling(LOOK) if may_call(request) else review(summary="Done.")


def test_the_calls_of_one_turn_run_together_and_each_gets_its_result(gateway, model):
    model.script(calling(LOOK, ("look", {"at": "b.py"})))
    answer = investigate(gateway(), toolbox := Toolbox())

    assert (toolbox.turns, answer.usage.calls) == ([['{"at": "a.py"}', '{"at": "b.py"}']], 2)
    _, _, asked, *results = model.requests[1]["messages"]
    assert [each["tool_call_id"] for each in results] == [c["id"] for c in asked["tool_calls"]]


def test_each_turn_extends_the_last_and_the_final_one_forces_an_answer(gateway, model):
    model.react = always_looking
    assert investigate(gateway()).value == "Done."

    first, second, last = model.requests
    assert second["messages"][:2] == first["messages"]
    assert last["messages"][:4] == second["messages"]
    assert (last["tools"], last["tool_choice"]) == (first["tools"], "none")
    assert "no tool calls left" in last["messages"][-1]["content"]


def test_a_schema_never_goes_beside_tools(gateway, model):
    """vLLM would then never call one, and older Gemini models refuse the request."""
    model.script(calling(LOOK), "Looks fine.", "It does.")
    investigate(gateway())
    kinds = [("tools" in each, "response_format" in each) for each in model.requests]
    assert kinds == [(True, False)] * 3 + [(False, True)]


def test_a_server_that_ignores_tool_choice_is_asked_with_no_tools(gateway, model):
    model.react = lambda request: calling(LOOK) if "tools" in request else review()
    ollama = gateway()
    assert investigate(ollama, rounds=1).usage.calls == 3
    assert investigate(ollama, rounds=1).usage.calls == 2


def test_signatures_and_thinking_go_back_untouched(gateway, model):
    call = {
        "id": "one",
        "type": "function",
        "function": {"name": "look", "arguments": "{}"},
        "extra_content": {"google": {"thought_signature": "c2lnbmVk"}},
    }
    model.script(Completion(None, extra={"tool_calls": [call], "reasoning": "Who calls it?"}))
    investigate(gateway())
    echoed = model.requests[1]["messages"][2]
    assert (echoed["tool_calls"], echoed["reasoning"]) == ([call], "Who calls it?")


def test_calls_with_no_id_or_broken_arguments_are_made_fit_to_send_back(gateway, model):
    calls = [{"function": {"name": "look", "arguments": text}} for text in ('{"at": ', {"at": 1})]
    model.script(Completion(None, extra={"tool_calls": calls}))
    investigate(gateway(), toolbox := Toolbox())

    echoed = model.requests[1]["messages"][2]["tool_calls"]
    assert toolbox.turns == [['{"at": ', '{"at": 1}']]
    assert [each["function"]["arguments"] for each in echoed] == ["{}", '{"at": 1}']
    assert len({each["id"] for each in echoed}) == 2


@pytest.mark.parametrize(
    "refusal",
    [
        "registry.ollama.ai/library/gemma:2b does not support tools",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "tools param requires --jinja flag",
    ],
)
def test_an_endpoint_without_tools_gets_one_pass(gateway, model, refusal):
    model.react = lambda request: error(400, refusal) if "tools" in request else None
    assert investigate(gateway()).lacked_tools
    assert "Use tools." not in model.prompts[-1]


def test_the_check_says_whether_tools_work(gateway):
    assert [gateway(tools=tools).check()[1] for tools in (True, False)] == [True, False]


def test_a_turn_that_overflows_the_window_is_taken_back(gateway, model):
    too_long = error(400, "maximum context length is 8192", code="context_length_exceeded")
    model.script(calling(LOOK), calling(LOOK), too_long)
    investigate(gateway(), rounds=5)
    assert (len(tool_results(model.requests[-1])), may_call(model.requests[-1])) == (1, False)


def test_an_answer_from_a_server_that_dropped_the_diff_is_not_taken(gateway, model):
    model.script(
        Completion(None, calls=(LOOK,), prompt_tokens=3000),
        Completion(review(summary="Blind."), prompt_tokens=3100),
        review(summary="Seen."),
    )
    assert investigate(gateway(), Toolbox("word " * 4000)).value == "Seen."


def responded(*items, cached=0):
    usage = {"input_tokens": 2000, "output_tokens": 100}
    usage["input_tokens_details"] = {"cached_tokens": cached}
    return Raw(200, {"status": "completed", "output": list(items), "usage": usage})


def said(text, **more):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **more}


THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"}
ASIDE = said("I will look.", phase="commentary")
CALL = {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"}
FINAL = said('{"summary": "Done."}', phase="final_answer")


def test_responses_stores_nothing_and_gets_every_item_back(gateway, model):
    model.responses += [responded(THOUGHT, ASIDE, CALL), responded(ASIDE, FINAL)]
    assert investigate(gateway(api="responses")).value == "Done."

    first, second = model.responses_requests
    result = {"type": "function_call_output", "call_id": "c1", "output": "y = 2"}
    assert second["input"] == [*first["input"], THOUGHT, ASIDE, CALL, result]
    assert (second["store"], second["reasoning"]) == (False, {"effort": "medium"})
    assert second["prompt_cache_key"] == first["prompt_cache_key"]
    assert "temperature" not in second


NOT_BOTH = error(
    400,
    "Function tools with reasoning_effort are not supported in /v1/chat/completions.",
    param="reasoning_effort",
)


def test_a_model_that_reasons_with_tools_only_through_responses_is_asked_there(gateway, model):
    model.script(NOT_BOTH)
    model.responses.append(responded(FINAL))
    assert investigate(gateway()).value == "Done."


def test_behind_a_chat_only_proxy_it_keeps_the_tools_and_stops_reasoning(gateway, model):
    model.react = lambda request: None if request["reasoning_effort"] == "none" else NOT_BOTH
    assert not investigate(gateway()).lacked_tools
    assert may_call(model.requests[-1])


def test_cached_tokens_are_counted_and_priced(gateway, model):
    model.responses += [responded(CALL), responded(FINAL, cached=1500)]
    priced = gateway(api="responses", input_price=10, cached_input_price=1, output_price=20)
    usage = investigate(priced).usage
    assert (usage.input_tokens, usage.cached_tokens) == (4000, 1500)
    assert usage.cost == pytest.approx((2500 * 10 + 1500 * 1 + 200 * 20) / 1e6)


def test_effort_temperature_and_extra_parameters_are_the_endpoints_to_set(gateway, model):
    investigate(gateway(reasoning_effort="High", temperature=0.6, extra_parameters={"top_k": 20}))
    (sent,) = model.requests
    assert (sent["reasoning_effort"], sent["temperature"], sent["top_k"]) == ("high", 0.6, 20)


def test_extra_parameters_cannot_replace_what_budgets_and_policy_rest_on(gateway):
    with pytest.raises(ValueError, match="Agnus sets store itself"):
        gateway(extra_parameters={"store": True})


@pytest.mark.parametrize("limit", [1, 2, 3, 4])
def test_looking_stops_in_time_for_an_answer_within_the_limit_of_calls(gateway, model, limit):
    model.react = always_looking
    assert investigate(gateway().routed(max_calls=limit), rounds=10).value == "Done."
    assert len(model.requests) == limit


def test_retries_and_fallbacks_count_toward_the_limit_of_calls(fleet):
    fleet.fail("abcd")
    with pytest.raises(BudgetSpent, match="limit of 4 model calls"):
        investigate(fleet.gateway().routed(max_calls=4))
    assert sum(fleet.requests.values()) == 4


def test_thinking_that_goes_back_counts_toward_the_budget(fleet):
    def think(request):
        reply = calling(LOOK) if may_call(request) else Completion(review())
        raw = Raw(200, envelope(replace(reply, extra={"reasoning": "hmm " * 7500}), request))
        raw.body["usage"] = {"prompt_tokens": len(str(request)) // 4, "completion_tokens": 7600}
        return raw

    fleet["a"].react = think
    gateway = fleet.gateway(
        declared={"a": {"max_output_tokens": 8000}},
        tiers={"standard": ["a"]},
        budgets={"per_review": {"tokens": 60_000}},
    )
    assert 20_000 < investigate(gateway, rounds=6).usage.tokens <= 60_000


@pytest.mark.parametrize("result", ["word " * 4000, "お支払い" * 11_000], ids=["ascii", "japanese"])
def test_looking_stops_in_time_for_an_answer_within_the_budget(fleet, result):
    fleet["a"].react = always_looking
    gateway = fleet.gateway(
        declared={"a": {"max_output_tokens": 500}},
        tiers={"standard": ["a"]},
        budgets={"per_review": {"tokens": 40_000}},
    )
    answer = investigate(gateway, Toolbox(result), rounds=10)
    assert (answer.value, answer.usage.calls > 1) == ("Done.", True)
    assert answer.usage.tokens <= 40_000


IN_EU = {"gdpr": {"transfer_restriction": True, "allowed_regions": ["eu"]}}


@pytest.mark.parametrize("toolbox", [Toolbox(NATIONAL_ID), Toolbox("name = 'Ada'", [DataTag.PII])])
def test_a_tagged_result_is_withheld_from_a_forbidden_endpoint(fleet, toolbox):
    fleet["a"].script(calling(LOOK))
    investigate(fleet.gateway(compliance=IN_EU, tiers={"standard": ["a"]}), toolbox)
    (result,) = tool_results(fleet["a"].requests[1])
    assert "policy keeps this from you" in result


def test_what_an_allowed_endpoint_read_does_not_follow_to_the_fallback(fleet):
    fleet["a"].script(calling(LOOK))
    fleet.fail("a")
    gateway = fleet.gateway(
        compliance=IN_EU, declared={"a": {"region": "eu"}}, tiers={"fast": ["a"], "standard": ["b"]}
    )
    investigate(gateway.routed(tier="fast"), Toolbox(NATIONAL_ID))
    assert [NATIONAL_ID in fleet[name].prompts[-1] for name in "ab"] == [True, False]


def test_a_card_in_a_result_is_tokenised(gateway, model):
    model.script(calling(LOOK))
    investigate(gateway(), Toolbox(f"charge('{CARD}')"))
    assert tool_results(model.requests[1])[0].startswith("charge('[card:")


def test_a_model_that_never_answers_fails_after_its_retries(gateway, model):
    model.react = lambda request: calling(LOOK)
    with pytest.raises(ModelFailed, match="would not answer"):
        investigate(gateway(), rounds=1)
    assert len(model.requests) == 3 + OperatorConfig().routing.fallback.max_retries
