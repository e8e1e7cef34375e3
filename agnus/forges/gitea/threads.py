"""Gitea names no threads. They are worked out from where each inline comment sits."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from agnus.forges import shapes
from agnus.forges.values import RemoteComment

_REPLY_TO = re.compile(r"<!-- in-reply-to:([0-9]{1,18}) -->\s*\Z")


class ReviewComment(shapes.Comment):
    pull_request_review_id: int
    path: str
    position: int  # line in the new file, or 0
    original_position: int  # line in the old file, or 0
    commit_id: str  # the commit that last changed the line
    resolver: shapes.User | None = None


def as_reply_to(first: str, body: str) -> str:
    """For a comment of ours that is sent in a review of its own, and belongs to that thread."""
    return f"{body}\n\n<!-- in-reply-to:{first} -->"


def threaded(comments: Iterable[ReviewComment], account: Callable[[], str]) -> list[RemoteComment]:
    """A direct reply joins the review of the comment that it answers, on the same line.

    One sent as part of the person's own review is only shown under ours, on the same line of the
    same code. That counts as a reply too, while a second comment of ours there starts a thread.
    """
    by_review: dict[object, int] = {}
    by_code: dict[object, ReviewComment] = {}
    threads: dict[int, int] = {}  # of each comment
    found = []
    for comment in sorted(comments, key=lambda each: each.id):
        line = (comment.path, comment.position, comment.original_position)
        in_review, on_code = (comment.pull_request_review_id, line), (comment.commit_id, line)
        if (named := _REPLY_TO.search(comment.body or "")) and comment.author == account():
            by_review[in_review] = int(named[1])
            by_code.setdefault(on_code, comment)
        elif in_review not in by_review:
            above = by_code.get(on_code)
            if above is None or not above.author == account() != comment.author:
                above = by_code[on_code] = comment
            by_review[in_review] = threads.get(above.id, above.id)
        thread = threads[comment.id] = by_review[in_review]
        found.append(replace(comment.value(thread_id=thread), line=comment.position))
    return found
