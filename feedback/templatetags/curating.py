"""Template tags for the curators' pages."""

from collections.abc import Sequence

from django import template

from agnus.access.sight import sight_of
from agnus.diffs import split_lines
from feedback.corrections.edits import Edit
from feedback.models import Correction, Proposal

MAX_LINE = 1000

register = template.Library()
_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


@register.simple_tag
def waiting_proposals(user: object) -> int:
    waiting = [Proposal.Status.PENDING, Proposal.Status.SHADOW]
    return sight_of(user).curates.narrow(Proposal.objects.filter(status__in=waiting)).count()


@register.inclusion_tag("feedback/diff.html")
def correction_diff(correction: Correction, limit: int) -> dict[str, object]:
    diff = Edit.between(correction.original_diff, correction.corrected_diff).diff
    return _coloured(diff[1:], limit)  # the first hunk's header says nothing


@register.inclusion_tag("feedback/diff.html")
def patch_diff(patch: str, limit: int) -> dict[str, object]:
    return _coloured(split_lines(patch), limit)


def _coloured(lines: Sequence[str], limit: int) -> dict[str, object]:
    shown = [(_KINDS.get(line[:1], "same"), line[:MAX_LINE]) for line in lines[:limit]]
    return {"lines": shown, "left_out": len(lines) - len(shown)}
