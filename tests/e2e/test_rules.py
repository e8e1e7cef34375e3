"""Each kind of proposal: from a correction, through a curator's browser, to the next review."""

import secrets

import httpx2
import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher

from tests.support.browser import sign_in
from tests.support.model import review
from tests.support.pull import finding
from tests.support.repository import diff_between
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("installation")

PRINTS = {"language": "python", "pattern": "print($A)"}


class Team:
    """A repository of its own in the shared installation, with a curator at a browser."""

    def __init__(self, installation, client, page):
        self.run_job, self.model = installation.run_job, installation.model
        self.client, self.page = client, page
        self.name = f"team/{secrets.token_hex(4)}"
        client.post("/repositories", json={"name": self.name}).raise_for_status()

    def post(self, path, **body):
        answer = self.client.post(path, json={"repository": self.name, **body})
        return answer.raise_for_status().json()

    def get(self, path):
        return self.client.get(path, params={"repository": self.name}).raise_for_status().json()

    def cited(self, files):
        """The file and rule of each finding in a review of these new files."""
        url = f"/reviews/{self.post('/reviews', diff=diff_between({}, files))['id']}"
        wait_until(lambda: self.get(url)["status"] == "done", "the review")
        return sorted((each["file"], each["rule_id"]) for each in self.get(url)["findings"])

    def correct(self, original, corrected, draft):
        """Posts a correction, and runs the analysis, for which the model has this draft."""
        reviewer = self.model.respond or (lambda _: review())
        self.model.respond = lambda text: draft if "## Corrections" in text else reviewer(text)
        self.post("/feedback/corrections", original_diff=original, corrected_diff=corrected)
        self.run_job("analyse-corrections")

    def approve(self):
        """Returns what the proposal's page said beforehand."""
        self.page.reload()
        self.page.get_by_role("link", name="Open the queue").click()
        self.page.locator("#result_list").get_by_role("link", name=self.name).click()
        approve = self.page.get_by_role("button", name="Approve", exact=True)
        approve.wait_for()
        shown = self.page.inner_text("#content")
        approve.click()
        self.page.get_by_text("Approved by maintainer").wait_for()
        return shown

    def assert_stats(self, kind, *, created=0, improved=0, violated=()):
        stats = self.get("/feedback/stats")
        assert stats["total_corrections"] == stats["by_type"][kind] == 1
        assert stats["by_status"] == {"pending": 0, "approved": 1, "dismissed": 0}
        assert (stats["rules_created"], stats["rules_improved"]) == (created, improved)
        assert [each["rule_id"] for each in stats["top_violated_rules"]] == list(violated)


@pytest.fixture(scope="module")
def curator_password(shared_installation):
    password = secrets.token_hex(8)
    shared_installation.stack.sql(
        """WITH made AS (
            INSERT INTO auth_user (username, password, is_staff, is_active, is_superuser,
                first_name, last_name, email, date_joined)
            VALUES ('maintainer', %s, true, true, false, '', '', '', now()) RETURNING id)
        INSERT INTO auth_user_groups (user_id, group_id)
        SELECT made.id, auth_group.id FROM made, auth_group WHERE name = 'Curators'""",
        [PBKDF2PasswordHasher().encode(password, secrets.token_hex(16))],
    )
    return password


@pytest.fixture(scope="module")
def api_client(shared_installation):
    stack = shared_installation.stack
    key = stack.run("key", "create", "rules", "--role", "admin").stdout.strip()
    headers = {"Authorization": f"Bearer {key}"}
    with httpx2.Client(base_url=f"{stack.url}/api/v1", headers=headers, timeout=60) as client:
        yield client


@pytest.fixture
def team(page, installation, api_client, curator_password):
    sign_in(page, installation.stack.url, "maintainer", curator_password)
    return Team(installation, api_client, page)


def test_a_correction_becomes_a_new_rule(team):
    files = {"app.py": "print('started')\n"}
    assert team.cited(files) == []
    draft = {"analysis_type": "new_rule", "statement": "Log instead of printing.", **PRINTS}
    team.correct("print(total)", "log.info(total)", draft)
    assert team.cited({"other.py": "print('not yet')\n"}) == []

    assert "Would have fired on the last pull request" in team.approve()
    (proposal,) = team.get("/feedback/proposals")["items"]
    assert team.cited(files) == [("app.py", proposal["outcome_rule_id"])]
    team.assert_stats("new_rule", created=1)


def test_a_correction_improves_a_rule(team):
    rule = team.post("/rules", statement="Keep prices in cents.")["id"]
    better, files = "Keep prices and taxes in cents.", {"app.py": "rate = 1\ntax = 0.19\n"}
    team.model.respond = lambda text: review([finding(rule_id=rule)] if better in text else [])
    assert team.cited(files) == []
    draft = {"analysis_type": "improve_existing", "matched_rule_ids": [rule], "statement": better}
    team.correct("fee_tax = 0.07", "fee_tax_cents = 7", draft)

    assert "added 1 and lost 0 accepted" in team.approve()
    assert team.cited(files) == [("app.py", rule)]
    team.assert_stats("improve_existing", improved=1, violated=[rule])


def test_a_correction_narrows_a_scope(team):
    rule = team.post("/rules", statement="Do not print.", **PRINTS)["id"]
    files = {"app.py": "print('started')\n", "scripts/report.py": "print('done')\n"}
    assert team.cited(files) == [("app.py", rule), ("scripts/report.py", rule)]
    draft = {"analysis_type": "adjust_scope", "matched_rule_ids": [rule], "scope": ["!scripts/"]}
    team.correct("log.info(report)", "print(report)", draft)

    assert "scripts/report.py:1" in team.approve()
    assert team.cited(files) == [("app.py", rule)]
    team.assert_stats("adjust_scope", improved=1, violated=[rule])
