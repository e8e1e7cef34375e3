"""Reunites what had drifted apart. No rule's content or status changes."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations

UNDECIDED = ("backtesting", "pending", "shadow")


def follow_trials(apps: Apps, schema_editor: object) -> None:
    proposals = apps.get_model("feedback.Proposal").objects
    for proposal in proposals.filter(status="shadow").select_related("outcome_rule"):
        trial, proposal.outcome_rule = proposal.outcome_rule, None
        if trial:
            _follow(proposal, trial, trial.versions.get(number=trial.version))
        if not trial or (proposal.status == "shadow" and trial.status != "shadow"):
            proposal.status = "pending" if proposal.stored_backtest else "backtesting"
        proposal.save()


def _follow(proposal: Any, trial: Any, latest: Any) -> None:
    content = latest.stored_content | {"status": "active"}
    if content != proposal.stored_content | {"status": "active"}:
        proposal.stored_content, proposal.stored_backtest = content, None
        proposal.edited_at = latest.created_at
    if trial.status != "active":
        proposal.trial_rule = trial
    elif not proposal.rule_id:  # beside the rule that it was to change, it is a rule of its own
        proposal.status, proposal.outcome_rule = "approved", trial
        proposal.decided_by, proposal.decided_at = latest.author, latest.created_at


def give_back_rules(apps: Apps, schema_editor: object) -> None:
    """Those that a file took over. The file gets a copy of its own at the next review."""
    first = apps.get_model("rules.RuleVersion").objects.filter(number=1)
    by_curators = first.exclude(cause="Added to the repository's files").values("rule")
    patched = apps.get_model("feedback.Proposal").objects.filter(status="awaiting_merge")
    taken = apps.get_model("rules.Rule").objects.filter(pk__in=by_curators).exclude(source_path="")
    taken.exclude(proposals__in=patched).update(source_path="")


def settle_corrections(apps: Apps, schema_editor: object) -> None:
    corrections = apps.get_model("feedback.Correction").objects
    alone = corrections.filter(proposal=None)
    alone.filter(status="dismissed", analysed=False).update(note="Dismissed by a curator.")
    alone.filter(status="pending", analysed=True).update(status="dismissed")
    corrections.filter(proposal__status__in=UNDECIDED).update(status="pending")
    corrections.filter(proposal__status__in=["approved", "awaiting_merge"]).update(
        status="approved"
    )
    for proposal in apps.get_model("feedback.Proposal").objects.exclude(reason="").iterator():
        others = proposal.rejections.count() + len(proposal.quotes)
        proposal.evidence_count = proposal.corrections.count() + others
        proposal.save(update_fields=["evidence_count"])


class Migration(migrations.Migration):
    dependencies = [("feedback", "0011_trials")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (follow_trials, give_back_rules, settle_corrections)
    ]
