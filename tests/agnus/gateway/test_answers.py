import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agnus.config import OperatorConfig
from agnus.gateway import Gateway, ModelFailed
from tests.support.model import Completion, Raw, error, review


def test_an_answer_comes_with_its_cost(model, ask):
    choice = {"message": {"content": '{"summary": "Fine."}'}}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    model.script(Raw(200, {"choices": [choice], "usage": usage}))
    answer = ask(input_price=2, output_price=10)
    assert (answer.value, answer.model) == ("Fine.", model.name)
    assert answer.usage.cost == pytest.approx(0.003)


def test_the_request_is_strict_and_not_stored(model, ask):
    ask()
    assert model.requests[0]["response_format"]["json_schema"]["strict"] is True
    assert model.requests[0]["store"] is False
    assert model.headers[0]["Authorization"] == f"Bearer {model.key}"


def test_a_keyless_endpoint_never_gets_openais_key(model, ask):
    ask(api_key_env=None)
    assert model.key not in str(model.headers[0])


def test_text_that_is_not_unicode_is_sent_anyway(model, ask):
    ask("caf\udce9 au lait")
    assert "caf? au lait" in model.prompts[0]


def test_content_in_parts_and_odd_usage_are_read(model, ask):
    parts = [{"type": "thinking"}, {"type": "text", "text": '{"summary": "\ud83d Fine."}'}]
    usage = {"prompt_tokens": None, "completion_tokens": -1}
    model.script(Raw(200, {"choices": [{"message": {"content": parts}}], "usage": usage}))
    assert ask().value == "? Fine."


def test_the_model_is_told_what_was_wrong(model, ask):
    model.script(Completion("Looks good!", prompt_tokens=7), Completion(review(), prompt_tokens=9))
    usage = ask().usage
    assert "it is not JSON" in model.prompts[1]
    assert (usage.calls, usage.input_tokens) == (2, 16)


@pytest.mark.parametrize(
    ("tokens", "characters"),
    [(0, 50_000), (10, 50_000), (100, 50_000), (1000, 50_000), (5000, 90_000), (4096, 16_000)],
)
def test_a_low_token_count_alone_is_not_truncation(model, ask, tokens, characters):
    model.script(Completion(review(summary="Whole."), prompt_tokens=tokens))
    assert ask("x" * characters).value == "Whole."


@pytest.mark.parametrize("tokens", [2048, 2050, 4096, 8191, 12_290, 32_002])
def test_a_silently_truncated_prompt_is_too_long(model, failure, tokens):
    model.script(Completion(review(), prompt_tokens=tokens))
    failed = failure("x = 1\n" * 40_000)
    assert (failed.too_long, failed.usage.calls) == (True, 1)


def test_calls_wait_side_by_side_and_get_their_own_answers(model, ask):
    model.respond = lambda prompt: review(summary=prompt.split()[-1])
    model.hold()
    with ThreadPoolExecutor(20) as pool:
        answers = pool.map(ask, map(str, range(20)))
        for _ in range(20):
            model.wait_for_request()
        model.release()
        assert [answer.value for answer in answers] == list(map(str, range(20)))


@pytest.mark.parametrize("window", [2048, 8192, 128_000])
def test_the_budget_leaves_room_for_the_answer(model, gateway, ask, window):
    budget = gateway(context_window=window).prompt_budget
    ask(context_window=window)
    assert window / 4 < budget / 3 < window - model.requests[0]["max_tokens"]


def test_check_says_what_answered(model, gateway):
    assert gateway().check()[0] == f"{model.name} at {model.url} answers"
    assert len(model.requests) == 2


def test_check_says_what_to_fix(model, gateway):
    model.script(error(401))
    with pytest.raises(ModelFailed, match=f"{model.url}: .*Check the key"):
        gateway().check()
    with pytest.raises(ModelFailed, match="Set OPENAI_API_KEY"):
        Gateway(OperatorConfig()).check()


def test_the_client_library_loads_only_when_used():
    code = "import sys, agnus.gateway; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
