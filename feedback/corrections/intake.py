"""Storing a correction."""

import hashlib
import json
from collections.abc import Sequence
from uuid import UUID

from agnus.diffs.text import storable
from agnus.errors import BadInput, TooLarge
from agnus.models import Repository
from feedback.corrections.edits import Edit, diff_paths
from feedback.models import Correction
from reviews.analysers.secrets import mask_patch, mask_path, mask_secrets

MAX_CODE_CHARACTERS = 200_000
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
