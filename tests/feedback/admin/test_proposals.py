import pytest
from django.contrib.auth.models import Group, Permission

from feedback.models import Correction, Proposal
from feedback.proposals.decisions import dismiss_proposal, revise_proposal
from feedback.proposals.propose import Evidence, Quote, add_evidence
from rules.editing import change_rule, retire_rule
from rules.models import Rule, VaultFile
from rules.vault.writer import rule_file
from tests.support.proposals import pending_proposal, stored_rule
from tests.support.repository import diff_between
from tests.support.submissions import run_jobs, submit

QUEUE = "/admin/feedback/proposal/"
EDITS = {"statement": "Log, always.", "category": "style", "severity": "error", "scope": "*.py"}
PRINTS = {"language": "python", "pattern": "print($A)"}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def curator(client, django_user_model):
    user = django_user_model.objects.create_user("maintainer", is_staff=True)
    user.groups.add(Group.objects.get(name="Curators"))
    client.force_login(user)
    return client


def page_of(proposal):
    return f"{QUEUE}{proposal.pk}/change/"


def decide(client, proposal, action, **fields):
    form = {"action": action, f"seen-{proposal.pk}": proposal.revision, **fields}
    return client.post(page_of(proposal), form, follow=True)


def test_curators_reach_their_pages_and_no_others(curator):
    theirs = ["feedback/proposal", "feedback/correction", "feedback/suppression", "rules/rule"]
    theirs += ["feedback/signal", "reviews/review", "reviews/storedfinding"]
    others = ["agnus/apikey", "agnus/connection", "auth/user", "auth/group"]
    assert {curator.get(f"/admin/{each}/").status_code for each in theirs} == {200}
    assert {curator.get(f"/admin/{each}/").status_code for each in others} == {403}


def test_a_reader_can_look_but_not_decide(client, django_user_model, repository):
    user = django_user_model.objects.create_user("stranger", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="view_proposal"))
    client.force_login(user)
    proposal = pending_proposal(repository)
    assert '<button class="agnus' not in client.get(page_of(proposal)).text
    assert decide(client, proposal, "approve").status_code == 403
    client.post(QUEUE, {"action": "approve", "_selected_action": [proposal.pk]})
    assert not Rule.objects.exists()


def test_the_queue_puts_the_undecided_first_by_evidence(curator, repository):
    much = pending_proposal(repository, "Much.", evidence=2)
    gone = dismiss_proposal(pending_proposal(repository, "Gone.", evidence=3), "author")
    little = pending_proposal(repository, "Little.")
    assert list(curator.get(QUEUE).context["cl"].result_list) == [much, little, gone]
    assert "2 proposals are waiting" in curator.get("/admin/").text


@pytest.mark.parametrize(
    ("action", "status"), [("approve", "approved"), ("shadow", "shadow"), ("dismiss", "dismissed")]
)
def test_a_bulk_action_goes_on_past_one_that_is_refused(curator, repository, action, status):
    gone = dismiss_proposal(pending_proposal(repository, "Gone.", evidence=2), "author")
    chosen = [gone.pk, pending_proposal(repository).pk]
    form = {"action": action, "_selected_action": chosen, f"seen-{chosen[1]}": 1, "reason": "No."}
    answer = curator.post(QUEUE, form | {"confirmed": "yes"}, follow=True)
    assert "already dismissed by author" in answer.text
    assert Proposal.objects.get(pk=chosen[1]).status == status


def test_the_page_marks_what_changes(curator, repository):
    proposal = pending_proposal(repository, "Never shout.", rule=stored_rule(repository))
    text = curator.get(page_of(proposal)).text
    assert "Never<del> print.</del>" in text
    assert "Never<ins> shout.</ins>" in text
    assert '<span class="removed">-print(0)' in text
    assert '<span class="added">+log.info(0)' in text


def test_all_text_stays_text(curator, repository):
    rule = stored_rule(repository, f"Not {MARKUP}")
    proposal = pending_proposal(repository, MARKUP, rule=rule, rationale=MARKUP)
    add_evidence(proposal, Evidence(quotes=[Quote(source=MARKUP, text=MARKUP)]))
    Correction.objects.update(context=MARKUP, file_paths=[MARKUP])
    dismiss_proposal(proposal, "author", MARKUP)
    corrections = "/admin/feedback/correction/"
    one = f"{corrections}{Correction.objects.get().pk}/change/"
    pages = [curator.get(url) for url in (QUEUE, page_of(proposal), corrections, one)]
    for answer in [*pages, decide(curator, proposal, "approve")]:
        assert "&lt;img" in answer.text
        assert "<img src=x" not in answer.text


def test_edit_and_approve_stores_the_edited_rule(curator, repository):
    decide(curator, pending_proposal(repository), "edit", **EDITS)
    rule = Rule.objects.get()
    assert (rule.statement, rule.severity, rule.scope) == ("Log, always.", "error", ["*.py"])
    assert rule.versions.get().author == "maintainer"


def test_a_bad_edit_is_explained_and_kept(curator, repository):
    text = decide(curator, pending_proposal(repository), "edit", **EDITS, pattern="f($A)").text
    assert "A pattern needs a language" in text
    assert "Log, always." in text
    assert not Rule.objects.exists()


