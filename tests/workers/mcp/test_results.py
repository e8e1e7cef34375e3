import subprocess
import sys
from uuid import uuid4

import pytest

from agnus.errors import BadInput
from reviews.core.report import ReviewReport
from tests.support.repository import GitRepository
from workers.mcp.checkout import Checkout
from workers.mcp.review import for_agent
from workers.mcp.room import MAIN_CHARACTERS
from workers.mcp.rules import rules_for


def checkout_at(folder):
    return Checkout(folder=folder, base=None, repository=None)


def test_a_review_that_the_service_could_not_make_is_incomplete():
    report = ReviewReport(id=uuid4(), status="failed", summary="No disk.", created_at=0)
    review = for_agent(report, "main", stored=True)
    assert (review.verdict, review.summary) == ("incomplete", "failed: No disk.")


def test_blocking_rules_get_room_first_and_what_is_missing_is_said(tmp_path):
    files = {f".agnus/rules/{n}.md": f"- Rule {n}: {'be kind, ' * 200}" for n in range(30)}
    files[".agnus/rules/z.md"] = "---\nstatement: Check access.\nseverity: error\n---\n"
    files[".agnus/rules/broken.md"] = "---\nstatement: Rest.\nseverity: dire\n---\n"
    GitRepository(tmp_path).commit(files)
    found = rules_for(checkout_at(tmp_path), ["a.txt"], None)
    assert found.rules[0].statement == "Check access."
    assert len(found.model_dump_json()) < MAIN_CHARACTERS + 1000
    assert found.notes[0].startswith(f"{31 - len(found.rules)} rules found no room")
    assert "broken.md" in found.notes[1]


def test_a_repository_may_be_made_while_the_server_runs(tmp_path):
    checkout = checkout_at(tmp_path)
    with pytest.raises(BadInput, match="--folder"):
        rules_for(checkout, ["a.py"], None)
    GitRepository(tmp_path)
    assert rules_for(checkout, ["a.py"], None).rules


def test_other_commands_do_not_import_the_sdk():
    check = "import sys, workers.cli, workers.client.review; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
