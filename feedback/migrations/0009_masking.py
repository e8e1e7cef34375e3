"""Masks what earlier releases stored in clear. It can be stopped, and run again."""

from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from django.apps.registry import Apps
from django.db import migrations, transaction

from agnus.redaction.secrets import mask_message, mask_patch, mask_path, mask_secrets
from reviews.context.graph.outline import Outline, masked_outline
from reviews.remask import Json, RemaskedReview, remasked

Masks = dict[str, Callable[[Any], Any]]

BATCH = 200
LARGE_BATCH = 10  # of rows that hold whole diffs or prompts

FINDING = ("file", "related_file", "description", "suggestion", "replacement", "evidence", "code")
IDENTITY = ("line", "code", "surroundings", "occurrence", "twins")
COLUMNS: dict[str, Masks] = {
    "agnus.Job": {"outcome": mask_message, "last_error": mask_message},
    "agnus.ModelCall": {"prompt": mask_secrets, "completion": mask_secrets},
    "reviews.PullRequest": {"title": mask_secrets},
    "reviews.Loop": {"stored_state": remasked, "stored_state_before": remasked},
    "reviews.ReviewThread": {"path": mask_path, "remark": mask_secrets, "replies": remasked},
    "feedback.Signal": {"reason": lambda text: mask_message(text)[:500]},
    "feedback.Judgement": {"reason": mask_message},
    "feedback.Suppression": {"remark": mask_secrets, "scope": mask_path},
    "feedback.Proposal": {
        "explanation": mask_secrets,
        "quotes": remasked,
        "stored_backtest": remasked,
        "reason": mask_message,
    },
}


def rewrite(
    model: Any, columns: Iterable[str], changes_to: Callable[[Json], Json], batch: int = BATCH
) -> None:
    """Each batch is locked and committed by itself, as the previous release still serves."""
    rows = model.objects.order_by("pk").select_for_update(no_key=True).values("pk", *columns)
    last = None
    while True:
        with transaction.atomic():
            some = list((rows if last is None else rows.filter(pk__gt=last))[:batch])
            for row in some:
                if changes := differing(changes_to(row), row):
                    model.objects.filter(pk=row["pk"]).update(**changes)
        if len(some) < batch:
            return
        last = some[-1]["pk"]


def differing(new: Json, old: Json) -> Json:
    return {name: value for name, value in new.items() if value != old.get(name)}


def findings_in(result: Json) -> list[Json]:
    suppressed = (each["finding"] for each in result.get("suppressed", ()))
    return [*result.get("findings", ()), *result.get("resolved", ()), *suppressed]


def forget_vectors(apps: Apps, finding_id: UUID) -> None:
    """The schedule embeds the masked text anew."""
    apps.get_model("feedback.Embedding").objects.filter(judgement=finding_id).delete()
    apps.get_model("feedback.Judgement").objects.filter(pk=finding_id).update(embedded_with="")


def mask_reviews(apps: Apps, schema_editor: object) -> None:
    findings = apps.get_model("reviews.StoredFinding")

    def of_review(row: Json) -> Json:
        review, stored = RemaskedReview(row["diff"]), row["stored_result"]
        result = stored and review.result(stored)
        for old, new in zip(findings_in(stored or {}), findings_in(result or {}), strict=True):
            # A row follows the review that last placed it.
            same = {name: old[name] for name in IDENTITY if name in old}
            changes = differing(new, old)
            if changes and findings.objects.filter(pk=old["id"], **same).update(**changes):
                forget_vectors(apps, old["id"])
        return {
            "diff": review.diff,
            "stored_result": result,
            "summary": review.prose(row["summary"]),
            "base_ref": mask_path(row["base_ref"]),
        }

    def of_finding(row: Json) -> Json:
        if changes := differing(remasked(row), row):
            forget_vectors(apps, row["pk"])
        return changes

    columns = ("diff", "stored_result", "summary", "base_ref")
    rewrite(apps.get_model("reviews.Review"), columns, of_review, LARGE_BATCH)
    rewrite(findings, (*FINDING, "source", "detail"), of_finding)


def mask_corrections(apps: Apps, schema_editor: object) -> None:
    sides, prose = ("original_diff", "corrected_diff"), ("context", "note", "candidate_statement")

    def of_correction(row: Json) -> Json:
        return {
            "file_paths": list(map(mask_path, row["file_paths"])),
            **{name: mask_patch(row[name], row["file_paths"]) for name in sides},
            **{name: mask_secrets(row[name]) for name in prose},
        }

    columns = ("file_paths", *sides, *prose)
    rewrite(apps.get_model("feedback.Correction"), columns, of_correction, LARGE_BATCH)


def mask_graph(apps: Apps, schema_editor: object) -> None:
    def of_file(row: Json) -> Json:
        outline = Outline.from_json(row["outline"])
        masked = masked_outline(outline)
        # Nothing tells which functions held a secret, so the next index replaces all vectors.
        return {"embedded_with": "", **({} if masked == outline else {"outline": masked.as_json()})}

    rewrite(apps.get_model("reviews.ParsedFile"), ("outline", "embedded_with"), of_file)


def mask_the_rest(apps: Apps, schema_editor: object) -> None:
    for label, masks in COLUMNS.items():

        def of_row(row: Json, masks: Masks = masks) -> Json:
            return {name: row[name] and mask(row[name]) for name, mask in masks.items()}

        batch = LARGE_BATCH if "prompt" in masks else BATCH
        rewrite(apps.get_model(label), masks, of_row, batch)


class Migration(migrations.Migration):
    atomic = False

    dependencies = [
        ("agnus", "0008_investigations"),
        ("feedback", "0008_listing"),
        ("reviews", "0015_investigations"),
    ]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (mask_reviews, mask_corrections, mask_graph, mask_the_rest)
    ]
