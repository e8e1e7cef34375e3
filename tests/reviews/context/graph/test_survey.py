from agnus.git.worktree import Worktree
from reviews.context.graph.graph import MAX_CALLER_SNIPPETS, local_graph
from reviews.context.graph.parser import MAX_CHARACTERS
from tests.support.repository import GitRepository, change_between

SHOP = {
    "money.py": "def price(a):\n    return a\n\ndef tax(a):\n    return a / 5\n",
    "cart.py": "from money import price\n\ndef total():\n" + "    pass\n" * 9 + "    price(1)\n",
    "page.py": "from cart import total\n\ndef show():\n    total()\n",
    "site.py": "from page import show\n\ndef serve():\n    show()\n",
}


def survey(edits, files=SHOP):
    after = {path: text for path, text in {**files, **edits}.items() if text is not None}
    change = change_between(files, after)
    return local_graph(change, None).survey(change.diff.files)


def money(old, new):
    return {"money.py": SHOP["money.py"].replace(old, new, 1)}


def test_blast_radius_counts_two_removes_and_a_body_edit_shows_no_callers():
    found = survey(money("return a", "return -a"))
    assert (found.symbols, found.blast_radius, found.snippets) == (("money.py:price",), 2, ())


def test_caller_is_shown_under_the_first_line_of_its_function():
    [caller] = survey(money("price(a)", "price(a, b)")).snippets
    assert caller.text == "    pass\n    pass\n    price(1)"
    assert caller.about == "calls price(), whose signature changed, in def total():"


def test_reformatted_signature_is_unchanged():
    assert not survey(money("price(a)", "price(\n    a,  # cents\n)")).snippets


def test_updated_caller_is_left_out():
    updated = {"cart.py": SHOP["cart.py"].replace("price(1)", "price(1, 2)")}
    assert not survey(money("price(a)", "price(a, b)") | updated).snippets


def test_renamed_function_and_deleted_file_bring_their_callers():
    for edits in (money("price", "cost"), {"money.py": None}):
        [caller] = survey(edits).snippets
        assert caller.source == "cart.py:13"
        assert "removed" in caller.about


def test_function_moved_behind_an_import_breaks_nobody():
    moved = {"money.py": "from new import price\n", "new.py": SHOP["money.py"]}
    assert not survey(moved).snippets


def test_file_that_outgrows_the_parser_has_not_lost_its_symbols():
    assert not survey({"money.py": SHOP["money.py"] + "#" * MAX_CHARACTERS}).symbols


def test_added_call_brings_its_callee_after_the_callers():
    found = survey(money("price(a):\n    return a", "price(a, b):\n    return tax(a)"))
    assert [each.kind for each in found.snippets] == ["caller", "callee"]
    assert found.snippets[1].text == "def tax(a):\n    return a / 5"


def test_callers_are_bounded():
    many = {f"use{n}.py": "from money import price\nprice(1)\n" for n in range(20)}
    assert len(survey(money("(a)", "(a, b)"), SHOP | many).snippets) == MAX_CALLER_SNIPPETS


def test_cycles_of_imports_and_superclasses_end():
    a = "from b import *\nclass A(B):\n    def f(self):\n        pass\n"
    files = {"a.py": a, "b.py": "from a import *\nclass B(A): pass\n"}
    assert survey({"a.py": a.replace("pass", "self.g(h())")}, files).symbols == ("a.py:A.f",)


def test_the_functions_of_a_file_are_given_by_their_lines():
    graph = local_graph(change_between({}, SHOP), None)
    assert graph.functions("money.py") == [range(1, 3), range(4, 6)]
    assert not graph.functions("absent.py")


def test_checkout_is_searched_with_its_untracked_files(tmp_path):
    repository = GitRepository(tmp_path)
    repository.git("config", "grep.lineNumber", "true")
    base = repository.commit(SHOP)
    repository.write({"new: é.py": "import money\nmoney.price(1)\n"})
    assert Worktree(tmp_path).grep(["price", "pri"], extensions=["py"]) == {
        "price": {"money.py", "cart.py", "new: é.py"}
    }
    repository.write(money("(a)", "(a, b)"))
    with Worktree(tmp_path).change(base) as change:
        found = local_graph(change, Worktree(tmp_path)).survey(change.diff.files)
    assert [each.source for each in found.snippets] == ["cart.py:13"]
