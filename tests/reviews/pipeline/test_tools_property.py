"""Whatever a model asks for, no forbidden byte leaves and every limit holds."""

import json
from collections import Counter
from itertools import cycle

from hypothesis import given, settings
from hypothesis import strategies as st

from agnus.gateway import exchange
from agnus.gateway.turns import MAX_RESULTS
from tests.agnus.gateway.fleet import CARD, NATIONAL_ID
from tests.support.model import calling, error, review, ruling, tool_results
from tests.support.reviewer import Reviewer, remark

TOKEN = "ghp_" + "a1B2c3D4e" * 4
HIDDEN = "opensesame"
BASE = {
    "app/cart.js": "let total = 1;\n",
    "app/long.js": "welcome(first_argument, second_argument, third_argument);\n" * 500,
    "app/keys.js": f"welcome();\nconst token = '{TOKEN}';\ncharge('{CARD}');\n",
    "app/seed.js": f"{HIDDEN}();\n{NATIONAL_ID}\n",
    "people/list.js": f"{HIDDEN}();\n",
    "private/plan.js": f"{HIDDEN}();\n",
    "private/gone.js": f"{HIDDEN}(1);\n",
    ".env": f"WORD={HIDDEN}\n",
}
CHANGED = {"app/cart.js": "let total = 2;\n", "private/gone.js": None, "private/new.js": HIDDEN}
FORBIDDEN = [HIDDEN, TOKEN[4:], CARD, NATIONAL_ID]

known = st.sampled_from([*BASE, *CHANGED, "", "app", "private", "*", "**/*.js", "plan.js"])
spellings = st.sampled_from(["{}", "{}", "./{}", "/{}", "app/../{}", "{}/", " `{}` ", "b/{}"])
paths = st.builds(str.format, spellings, known) | known.map(str.upper) | st.text(max_size=8)
numbers = st.none() | st.integers(-2, 600) | st.sampled_from(["2", "x", 10**20, 1.5])
patterns = st.sampled_from([".", "open", "ghp_", r"\d{4}", "(", "(?i)WELCOME", "(a*)*b", "\0"])
arguments = st.fixed_dictionaries(
    {"path": paths, "pattern": patterns},
    optional={
        "start_line": numbers,
        "end_line": numbers,
        "side": st.sampled_from(["head", "base", "BASE", "HEAD~1"]),
    },
)
names = st.sampled_from(["read_file", "read_file", "search", "list_files", "bash"])
calls = st.tuples(names, arguments | arguments | st.text(max_size=5))
turns = st.lists(calls, min_size=1, max_size=14).map(lambda each: calling(*each))
blockers = st.builds(lambda a, b: review([remark(a, 1, "It leaks.", related_file=b)]), paths, paths)
moves = turns | turns | blockers | st.sampled_from([error(500), "Hm."])


def test_no_forbidden_byte_leaves_and_every_limit_holds(model, monkeypatch):
    monkeypatch.setattr(exchange, "FIRST_BACKOFF", 0)
    seen = Counter()

    @settings(derandomize=True, deadline=None, database=None, max_examples=40)
    @given(
        script=st.lists(moves, min_size=2, max_size=5),
        second_look=turns | st.just(ruling("confirm", file="private/plan.js", line=1)),
        depth=st.sampled_from([4, 2, 1]),
        max_calls=st.sampled_from([8, 5, 2]),
        budget=st.sampled_from([None, 30_000, 8000]),
        window=st.sampled_from([128_000, 8192]),
    )
    def holds(script, second_look, depth, max_calls, budget, window):
        model.reset()
        played = cycle(script)
        model.react, model.second_look = lambda _: next(played), second_look
        reviewer = Reviewer(model)
        reviewer.base = BASE
        reviewer.settings = {
            "ignore": ["private/"],
            "data_tags": {"pii": ["people/"]},
            "depth": depth,
        }
        reviewer.endpoint = {"context_window": window, "max_output_tokens": 500}
        reviewer.config = {
            "compliance": {"gdpr": {"transfer_restriction": True, "allowed_regions": ["eu"]}},
            "budgets": {"per_review": {"tokens": budget}},
            "embeddings": {"enabled": False},
        }

        result = reviewer.review(CHANGED, max_model_calls=max_calls)

        requests, receipt = [*model.requests, *model.second_looks], result.receipt
        sent = json.dumps(requests) + repr((result.findings, receipt))
        assert [each for each in FORBIDDEN if each in sent] == []
        assert receipt.model_calls == len(requests) <= max_calls
        assert receipt.input_tokens + receipt.output_tokens <= (budget or 10**9)
        for request in requests:
            taken = sum(message["role"] == "assistant" for message in request["messages"])
            assert taken <= depth
            assert sum(map(len, tool_results(request))) <= min(taken * MAX_RESULTS, window * 4)
        seen.update(
            read="welcome(" in sent,
            masked="[secret]" in sent,
            withheld="keep this path from you" in sent,
            checked=bool(model.second_looks),
            out_of_calls=len(requests) == max_calls,
        )

    holds()

    assert min(seen.values()) > 0, seen
