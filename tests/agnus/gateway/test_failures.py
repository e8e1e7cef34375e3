import time
from email.utils import formatdate

import pytest

from tests.support.model import DISCONNECT, HANG, Completion, ModelServer, Raw, error, review

PASSING = [
    ("Looks good to me!", "could not be used"),
    (Completion(None), "empty"),
    (Completion(None, refusal="I cannot."), "refused"),
    (Completion(review(), finish_reason="content_filter"), "content filter"),
    (Completion(review(), finish_reason="length"), "cut off"),
    (Raw(200, {"choices": []}), "no reply"),
    (Raw(200, {"error": {"message": "Upstream failed."}}), "Upstream failed"),
    (Raw(200, "<html>Sign in</html>"), "other than a chat completion"),
    (Raw(200, "[" * 100_000), "other than a chat completion"),
    (Raw(502, "<html>Bad gateway</html>"), "HTTP 502."),
    (error(500, "Out of memory."), "HTTP 500: Out of memory."),
    (error(429, retry_after=0), "rate limit"),
    (Raw(429, [{"error": {"message": "You exceeded your current quota."}}]), "rate limit"),
    (DISCONNECT, "connection"),
]


@pytest.mark.parametrize(("fault", "cause"), PASSING)
def test_a_passing_fault_is_retried_twice(model, ask, failure, fault, cause):
    model.script(fault, fault, review(summary="At last."), fault, fault, fault)
    assert ask().value == "At last."
    failed = failure()
    assert cause in str(failed)
    assert failed.usage.calls == 3
    assert failed.too_long == (cause == "cut off")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401), "refused the API key"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "refused the API key"),
        (error(429, code="insufficient_quota"), "out of credit"),
        (error(404, "No such model."), "No such model. Check the base URL"),
        (error(400, "The system filtered it.", code="content_filter"), "content filter"),
        (Raw(200, " " * 4_000_001), "over 4,000,000 bytes"),
    ],
)
def test_a_lasting_fault_is_not_retried(model, failure, fault, cause):
    model.script(fault)
    assert cause in str(failure())
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        error(400, code="context_length_exceeded"),
        error(400, "'max_tokens' is too large. This model's maximum context length is 4096."),
        error(429, "Request too large for this model on tokens per min."),
        Raw(413, "<html></html>"),
    ],
)
def test_an_overflowing_prompt_is_too_long(model, failure, fault):
    model.script(fault)
    assert failure().too_long


def test_a_short_rate_limit_is_slept_through(model, ask, monkeypatch):
    slept = []
    monkeypatch.setattr("agnus.gateway.exchange.sleep", slept.append)
    model.script(error(429, retry_after=7))
    ask()
    assert slept == [7]


def test_a_long_rate_limit_is_left_to_the_caller(model, failure):
    gemini = Raw(429, [{"error": {"details": [{"retryDelay": "45s"}]}}])
    date = formatdate(time.time() + 3600, usegmt=True)
    model.script(error(429, retry_after=90), gemini, error(429, retry_after=date))
    assert [failure().retry_after for _ in range(3)] == [90, 45, pytest.approx(3600, abs=300)]


def test_no_wait_runs_past_the_deadline(model, failure):
    model.script(error(429, retry_after=20))
    assert failure(deadline=time.monotonic() + 19).retry_after == 20


@pytest.mark.parametrize("fault", [HANG, Raw(200, " " * 100_000, drip=0.01)])
def test_a_call_that_never_ends_is_stopped(model, failure, fault):
    model.respond = lambda prompt: fault
    assert "did not answer within 0.1 s" in str(failure(timeout=0.1))


def test_the_deadline_cuts_a_call_short(model, failure):
    model.script(HANG)
    assert failure(deadline=time.monotonic() + 0.2, timeout=3600).usage.calls <= 1


def test_nothing_is_sent_after_the_deadline(model, failure):
    assert "Time ran out" in str(failure(deadline=time.monotonic()))
    assert model.requests == []


def test_a_redirect_is_not_followed(model, failure):
    with ModelServer() as elsewhere:
        model.script(Raw(307, headers={"Location": f"{elsewhere.url}/chat/completions"}))
        assert "redirects" in str(failure())
        assert elsewhere.requests == []


def test_a_missing_key_is_named(failure):
    assert "Set AGNUS_OTHER_KEY" in str(failure(api_key_env="AGNUS_OTHER_KEY"))


def test_a_message_repeats_neither_key_nor_prompt(model, failure):
    echo = error(400, "Bad input: def total(prices): return")
    model.script(error(400, f"Bad header {model.key}."), echo, error(400, "No. " * 9000))
    assert str(failure()).endswith("Bad header [key].")
    assert str(failure()).endswith("HTTP 400.")
    assert len(str(failure())) < 300


def test_an_error_inside_a_200_is_named(model, failure):
    model.script(Raw(200, {"error": {"code": 402, "message": "Credit is used up"}}))
    assert ("Credit is used up" in str(failure()), len(model.requests)) == (True, 1)


def test_a_400_about_the_output_limit_is_a_cut_reply_and_the_limit_stays(model, ask):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    model.script(error(400, message))
    ask()
    assert ("max_tokens" in model.requests[1], "cut off" in model.prompts[1]) == (True, True)
