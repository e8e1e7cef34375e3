"""What the model's tools answer, and what they keep from it."""

import pytest

from tests.agnus.gateway.fleet import CARD, HEALTH_RECORD, NATIONAL_ID
from tests.support.model import (
    calling,
    list_files,
    may_call,
    read_file,
    review,
    search,
    tool_results,
)
from tests.support.reviewer import remark

BASE = {
    "shop/cart.js": "export function total(prices) {\n  return sum(prices);\n}\n",
    "shop/checkout.js": "import { total } from './cart';\ncharge(total(order.prices) * 100);\n",
    "mail/receipt.js": "send(total(lines));\n",
}
CHANGED = {"shop/cart.js": "export function total(prices) {\n  return sum(prices) * 100;\n}\n"}
TOKEN = "ghp_" + "a1B2c3D4e" * 4
KEPT_FROM_IT = "keep this path from you"


@pytest.fixture
def look(reviewer, model):
    reviewer.base = dict(BASE)

    def look(*calls, files=CHANGED, **options):
        """The results of one turn."""
        model.script(calling(*calls))
        look.result = reviewer.review(files, **options)
        return tool_results(model.requests[-1])

    return look


def test_a_file_is_read_by_lines_and_on_either_side(look):
    head, base = look(
        read_file("shop/cart.js", start_line=2, end_line=2), read_file("shop/cart.js", side="base")
    )
    assert head == "Lines 2-2 of 3.\n    2    return sum(prices) * 100;"
    assert "    2    return sum(prices);\n" in base


def test_a_search_gives_places_nearest_to_the_change_first(look):
    (found,) = look(search(r"total\("))
    assert found.startswith("3 matching lines in 3 files.")
    assert found.index("shop/checkout.js") < found.index("mail/receipt.js")
    assert "    2  charge(total(order.prices) * 100);" in found


@pytest.mark.parametrize("path", ["mail", "./mail/", "mail\\receipt.js", "**/rec*.js"])
def test_a_path_narrows_a_search_and_a_list(look, path):
    found, listed = look(search("total", path=path), list_files(path))
    assert (found.count("## "), listed) == (1, "1 file.\n- mail/receipt.js")


def test_the_receipt_lists_what_was_opened_and_searched(look):
    look(read_file("mail/receipt.js"), search("nowhere"))
    assert [(each.tool, each.target, each.outcome) for each in look.result.receipt.lookups] == [
        ("read_file", '{"path": "mail/receipt.js"}', "Lines 1-1 of 1."),
        ("search", '{"pattern": "nowhere"}', "0 matching lines in 0 files."),
    ]


def test_a_mistake_gets_an_answer_that_helps(look):
    answers = {
        "Did you mean shop/checkout.js?": read_file("checkout.js"),
        "It is a folder: use list_files.": read_file("shop"),
        "only 3 lines": read_file("shop/cart.js", start_line=9),
        "Bad argument side": read_file("shop/cart.js", side="left"),
        "Bad argument path": ("read_file", {}),
        "must be one JSON object": ("search", '{"pattern": '),
        "taken as plain text": search("total("),
        "No file is at or under that path": list_files("../.."),
        "Use read_file, search, list_files": ("bash", {"command": "ls"}),
        'read it with side "base"': read_file("mail/receipt.js"),
    }
    results = look(*answers.values(), files=CHANGED | {"mail/receipt.js": None})
    assert [(a, r) for a, r in zip(answers, results, strict=True) if a not in r] == []
    assert look.result.verdict == "pass"


def test_too_much_is_cut_with_a_way_to_go_on(look, reviewer):
    reviewer.base |= {f"many/{n // 100}/{n}.js": "hit();\n" for n in range(300)}
    reviewer.base["long.js"] = "step();\n" * 500
    read, found, listed, *others = look(
        read_file("long.js"), search("hit"), list_files("many"), *[list_files("mail")] * 10
    )
    assert read.startswith("Lines 1-400 of 500. Go on with start_line 401.")
    assert (found.count("hit();"), "narrow the pattern" in found) == (40, True)
    assert "- many/2/ (100 files)" in listed
    assert others[-1] == "Not run: a turn has at most 12 calls."


