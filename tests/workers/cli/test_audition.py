import json
import secrets
import signal
import sys
import threading

import pytest
from typer.testing import CliRunner

from agnus.errors import BadInput
from tests.reviews.audition.shop import BUGGY, FIX, FIXED, Shop
from tests.support.model import HANG, Completion, Raw, error, review
from workers.cli import app

FINDING = {
    "file": "shop.py",
    "line": 7,
    "severity": "error",
    "category": "logic",
    "description": "The cut is added, so a discount raises the price.",
    "evidence": "return price + cut",
    "confidence": 0.95,
}
SAME, OTHER = {"reason": "Both.", "same_fault": 1}, {"reason": "Not that.", "same_fault": None}


def is_judging(prompt):
    return '"same_fault"' in prompt


def answer(model, ruling=SAME, finding=FINDING):
    model.respond = lambda prompt: ruling if is_judging(prompt) else review([finding])


def looking_up(*calls):
    tool_calls = [
        {"id": f"call_{n}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for n, (name, arguments) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": "Looking.", "tool_calls": tool_calls}
    return Raw(200, {"choices": [{"message": message, "finish_reason": "tool_calls"}]})


def audition(*arguments):
    return CliRunner().invoke(app, ["audition", *arguments], catch_exceptions=False)


def report(*arguments, status=0):
    done = audition("--format", "json", *arguments)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout)


def outcomes(found):
    return [each["outcome"] for case in found["cases"] for each in case["outcomes"].values()]


@pytest.fixture
def shop(tmp_path, model, monkeypatch):
    shop = Shop(tmp_path / "shop")
    monkeypatch.chdir(shop.path)
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    answer(model)
    return shop


@pytest.fixture
def fixed(shop):
    shop.bring_bug()
    shop.fix_bug()
    return shop


@pytest.fixture
def configure(tmp_path, model, monkeypatch):
    def write(**sections):
        priced = {"base_url": model.url, "input_price": 1, "output_price": 2}
        endpoints = [priced | {"name": name, "model": f"{name}-1"} for name in ("ash", "elm")]
        (tmp_path / "agnus.yml").write_text(json.dumps({"endpoints": endpoints, **sections}))
        monkeypatch.setenv("AGNUS_CONFIG", str(tmp_path / "agnus.yml"))

    return write


def another_bug(shop, name):
    shop.commit({f"{name}.py": f"{name} = 20\n"}, f"Charge {name}")
    shop.commit({f"{name}.py": f"{name} = 0.2\n"}, f"Fix the {name}")


def test_a_caught_bug_is_counted_and_the_checkout_is_untouched(fixed):
    fixed.write({"shop.py": FIXED + "staged = 1\n"})
    fixed.git("add", "shop.py")
    fixed.write({"scratch.py": "untracked = 1\n"})

    def files():
        return {path: path.is_file() and path.read_bytes() for path in fixed.path.rglob("*")}

    before, found = files(), report()
    (totals,) = found["models"]
    assert (totals["caught"], totals["comments_per_change"], totals["changes_blocked"]) == (1, 1, 1)
    apart = [totals["input_tokens"], found["judge"]["input_tokens"]]
    assert (all(apart), sum(apart)) == (True, found["total"]["input_tokens"])
    assert files() == before


def test_another_fault_on_the_same_line_is_a_miss(fixed, model):
    answer(model, OTHER, FINDING | {"description": "The result is not rounded to cents."})
    assert outcomes(report()) == ["missed"]
    for shown in (FIX, "+    return price - cut", "not rounded"):
        assert shown in model.prompts[-1]


def test_nothing_later_reaches_the_reviewer(shop, model):
    call = "from shop import discounted\n\n\ndef {}():\n    return discounted(1, 2)\n"
    shop.commit({"cart.py": call.format("earlier_caller")})
    shop.bring_bug()
    later = {"cart.py": call.format("hindsight"), "AGENTS.md": "Use hindsight.\n"}
    shop.commit(later | {"shop.py": BUGGY + "# hindsight\n"}, "With hindsight")
    shop.fix_bug()
    shop.write({"scratch.py": call.format("hindsight_on_disk")})
    reads = [("read_file", {"path": path}) for path in ("shop.py", "cart.py", "scratch.py")]
    model.script(looking_up(*reads, ("search", {"pattern": "def |Use"})))
    report()
    sent = [json.dumps(each) for each in model.requests + model.second_looks]
    seen = "".join(each for each in sent if "same_fault" not in each)
    assert "earlier_caller" in seen
    assert [each for each in ("hindsight", "price - cut", FIX) if each in seen] == []


def test_secrets_and_what_is_ignored_today_reach_no_model(shop, model, configure):
    configure(defaults={"ignore": ["vault/"]})
    token = "ghp_" + secrets.token_hex(18)
    hidden = ("private/deal.py", "vault/key.py")
    shop.commit({".agnus.yml": "ignore: ['!private/deal.py']\n"})
    shop.bring_bug(dict.fromkeys(hidden, "confidential = 1\n"))
    files = {"shop.py": f"{FIXED}\n# {token}\n", **dict.fromkeys(hidden, "confidential = 2\n")}
    shop.fix_bug(files, f"{FIX}\n\nTried with {token}")
    shop.write({".agnus.yml": "ignore: [private/, '!vault/key.py']\n"})
    model.script(looking_up(*(("read_file", {"path": path}) for path in hidden)))
    assert outcomes(report()) == ["caught"]
    assert [each for each in (token, "confidential") if each in json.dumps(model.requests)] == []


