import time
from collections import Counter

import pytest

from agnus.gateway import ModelFailed
from tests.agnus.gateway.fleet import ask
from tests.support.model import HANG, error

TIERS = {"fast": ["a", {"endpoint": "b", "weight": 0}], "standard": ["c"], "frontier": ["d"]}
KEYS = [f"team/project#{number}" for number in range(1000)]


@pytest.fixture
def fast(fleet):
    return lambda **config: fleet.gateway(tiers=TIERS, **config).routed(tier="fast")


def choices(fleet, **weights):
    shares = [{"endpoint": name, "weight": weight} for name, weight in weights.items()]
    gateway = fleet.gateway(tiers={"fast": shares})
    return [gateway.routed(key=key).endpoint.name for key in KEYS]


def test_keys_are_shared_out_by_weight_and_keep_their_endpoint(fleet):
    chosen = choices(fleet, a=3, b=1, c=0)
    assert Counter(chosen) == pytest.approx({"a": 750, "b": 250}, abs=40)
    assert choices(fleet, c=0, b=1, a=3) == chosen


def test_a_new_endpoint_moves_no_key_between_the_others(fleet):
    moves = set(zip(choices(fleet, a=1, b=1), choices(fleet, a=1, b=1, c=1), strict=True))
    assert moves == {("a", "a"), ("b", "b"), ("a", "c"), ("b", "c")}


def test_with_no_tiers_the_endpoints_are_tried_in_order(fleet):
    fleet.fail("ab", error(401))
    assert ask(fleet.gateway()).endpoint == "c"
    assert fleet.requests == {"a": 1, "b": 1, "c": 1}


@pytest.mark.parametrize(
    ("tiers", "serves"), [({"fast": ["a"], "frontier": ["d"]}, "d"), ({"fast": ["b"]}, "b")]
)
def test_an_empty_tier_uses_a_higher_one_before_a_lower(fleet, tiers, serves):
    assert fleet.gateway(tiers=tiers).routed(tier="standard").endpoint.name == serves


def test_a_fixed_tier_overrules_the_one_asked_for(fast):
    assert fast(routing={"fixed_tier": "frontier"}).endpoint.name == "d"


def test_a_failure_retries_then_falls_along_the_tier_then_escalates(fleet, fast):
    fleet.fail("ab")
    gateway = fast()
    answer = ask(gateway.routed(purpose="second look"))
    assert (answer.endpoint, answer.model, answer.usage.calls) == ("d", "model-d", 7)
    assert fleet.requests == {"a": 3, "b": 3, "d": 1}
    assert [(each.endpoint, each.tier, each.outcome) for each in gateway.attempts] == [
        ("a", "fast", "failed"),
        ("b", "fast", "failed"),
        ("d", "frontier", "answered"),
    ]
    assert {each.purpose for each in gateway.attempts} == {"second look"}


def test_fallback_can_be_turned_off(fleet, fast):
    fleet.fail("a")
    with pytest.raises(ModelFailed):
        ask(fast(routing={"fallback": {"enabled": False, "max_retries": 1}}))
    assert fleet.requests == {"a": 2}


def test_when_all_fail_each_cause_is_named(fleet, fast):
    fleet.fail("a", error(401))
    fleet.fail("bd", error(429, retry_after=90))
    with pytest.raises(ModelFailed, match=r"a: .*API key.* b: .*rate limit.* d: ") as failed:
        ask(fast())
    assert (failed.value.retry_after, failed.value.usage.calls) == (90, 3)


def test_a_window_that_is_too_small_is_skipped(fleet, fast):
    assert ask(fast(declared={"a": {"context_window": 2048}}), "x" * 9000).endpoint == "b"
    assert fleet.requests == {"b": 1}


def test_a_prompt_that_fits_nowhere_is_too_long(fleet, fast):
    with pytest.raises(ModelFailed) as failed:
        ask(fast(), "x" * 400_000)
    assert (failed.value.too_long, fleet.requests) == (True, {})


@pytest.mark.parametrize(
    ("fault", "seconds", "asked"),
    [(error(503), 60, 1), (error(503), 0, 2), (error(400), 60, 2), ("Not JSON", 60, 2)],
)
def test_only_an_endpoint_that_is_down_is_skipped(fleet, fast, fault, seconds, asked):
    fleet.fail("a", fault)
    gateway = fast(routing={"fallback": {"skip_seconds": seconds, "max_retries": 0}})
    assert [ask(gateway).endpoint for _ in range(2)] == ["b", "b"]
    assert fleet.requests["a"] == asked


def test_a_dead_endpoint_is_tried_when_nothing_else_is_left(fleet, fast):
    gateway = fast(routing={"fallback": {"max_retries": 0}})
    fleet["a"].script(error(503))
    ask(gateway)
    fleet.fail("bd")
    assert ask(gateway).endpoint == "a"


def test_our_own_deadline_marks_no_endpoint_dead(fleet, fast):
    gateway = fast()
    fleet.fail("a", HANG)
    with pytest.raises(ModelFailed):
        ask(gateway, deadline=time.monotonic() + 0.2)
    fleet.reset()
    assert ask(gateway).endpoint == "a"
