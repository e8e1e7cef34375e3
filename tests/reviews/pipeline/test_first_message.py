"""What the model knows before it asks for anything."""

import re
from dataclasses import replace

import pytest

from agnus.config import ReviewSettings
from agnus.diffs import Diff, TextTree
from reviews.context.history.guides import guides_for
from reviews.context.history.snippets import RepositoryHistory
from tests.support.model import calling, list_files, may_call, review
from tests.support.repository import change_between
from tests.support.reviewer import remark


def steps(name, count, indent="    "):
    return "".join(f"{indent}{name}_{n}(argument, another_argument)\n" for n in range(count))


def module(check):
    return (
        "from shop.people import (\n    require_admin,\n)\n\n\n"
        f"def other():\n{steps('unrelated', 20)}\n\n"
        f"def refund(user):\n{steps('before', 20)}{check}{steps('after', 20)}"
    )


def test_a_hunk_comes_with_its_function_its_removed_lines_and_the_imports(reviewer, model):
    reviewer.base = {"refund.rb": module("    require_admin(user)\n")}
    reviewer.review({"refund.rb": module("")})
    (prompt,) = model.prompts
    for text in ["require_admin,", "def refund", "before_0", "-    require_admin(u", "after_19"]:
        assert text in prompt
    assert "unrelated" not in prompt


def test_of_a_large_component_only_the_changed_handler_is_shown(reviewer, model):
    def page(call):
        handler = f"  const save = () => {{\n{steps('inner', 20)}    {call}\n  }};\n"
        return f"function Page() {{\n{steps('outer', 90, '  ')}{handler}}}\n"

    reviewer.base = {"page.js": page("post();")}
    reviewer.review({"page.js": page("put();")})
    shown = [text in model.prompts[0] for text in ("function Page", "inner_0", "outer_9")]
    assert shown == [True, True, False]


def test_a_function_that_loses_its_last_line_is_shown(reviewer, model):
    kept = f"def transfer(user):\n{steps('step', 20)}"
    reviewer.base = {"a.rb": f"{kept}    commit(user)\n\nrun()\n"}
    reviewer.review({"a.rb": f"{kept}\nrun()\n"})
    assert "def transfer" in model.prompts[0]


def test_a_deleted_file_is_shown_whole_unless_it_holds_credentials(reviewer, model):
    reviewer.base = {"refund.rb": steps("step", 300) + module(""), ".env": "WORD=opensesame\n"}
    reviewer.review(dict.fromkeys(reviewer.base))
    (prompt,) = model.prompts
    assert ("after_19" in prompt, ".env (deleted)" in prompt) == (True, True)
    assert "opensesame" not in prompt


def test_a_mass_deletion_is_shown_by_its_declarations_in_one_call(reviewer, model):
    reviewer.base = {f"old/{n}.rb": module("") for n in range(200)}
    assert reviewer.review(dict.fromkeys(reviewer.base)).verdict == "pass"
    assert [prompt.count("-def refund(user):") for prompt in model.prompts] == [200]


def test_a_later_push_that_takes_a_file_out_again_is_shown(reviewer, model):
    importer = {"cart.js": "import { tax } from './tax';\n"}
    reviewer.review(importer | {"tax.js": "export const tax = 1;\n"})
    reviewer.review(importer)
    reviewer.review(importer)
    assert ["tax.js (removed again)" in prompt for prompt in model.prompts] == [False, True]


def test_a_later_push_that_deletes_an_emptied_file_is_shown(reviewer, model):
    reviewer.base = {"auth.js": "check();\n"}
    reviewer.review({"auth.js": ""})
    reviewer.review({"auth.js": None})
    assert ["auth.js (deleted)" in prompt for prompt in model.prompts] == [False, True]


def test_a_later_push_that_only_renames_a_file_is_shown(reviewer, model):
    edit = change_between({"cart.js": "f();\n"}, {"cart.js": "g();\n"})
    moved = Diff(files=(replace(edit.diff.files[0], path="basket.js"),))
    rename = replace(edit, diff=moved, after=TextTree({"basket.js": "g();\n"}))
    for change in (edit, rename, rename):
        reviewer.review_change(change)
    assert ["(renamed from cart.js)" in prompt for prompt in model.prompts] == [False, True]


