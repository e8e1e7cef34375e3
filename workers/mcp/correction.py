"""Sending a correction that an agent gives as text. No file's content is read for it."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from pydantic import BaseModel, Field

from agnus.config import load_operator_config, repository_settings
from agnus.environment import setting
from agnus.errors import BadInput
from agnus.git.worktree import Worktree
from workers.client.corrections import LocalCorrection, send_correction
from workers.client.service import Client
from workers.mcp.checkout import Checkout, file_paths


class SentCorrection(BaseModel):
    id: str = Field(description="The same correction sent again has the same id.")
    paths: list[str]
    note: str = "Stored for the next analysis. No rule changes until a curator approves."


def correct(
    checkout: Checkout,
    correction: LocalCorrection,
    why: str,
    pr_number: int | None,
    findings: Sequence[UUID],
) -> SentCorrection:
    if not setting("AGNUS_URL"):
        raise BadInput(
            "Corrections are kept by an Agnus service, and this server has none. The user can set "
            "AGNUS_URL and AGNUS_API_KEY in its environment."
        )
    client, worktree = Client(), checkout.open()
    sides = correction.original.strip(), correction.corrected.strip()
    if not all(sides):
        raise BadInput("`original` and `corrected` both need code. Include the lines around it.")
    if sides[0] == sides[1]:
        raise BadInput("`original` and `corrected` are the same, so nothing was corrected.")
    paths = file_paths(worktree, correction.paths)
    _refuse_ignored(worktree, checkout.base, paths)
    sent = send_correction(
        client,
        replace(correction, paths=paths),
        repository=checkout.repository or worktree.served_name,
        pr_number=pr_number,
        context=why,
        findings=findings,
    )
    return SentCorrection(id=sent, paths=paths)


def _refuse_ignored(worktree: Worktree, base: str | None, paths: Sequence[str]) -> None:
    """The settings on disk count, as for `agnus correct`. So do the base's, which no edit lifts."""
    defaults = load_operator_config().defaults
    with worktree.tree(worktree.base(base)) as tree:
        both = [repository_settings(defaults, read) for read in (tree.read, worktree.read)]
    for path in paths:
        if any(settings.ignores(path) for settings in both):
            raise BadInput(f"Nothing was sent: {path!r} is ignored by settings.")
        if worktree.ignores(path):
            raise BadInput(f"Nothing was sent: {path!r} is ignored by git.")
