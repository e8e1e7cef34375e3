"""Whether a new finding rewords remarks that the team has already rejected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from reviews.core.likeness import in_latin_script, is_measured, overlap, stems, without_names

NEIGHBOURS = 50

# docs/change/figures.md has the errors of these bounds.
CLOSE = 0.4
CLOSE_IN_WORDS_ALONE = 0.6
ACCEPTED_MARGIN = 0.05  # an accepted comment protects a finding from a little further away

_COSINE_WEIGHT = 1 / 3
_NEARLY_ALL_WORDS = 0.7
_PHRASING = stems(
    """add also better class code consider ensure function good help lack make method missing
    need our please recommend suggest sure we you your"""
)


@dataclass(frozen=True, kw_only=True)
class Precedent:
    """An earlier judged comment of the same repository."""

    id: UUID
    text: str
    cosine: float  # to the new finding's description
    accepted: bool
    weight: float  # 1 for a vote or a fix, less for a comment ignored at merge


def rejections_like(
    text: str, precedents: Sequence[Precedent], *, limit: float = 2, model: str
) -> list[Precedent]:
    """The rejections that justify suppressing `text`, or none. `model` made the cosines."""
    trusts_cosine = is_measured(model) and in_latin_script(text)
    bound = CLOSE if trusts_cosine else CLOSE_IN_WORDS_ALONE
    rejections = []
    for precedent in precedents:
        score = _shared_gist(text, precedent.text)
        if trusts_cosine:
            score += _COSINE_WEIGHT * (precedent.cosine - score)
        if precedent.accepted and score >= bound - ACCEPTED_MARGIN:
            return []
        if not precedent.accepted and score >= bound:
            rejections.append(precedent)
    return rejections if sum(each.weight for each in rejections) >= limit else []


def _shared_gist(first: str, second: str) -> float:
    ours, theirs = _gist(first), _gist(second)
    shared = overlap(ours, theirs)
    # "Unused import" and "circular import" share half their words, and nothing that matters.
    by_chance = len(ours & theirs) == 1 and shared < _NEARLY_ALL_WORDS
    return shared / 2 if by_chance else shared


@lru_cache(maxsize=4096)
def _gist(text: str) -> frozenset[str]:
    """What a remark says, whichever code it names. A cosine mostly follows the names."""
    return stems(without_names(text)) - _PHRASING