GUIDES = {
    "CONTRIBUTING.md": "Everyone: sign your work.",
    "AGENTS.md": "Root: money is in cents.",
    "CLAUDE.md": "Root: money is in cents.",
    "(shop)/AGENTS.md": "Shop: never round.",
    "mail/AGENTS.md": "Mail: no HTML.",
    ".cursor/rules/js.mdc": "---\nglobs: **/*.{js,ts}\n---\nScripts: no var.",
    ".cursor/rules/go.mdc": "---\nglobs: *.go\n---\nGo: wrap errors.",
}


@pytest.fixture
def guided(reviewer, model):
    def guided(**settings):
        """The guides in the prompt, each by its first word."""
        reviewer.base, reviewer.settings = GUIDES, settings
        past = RepositoryHistory(
            base=TextTree(GUIDES), settings=ReviewSettings(**settings), tags_for=lambda _: set()
        )
        reviewer.review({"(shop)/cart.js": "f();\n"}, module_history=past, from_scratch=True)
        return re.findall(r"(?m)^> (\w+): [a-z]+ ", model.prompts[-1])

    return guided


def test_guides_that_apply_come_nearest_first_and_once(guided):
    assert guided() == ["Shop", "Scripts", "Root", "Everyone"]


def test_a_long_guide_loses_its_sections_on_setup_and_workflow():
    text = (
        "# How to contribute\nWelcome.\n## Setup\n"
        + "Install it.\n" * 200
        + "```sh\n# Style\n```\n"
        "### Windows\nUse WSL.\n### Code style\nNo tabs.\n## Money\nCount in cents.\n"
    )
    files = change_between({}, {"a.py": "x = 1\n"}).diff.files
    (guide,) = guides_for(files, TextTree({"CONTRIBUTING.md": text}), ReviewSettings())
    assert guide.text.split("\n")[1::2] == ["Welcome.", "No tabs.", "Count in cents."]


def test_guides_can_be_turned_off_or_ignored(guided):
    assert guided(ignore=["*.mdc", "(shop)/AGENTS.md"]) == ["Root", "Everyone"]
    assert guided(context={"guides": False}) == []


@pytest.mark.parametrize(
    ("setting", "for_agent", "scale"),
    [
        (None, False, "harm"),
        (None, True, "strict"),
        ("strict", False, "strict"),
        ("harm", True, "harm"),
    ],
)
def test_the_strict_scale_is_a_setting_and_the_default_for_agents(
    reviewer, model, setting, for_agent, scale
):
    reviewer.settings = {"severity_scale": setting}
    result = reviewer.review({"a.js": "f();\n"}, for_agent=for_agent)
    assert result.receipt.severity_scale == scale
    assert ("new behaviour with no test" in model.prompts[0]) == (scale == "strict")


LARGE = {
    "api/orders.js": f"import {{ price }} from '../lib/price';\n{steps('orders', 300, '')}",
    "docs/tour.js": steps("tour", 1500, ""),
    "lib/price.js": f"export function price(order, tax) {{\n{steps('price', 300)}}}\n",
    "test/price.test.js": steps("checks", 300, ""),
}


def test_a_large_change_is_reviewed_in_parts_that_belong_together(reviewer, model):
    reviewer.review(LARGE)
    parts = {tuple(re.findall(r"(\w+)_0\(", prompt)): prompt for prompt in model.prompts}
    assert set(parts) == {("orders", "price", "checks"), ("tour",)}
    assert "+export function price(order, tax) {" in parts["tour",]


@pytest.mark.parametrize("limit", [2, 3, 5, 8])
def test_one_parts_looking_never_takes_anothers_answer(reviewer, model, limit):
    model.react = lambda request: calling(list_files()) if may_call(request) else review()
    assert reviewer.review(LARGE, max_model_calls=limit).verdict == "pass"
    assert len(model.requests) <= limit


def test_looking_leaves_a_call_for_the_second_look(reviewer, model):
    blocker = review([remark("a.js", 1, "It leaks.")])
    model.react = lambda request: calling(list_files()) if may_call(request) else blocker
    result = reviewer.review({"a.js": "f();\n"}, max_model_calls=4)
    assert [each.verdict for each in result.receipt.second_opinions] == ["confirm"]