def test_edits_being_backtested_cannot_be_approved_yet(curator, repository):
    proposal = pending_proposal(repository)
    assert 'value="approve">' in curator.get(page_of(proposal)).text
    assert 'value="approve">' not in decide(curator, proposal, "revise", **EDITS).text
    proposal.refresh_from_db()
    assert "still being backtested" in decide(curator, proposal, "approve").text
    assert (proposal.content.statement, Rule.objects.count()) == ("Log, always.", 0)


def test_nobody_approves_what_another_has_edited_since(curator, repository):
    seen = pending_proposal(repository)
    revise_proposal(seen, "author", seen.content.changed(severity="critical"))
    Proposal.objects.update(status="pending")
    assert "changed since you opened it" in decide(curator, seen, "approve").text
    assert not Rule.objects.exists()


def test_a_dismissal_needs_a_reason_which_returns_with_new_evidence(curator, repository):
    proposal = pending_proposal(repository)
    assert "This field is required" in decide(curator, proposal, "dismiss").text
    decide(curator, proposal, "dismiss", reason="We like print.")
    add_evidence(proposal, Evidence(quotes=[Quote(source="AGENTS.md", text="Always log.")]))
    text = curator.get(page_of(proposal)).text
    assert "The reason was: We like print." in text
    assert "Always log." in text


def test_a_stale_proposal_says_so_and_offers_no_approval(curator, repository):
    rule = stored_rule(repository)
    proposal = pending_proposal(repository, rule=rule)
    change_rule(rule, rule.content.changed(severity="info"), author="author", cause="Milder")
    text = curator.get(page_of(proposal)).text
    assert "This proposal is stale" in text
    assert 'value="approve">' not in text


def test_one_correction_is_dismissed_from_the_page(curator, repository):
    proposal = pending_proposal(repository, evidence=2)
    url = f"/admin/feedback/correction/{proposal.corrections.first().pk}/change/"
    assert "1 piece of evidence" in curator.post(url, follow=True).text


def test_much_evidence_is_cut_short_with_a_link_to_the_rest(curator, repository):
    proposal = pending_proposal(repository, evidence=21)
    pending_proposal(repository, "Another.")
    rest = f"/admin/feedback/correction/?proposal__id__exact={proposal.pk}"
    assert rest in curator.get(page_of(proposal)).text
    assert curator.get(rest).context["cl"].result_count == 21


def test_a_rule_in_a_file_gives_a_patch_to_download(curator, repository):
    rule, path = stored_rule(repository), ".agnus/rules/print.md"
    VaultFile.objects.create(
        repository=repository, path=path, text=rule_file(rule.key, rule.content)
    )
    Rule.objects.update(source_path=path)
    proposal = pending_proposal(repository, rule=rule)
    assert "Download the patch" in decide(curator, proposal, "approve").text
    patch = curator.get(f"{QUEUE}{proposal.pk}/patch/").text
    assert patch == Proposal.objects.get().patch
    assert "Log instead." in patch


def test_backtest_and_trial_link_to_their_reviews(transactional_db, curator, api, repository):
    past = submit(api(), repository, diff_between({}, {"old.py": "print('then')\n"}))
    run_jobs()
    proposal = pending_proposal(repository, **PRINTS)
    decide(curator, proposal, "shadow")
    later = submit(api(), repository, diff_between({}, {"new.py": "print('now')\n"}))
    run_jobs()
    text = curator.get(page_of(proposal)).text
    assert proposal.backtest.summary in text
    assert f'{past}/">old.py:1</a>' in text
    assert f'{later}/">new.py:1</a>' in text


def test_dismissing_in_bulk_asks_for_a_reason(curator, repository):
    proposal = pending_proposal(repository)
    form = {"action": "dismiss", "_selected_action": [proposal.pk], f"seen-{proposal.pk}": 1}
    assert "This field is required" in curator.post(QUEUE, form | {"confirmed": "yes"}).text
    curator.post(QUEUE, form | {"confirmed": "yes", "reason": "We like print."})
    assert Proposal.objects.get().reason == "We like print."


def test_a_page_from_before_a_trial_ended_does_not_start_it_again(curator, repository):
    seen = pending_proposal(repository)
    decide(curator, seen, "shadow")
    retire_rule(Rule.objects.get(), author="author", cause="Noisy")
    assert "changed since you opened it" in decide(curator, seen, "shadow").text
    assert Rule.objects.get().status == "retired"


def test_new_wording_for_an_unchanged_pattern_is_pointed_out(curator, repository):
    proposal = pending_proposal(repository, rule=stored_rule(repository, **PRINTS))
    assert "the pattern does not change" in curator.get(page_of(proposal)).text
    assert "no effect on what is flagged" in proposal.backtest.caveat


def test_any_rule_in_shadow_shows_its_findings(transactional_db, curator, api, repository):
    rule = stored_rule(repository, status="shadow", **PRINTS)
    submit(api(), repository, diff_between({}, {"new.py": "print('now')\n"}))
    run_jobs()
    assert "1 finding recorded" in curator.get(f"/admin/rules/rule/{rule.pk}/change/").text
