"""Remarks that reviewers keep making."""

import re
from collections.abc import Sequence

from agnus.gateway import Embedder, EmbeddingFailed
from feedback.discovery.passages import Passage, digest
from feedback.proposals.propose import Quote
from reviews.core.likeness import WORDS_ALONE, Likeness, is_measured, stems
from reviews.models import ReviewThread

MIN_PULLS = 3
ALIKE = 0.4
SHOWN_REMARKS = 8
MAX_REMARK = 400

_CODE_OR_CITATION = re.compile(r"```.*?(```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)


def thread_digest(thread: ReviewThread) -> str:
    return digest("thread", thread.comment_id)


def recurring_remarks(threads: Sequence[ReviewThread], embedder: Embedder) -> list[Passage]:
    """The most frequent first. Each is compared with a group's first, so that none can drift."""
    gists = {thread: gist for thread in threads if len(stems(gist := _gist(thread))) > 1}
    if len({thread.pr_number for thread in gists}) < MIN_PULLS:
        return []
    likeness = _likeness(list(gists.values()), embedder)
    groups: list[list[ReviewThread]] = []
    for thread, gist in gists.items():
        if home := next((g for g in groups if likeness(gist, gists[g[0]]) >= ALIKE), None):
            home.append(thread)
        else:
            groups.append([thread])
    recurring = [group for group in groups if _pulls(group) >= MIN_PULLS]
    return [_passage(group) for group in sorted(recurring, key=_pulls, reverse=True)]


def _pulls(group: Sequence[ReviewThread]) -> int:
    return len({thread.pr_number for thread in group})


def _gist(thread: ReviewThread) -> str:
    return " ".join(_CODE_OR_CITATION.sub("", thread.remark).split())[:MAX_REMARK]


def _likeness(texts: list[str], embedder: Embedder) -> Likeness:
    if not is_measured(embedder.name):  # its cosines would not count
        return WORDS_ALONE
    try:
        embedder.prepare()
        return Likeness(dict(zip(texts, embedder.embed(texts), strict=True)), embedder.name)
    except EmbeddingFailed:
        return WORDS_ALONE


def _passage(group: Sequence[ReviewThread]) -> Passage:
    one_a_pull = {thread.pr_number: thread for thread in group}.values()
    remarks = tuple(
        Quote(source=f"{each.author} on #{each.pr_number}, {each.path}", text=_gist(each))
        for each in one_a_pull
    )
    shown = list(one_a_pull)[:SHOWN_REMARKS]
    return Passage(
        source=f"reviewers' remarks on {len(remarks)} pull requests",
        text="\n".join(f"{each.path}: {_gist(each)}" for each in shown),
        digests=tuple(map(thread_digest, group)),
        threads=tuple(group),
        remarks=remarks,
    )
