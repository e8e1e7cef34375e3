"""Pages that two curators, or two clicks, use at once."""

import pytest

from feedback.models import Proposal
from feedback.proposals.decisions import revise_proposal, try_in_shadow
from rules.editing import change_rule, create_rule
from rules.models import Rule
from tests.support.browser import sign_in
from tests.support.proposals import pending_proposal

# As the first click of two does, whose answer the browser then drops.
SEND = "form => fetch(location, {method: 'POST', body: new FormData(form)}).then(() => null)"


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()
    return page.inner_text("body")


@pytest.mark.slow
def test_a_rule_is_saved_once_and_edits_meet(page, live_server, admin_user, repository):
    sign_in(page, live_server.url)
    page.goto(f"{live_server.url}/admin/rules/rule/add/")
    page.fill("[name=statement]", "Log it")
    page.locator("#rule_form").evaluate(SEND)
    press(page, "Save and continue editing")
    rule = Rule.objects.get()

    owner = {"organisation": rule.organisation, "repository": repository, "overrides": rule}
    create_rule(rule.content, **owner, author="author", cause="")
    change_rule(rule, rule.content.changed(scope=["src/"]), author="author", cause="")
    page.select_option("[name=status]", "retired")
    text = press(page, "Save")
    assert "changed since you opened it (scope)" in text
    assert "In team/project, an override applies in its place" in text
    assert "Keep or retire?" in press(page, "Save")
    page.select_option("[name=fate_of_overrides]", "retire")
    press(page, "Save")
    rules = Rule.objects.values_list("status", "scope")
    assert list(rules) == [("retired", ["src/"]), ("retired", [])]


@pytest.mark.slow
def test_nobody_approves_or_undoes_an_edit_unseen(page, live_server, admin_user, repository):
    proposal = try_in_shadow(pending_proposal(repository), "author")
    sign_in(page, live_server.url)
    page.goto(f"{live_server.url}/admin/feedback/proposal/")
    revise_proposal(proposal, "author", proposal.content.changed(severity="critical"))
    page.check("[name=_selected_action]")
    page.select_option("[name=action]", "approve")
    text = press(page, "Run")
    assert ("A curator edited this" in text, "critical" in text) == (True, True)
    revise_proposal(proposal, "author", proposal.content.changed(severity="error"))
    assert "changed since you opened it" in press(page, "Approve: 1 proposal")

    page.goto(f"{live_server.url}/admin/feedback/proposal/{proposal.pk}/change/")
    revise_proposal(proposal, "author", proposal.content.changed(severity="info"))
    page.get_by_text("Edit…").click()
    page.fill("[name=scope]", "src/")
    assert "changed since you opened it (severity)" in press(page, "Edit and approve")
    press(page, "Edit and approve")
    assert Rule.objects.values_list("status", "severity", "scope").get() == (
        "active",
        "info",
        ["src/"],
    )
    assert Proposal.objects.get().status == "approved"
