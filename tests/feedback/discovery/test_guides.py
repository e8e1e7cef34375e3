import pytest

from agnus.config import ReviewSettings
from agnus.diffs import TextTree
from feedback.discovery.guides import Guide, plain_bullets, read_guides


def guides(files):
    return read_guides(TextTree(files), ReviewSettings(), set())


def test_guides_are_known_by_name_in_any_letter_case():
    known = """CONTRIBUTING contributing.RST Agents.md CLAUDE.md STYLEGUIDE.md docs/style-guide.md
        .github/CONTRIBUTING.md .github/copilot-instructions.md .cursorrules .cursor/rules/a.mdc
        CODING_STANDARDS.md docs/coding-standards.md web/AGENTS.md""".split()  # noqa: SIM905
    others = ["README.md", "style.css", "CODE_OF_CONDUCT.md", "node_modules/a/AGENTS.md"]
    assert {each.path for each in guides(dict.fromkeys(known + others, "Text"))} == set(known)


def test_a_folders_guide_speaks_for_that_folder():
    root, nested = guides({"AGENTS.md": "Text", "web/app/AGENTS.md": "Text"})
    assert (root.scope, nested.scope) == ((), ("/web/app/",))


def test_crlf_changes_nothing():
    assert guides({"AGENTS.md": "# A\r\n- b\r\n"}) == guides({"AGENTS.md": "# A\n- b\n"})


@pytest.mark.parametrize("text", ["# Title\nSome words.\n" * 200, "x" * 3000])
def test_passages_are_short_and_lose_nothing(text):
    passages = [each.text for each in Guide(path="AGENTS.md", text=text).passages(500)]
    assert "".join(passages) == text
    assert max(map(len, passages)) <= 500


@pytest.mark.parametrize(
    ("bullet", "kept"),
    [
        ("Never use `print` in library code.", True),
        ("Public functions must have docstrings.", True),
        ("You must sign the CLA.", False),
        ("Always run `pytest` first.", False),
        ("Use `make test` to check your work.", False),
        ("The `core` module holds the models.", False),
        ("Always be kind.", False),
    ],
)
def test_only_commands_about_code_are_plain_bullets(bullet, kept):
    found = plain_bullets(Guide(path="AGENTS.md", text=f"- {bullet}\n"))
    assert [each.content.statement for each in found] == [bullet] * kept