@pytest.mark.parametrize(("path", "outcome"), [("shop.py", "incomplete"), ("ward.py", "unjudged")])
def test_todays_tags_hold_for_the_review_and_the_judge(shop, model, configure, path, outcome):
    configure(compliance={"hipaa": {"baa_required": True}})
    shop.bring_bug()
    shop.fix_bug({"ward.py": "beds = 3\n"})
    shop.write({".agnus.yml": f"data_tags: {{phi: [{path}]}}\n"})
    assert outcomes(report(status=3)) == [outcome]
    assert not any(map(is_judging, model.prompts))


@pytest.mark.parametrize("ruling", [{"same_fault": 2}, {"same_fault": True}])
def test_an_unusable_ruling_is_neither_hit_nor_miss(fixed, model, configure, ruling):
    configure(routing={"fallback": {"max_retries": 0}})
    answer(model, ruling)
    assert outcomes(report(status=3)) == ["unjudged"]


def test_a_failed_review_is_not_a_miss(fixed, model):
    model.respond = lambda prompt: error(401)
    assert outcomes(report(status=3)) == ["incomplete"]


def test_two_models_have_one_judge_that_is_not_told_their_names(fixed, model, configure):
    configure()
    rulings = iter([SAME, OTHER])
    model.respond = lambda prompt: next(rulings) if is_judging(prompt) else review([FINDING])
    elm, oak = report("--model", "elm", "--model", "oak-2")["models"]
    assert (elm["caught_alone"], oak["missed"], elm["cost"] > 0, oak["cost"]) == (1, 1, True, None)
    judged = [each for each in model.requests if "same_fault" in json.dumps(each)]
    assert (judged[0], judged[0]["model"]) == (judged[1], "elm-1")
    assert {each["model"] for each in model.requests} == {"elm-1", "oak-2"}


@pytest.mark.parametrize("budget", [("--budget-tokens", "100000"), ("--budget-cost", "0.1")])
def test_the_budget_holds_for_the_whole_run(fixed, model, configure, budget):
    configure()
    another_bug(fixed, "tax")
    another_bug(fixed, "fee")
    model.script(Completion(review(), prompt_tokens=95_000))
    found = report(*budget, status=3)
    assert (found["stopped"], len(model.requests)) == ("budget", 1)
    assert outcomes(found) == ["missed", "incomplete", "not_run"]


def test_labelled_pull_requests_are_judged_by_their_labels(shop, model, tmp_path):
    pull = {"repository": "team/shop", "pr_number": 7, "base": shop.root, "head": shop.bring_bug()}
    pull["correct"] = [{"file": "shop.py", "line": 7, "description": "The sign is wrong."}]
    (tmp_path / "cases.jsonl").write_text(json.dumps(pull))
    assert outcomes(report("--cases", str(tmp_path / "cases.jsonl"))) == ["caught"]
    assert "The sign is wrong." in model.prompts[-1]


def test_messages_stay_text(shop):
    shop.bring_bug()
    shop.fix_bug(message="Fix [bold]prices[/bold] \x1b[2J")
    printed = CliRunner().invoke(app, ["audition"], color=True).stdout
    assert ("[bold]prices[/bold]" in printed, "\x1b" in printed) == (True, False)
    assert "Bugs caught               1 of 1" in printed


def test_only_the_list_works_with_no_model(fixed, model, monkeypatch):
    for name in model.env:
        monkeypatch.delenv(name)
    (case,) = report("--list")["cases"]
    assert (case["subject"], case["places"]) == (FIX, [{"file": "shop.py", "line": 7}])
    with pytest.raises(BadInput, match="needs a model"):
        audition()


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        ([], {}, "nothing to audition on"),
        (["--list"], {".agnus.yml": "ignored: [a]\n"}, ".agnus.yml"),
        (["--model", "a", "--model", "a"], {}, "different names"),
        (["--budget-cost", "1"], {}, "has no prices"),
        (["--cases", "missing"], {}, "Cannot read"),
    ],
)
def test_what_is_refused(shop, arguments, files, cause):
    shop.write(files)
    with pytest.raises(BadInput, match=cause):
        audition(*arguments)


@pytest.fixture
def ctrl_c():
    """A shell starts its background jobs with SIGINT ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    signal.signal(signal.SIGINT, inherited)


def test_ctrl_c_prints_what_is_finished_without_waiting(fixed, model, monkeypatch, ctrl_c):
    def interrupt(prompt):
        ctrl_c()
        return HANG

    another_bug(fixed, "tax")
    monkeypatch.setattr("os._exit", sys.exit)
    monkeypatch.setattr("workers.cli.audition.SECONDS_TO_TIDY_UP", 0)
    model.script(review())
    model.respond = interrupt
    found = report(status=130)
    assert (found["stopped"], outcomes(found)) == ("interrupted", ["missed", "not_run"])