def test_a_pattern_that_would_backtrack_for_ever_is_answered(look, reviewer):
    reviewer.base["a.js"] = "a" * 1500 + "!\n"
    assert look(search("^(a+)+$"))[0].startswith("0 matching lines")


@pytest.mark.parametrize("path", ["private/plan.js", ".env", "deploy/prod.env", "keys/id_rsa"])
def test_ignored_and_credential_files_cannot_be_read_found_or_listed(look, reviewer, path):
    reviewer.base[path], reviewer.settings = "opensesame\n", {"ignore": ["private/"]}
    head, base, found, listed = look(
        read_file(path), read_file(path, side="base"), search("opens.+"), list_files()
    )
    assert (KEPT_FROM_IT in head, base, path in listed) == (True, head, False)
    assert found.startswith("0 matching lines")


def test_a_secret_is_masked_and_cannot_be_guessed_by_searching(look, reviewer):
    reviewer.base["ci.js"] = f"const token = '{TOKEN}';\ncharge('{CARD}');\n"
    read, *guesses = look(read_file("ci.js"), search(TOKEN[:12]), search(CARD[:8]))
    assert (TOKEN in read, CARD in read, "const token = '" in read) == (False, False, True)
    assert [each[:10] for each in guesses] == ["0 matching"] * 2


@pytest.mark.parametrize(("region", "readable"), [("eu", True), ("us", False)])
def test_tagged_files_are_read_only_where_policy_lets_them_go(look, reviewer, region, readable):
    reviewer.base |= {"people/list.js": "opensesame();\n", "seed.js": f"greet();\n{NATIONAL_ID}\n"}
    reviewer.settings = {"data_tags": {"pii": ["people/"]}}
    reviewer.endpoint = {"region": region}
    reviewer.config = {
        "compliance": {"gdpr": {"transfer_restriction": True, "allowed_regions": ["eu"]}}
    }
    by_path, by_content, found = look(
        read_file("people/list.js"), read_file("seed.js", end_line=1), search("greet")
    )
    assert ("kept from you" in found) != readable
    assert ("opensesame" in by_path, "greet" in by_content) == (readable, readable)


def test_under_minimum_necessary_access_only_changed_files_are_read(look, reviewer):
    reviewer.endpoint = {"baa": True}
    reviewer.config = {"compliance": {"hipaa": {"min_necessary_access": True}}}
    changed, other, found = look(
        read_file("shop/cart.js"),
        read_file("shop/checkout.js"),
        search("total"),
        files=CHANGED | {"chart.js": f"{HEALTH_RECORD}\n"},
    )
    assert ("sum(prices)" in changed, KEPT_FROM_IT in other) == (True, True)
    assert found.startswith("1 matching line in 1 file. Only the changed files")


def test_a_quote_from_the_base_side_counts_as_evidence_once_it_was_read(reviewer, model):
    old = "".join(f"step{n}();\n" for n in range(200)) + "requireAdmin(user);\n"
    reviewer.base = BASE | {"guard.js": old}
    files = CHANGED | {"guard.js": None}
    lost = remark("shop/cart.js", 2, "No check.", "warning", evidence="requireAdmin(user);")
    model.script(calling(read_file("guard.js", side="base")))
    assert len(reviewer.review(files, lost).findings) == 1


def always_looking(request):
    return calling(list_files()) if may_call(request) else review()


def test_running_out_of_turns_is_not_incomplete(reviewer, model):
    reviewer.base, reviewer.settings = BASE, {"depth": 2}
    model.react = always_looking
    result = reviewer.review(CHANGED)
    assert (result.verdict, result.receipt.depth, result.receipt.model_calls) == ("pass", 2, 3)


def test_a_typo_costs_one_call(reviewer, model):
    reviewer.base = {"README.md": "Instal it.\n"}
    reviewer.review({"README.md": "Install it.\n"})
    assert ["tools" in each for each in model.requests] == [False]


def test_the_receipt_says_that_the_endpoint_has_no_tools(reviewer, model):
    reviewer.base, reviewer.endpoint = BASE, {"tools": False}
    result = reviewer.review(CHANGED)
    assert (result.verdict, len(model.requests)) == ("pass", 1)
    assert "tools" in result.receipt.tools_note
