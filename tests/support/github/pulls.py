"""A pull request, and the rules that GitHub holds its reviews to."""

import re
import time
from dataclasses import dataclass, field

from tests.support.github import documents
from tests.support.github.accounts import Account, ids
from tests.support.github.exchange import Refusal

BODY_CAP = 65_536
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(kw_only=True)
class Pull:
    repository: object
    source: object  # the repository that holds the head branch
    number: int
    author: Account
    title: str
    body: str
    head: str
    base: str
    draft: bool
    head_sha: str = ""
    base_sha: str = ""
    state: str = "open"
    merged: bool = False
    merge_commit: str | None = None
    id: int = field(default_factory=lambda: next(ids))
    created_at: float = field(default_factory=time.time)
    updated_at: float = field(default_factory=time.time)
    reviews: list = field(default_factory=list)
    inline: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    labels: list = field(default_factory=list)
    reviewers: list = field(default_factory=list)

    def touch(self):
        self.updated_at = time.time()

    def submitted_inline(self):
        pending = {review["id"] for review in self.reviews if review["state"] == "PENDING"}
        return [each for each in self.inline if each["pull_request_review_id"] not in pending]

    def review(self, user, sent):
        """All of it or nothing. Returns the review and its comments."""
        sha, event = sent.get("commit_id", self.head_sha), sent.get("event")
        comments = sent.get("comments", [])
        self._check_review(user, event, sent.get("body", ""), comments, sha)
        for comment in comments:
            self._check_anchor(comment, sha)
        states = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", None: "PENDING"}
        state = states.get(event, "CHANGES_REQUESTED")
        url = self.repository.url
        review = documents.review(url, user, sent.get("body", ""), state, sha)
        added = [documents.inline_comment(url, user, review, each) for each in comments]
        self.reviews.append(review)
        self.inline += added
        return review, added

    def _check_review(self, user, event, body, comments, sha):
        mine = [review for review in self.reviews if review["user"]["login"] == user.name]
        if any(review["state"] == "PENDING" for review in mine):
            raise _refused("User can only have one pending review per pull request")
        if event in ("COMMENT", "REQUEST_CHANGES") and not body:
            raise _refused("Body is required")
        if event in ("APPROVE", "REQUEST_CHANGES") and user == self.author:
            raise _refused("Can not approve or request changes on your own pull request")
        if any(len(text) > BODY_CAP for text in [body, *(each["body"] for each in comments)]):
            raise _refused(f"Body is too long (maximum is {BODY_CAP} characters)")
        if sha not in self.repository.git("rev-list", self.head_sha).split():
            raise _refused("The commitOID is not part of the pull request")

    def _check_anchor(self, comment, sha):
        hunks = self._hunks(comment["path"], sha, comment.get("side", "RIGHT"))
        line, start = comment.get("line"), comment.get("start_line")
        if not hunks:
            raise _refused("Path could not be resolved")
        hunk = next((lines for lines in hunks if line in lines), None)
        if hunk is None:
            raise _refused("Line could not be resolved")
        if start is not None and (start not in hunk or start >= line):
            raise _refused("Start line must precede the end line, in the same hunk")

    def _hunks(self, path, sha, side):
        git, change = self.repository.git, f"{self.base_sha}...{sha}"
        renames = git("diff", "-z", "--name-status", "--diff-filter=R", change).split("\0")
        former = dict(zip(renames[2::3], renames[1::3], strict=True)).get(path, path)
        diff = git("--literal-pathspecs", "diff", change, "--", path, former)
        spans = [hunk[2:] if side == "RIGHT" else hunk[:2] for hunk in _HUNK.findall(diff)]
        return [range(int(first), int(first) + int(size or 1)) for first, size in spans]


def _refused(reason):
    return Refusal(422, "Unprocessable Entity", errors=[reason])
