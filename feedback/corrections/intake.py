"""Storing a correction: one that was sent, or a fix that differs from what Agnus suggested."""

import hashlib
import json
from collections.abc import Sequence
from uuid import UUID

from agnus.diffs import parse_diff
from agnus.diffs.text import storable
from agnus.errors import BadInput, TooLarge
from agnus.jobs import Lease
from agnus.models import Repository
from agnus.redaction.secrets import mask_patch, mask_path, mask_secrets
from feedback.corrections.edits import Edit, diff_paths
from feedback.corrections.other_fixes import MAX_CODE_CHARACTERS, other_fixes
from feedback.models import Correction
from reviews.core.listing import normalised
from reviews.models import Loop, StoredFinding

MAX_CONTEXT_CHARACTERS = 10_000
MAX_PATHS = 200
MAX_FINDINGS = 200


def submit_correction(
    *,
    original_diff: str,
    corrected_diff: str,
    sent_by: str,
    repository: Repository | None = None,
    file_paths: Sequence[str] = (),
    pr_number: int | None = None,
    context: str = "",
    evaluation_ids: Sequence[UUID] = (),
) -> Correction:
    """The same correction sent again gives the one that is stored."""
    if max(len(original_diff), len(corrected_diff)) > MAX_CODE_CHARACTERS:
        raise TooLarge(f"Each side of a correction has at most {MAX_CODE_CHARACTERS:,} characters.")
    sides = [_plain(original_diff), _plain(corrected_diff)]
    if sides[0].strip() == sides[1].strip():
        raise BadInput("original_diff and corrected_diff are the same, so nothing was corrected.")
    named = file_paths or diff_paths(sides[1]) or diff_paths(sides[0])
    paths = sorted({mask_path(_plain(path).replace("\\", "/")) for path in named})
    original, corrected = (mask_patch(side, paths) for side in sides)
    edit = Edit.between(original, corrected)
    identity = [repository and repository.pk, pr_number, paths, edit.original, edit.corrected]
    correction, _ = Correction.objects.get_or_create(
        digest=hashlib.sha256(json.dumps(identity).encode()).hexdigest(),
        defaults={
            "repository": repository,
            "original_diff": original,
            "corrected_diff": corrected,
            "file_paths": paths[:MAX_PATHS],
            "pr_number": pr_number,
            "context": mask_secrets(_plain(context)),
            "evaluation_ids": [str(each) for each in evaluation_ids],
            "sent_by": sent_by,
        },
    )
    return correction


def _plain(text: str) -> str:
    return storable(text).removeprefix("\ufeff").replace("\r\n", "\n")


def note_other_fix(row: StoredFinding, merged: str, *, sent_by: str, number: int | None) -> None:
    """`merged` is the code that took the place of the flagged lines."""
    suggested = row.replacement
    if not suggested or normalised(suggested) in normalised(merged):
        return
    if max(len(suggested), len(merged)) > MAX_CODE_CHARACTERS:
        return  # a rewrite of that size is no correction of one comment
    submit_correction(
        original_diff=suggested,
        corrected_diff=merged,
        sent_by=sent_by,
        repository=row.repository,
        file_paths=[row.file],
        pr_number=number,
        context=f"The review suggested the original code, to fix this: {row.description}",
        evaluation_ids=[row.pk],
    )


def note_agent_fixes(lease: Lease, review_id: str) -> str:
    """`review_id` is a round of the loop. No signal is recorded: an agent's fix is no vote."""
    if not (loop := Loop.objects.filter(rounds__review=UUID(review_id)).first()):
        return "The loop is gone."
    reviews = [each.review for each in loop.rounds.select_related("review")]
    fixes = other_fixes(
        [(result, parse_diff(each.diff)) for each in reviews if (result := each.result)]
    )
    for fix in fixes:
        submit_correction(
            original_diff=fix.suggested,
            corrected_diff=fix.written,
            sent_by=loop.pull.author if loop.pull else "coding agent",
            repository=loop.repository,
            file_paths=[fix.finding.file],
            pr_number=loop.pull.number if loop.pull else None,
            context=fix.context,
            evaluation_ids=[fix.finding.id],
        )
    return f"Fixes that differ from the suggestion: {len(fixes)}."
