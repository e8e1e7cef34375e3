from functools import partial

import pytest
from django.utils import timezone

from agnus.config import ReviewSettings
from agnus.diffs import TextTree
from agnus.git.worktree import Worktree
from reviews.context.history.snippets import RepositoryHistory
from reviews.context.history.stored_threads import threads_in_scope
from tests.support.repository import GitRepository, change_between

BASE = {
    "billing/cart.py": "total = 1\n",
    ".github/CODEOWNERS": "* @everyone\r\n/billing/ @payments\r\n/invoices/ @Payments # too\r\n",
    "docs/adr/0001.md": "# Money\n\nbilling/ counts in cents.\n\n# Logging\n\nUse JSON lines.\n",
}
CHANGED = change_between(BASE, BASE | {"billing/cart.py": "total = 1.5\n"}).diff.files


def snippets(settings=None, **sources):
    settings = ReviewSettings(**(settings or {}))
    history = RepositoryHistory(
        base=TextTree(BASE), settings=settings, tags_for=lambda paths: frozenset(), **sources
    )
    return history.snippets(CHANGED)


def test_only_the_section_of_a_design_doc_that_names_the_module_is_taken():
    assert [each.text for each in snippets()] == ["# Money\n\nbilling/ counts in cents."]


def test_a_source_can_be_turned_off():
    assert snippets({"context": {"sources": ["commit_messages"]}}) == []


@pytest.mark.parametrize(("ignore", "count"), [([], 1), (["private/"], 0)])
def test_commit_messages_that_bear_on_the_change_are_taken(tmp_path, ignore, count):
    git = GitRepository(tmp_path)
    git.commit(BASE | {"private/a": "a"}, "Keep totals as integers\n\nFloats lost cents.")
    git.commit({"billing/cart.py": "total = 3\n"}, "Move the folder up, as was agreed on Monday")
    git.commit({"other.py": "x = 1\n"}, "This message is about another file entirely")
    sha = git.commit({"billing/cart.py": "total = 2\n"}, "Fix typo")
    found = snippets({"ignore": ignore}, commits=partial(Worktree(tmp_path).commits, sha))
    messages = [each.text for each in found if each.kind == "commit_message"]
    assert messages == ["Keep totals as integers\n\nFloats lost cents."] * count


def test_threads_come_from_the_module_and_its_owners_with_their_outcome(repository):
    for number, path in enumerate(["invoices/pdf.py", "search/index.py", "billing/tax.py"]):
        facts = {"merged": True, "outdated": True, "created_at": timezone.now()}
        repository.threads.create(
            pr_number=number, comment_id=number, path=path, remark="Round the total.", **facts
        )
    found = snippets(threads=partial(threads_in_scope, repository))
    threads = [each for each in found if each.kind == "review_thread"]
    assert [each.path for each in threads] == ["billing/tax.py", "invoices/pdf.py"]
    assert "changed afterwards" in threads[0].about
