"""Writing notes: their text, and their place in a diff."""

import re
from collections.abc import Sequence

from agnus.errors import TryLater
from agnus.forges.api import Api
from agnus.forges.gitlab import shapes
from agnus.forges.protocol import ForgeRefused
from agnus.forges.shapes import Created, Shape, Text
from agnus.forges.values import InlineComment

MAX_SUGGESTED_BELOW = 100

# Wherever it stands: GitLab's idea of a code block is not quite Markdown's.
_QUICK_ACTION = re.compile(r"(?m)^[^\S\n]*(?=/(?!agnus\b)[a-z_]+(?![\w/.-]))", re.IGNORECASE)
_SUGGESTION = re.compile(r"^(`{3,})suggestion\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


def inert(text: str) -> str:
    """A line such as `/merge` would run with our account's rights."""
    # GitLab deletes carriage returns first, which could join the halves of a command.
    return _QUICK_ACTION.sub("\\g<0>\u200b", re.sub(r"\r\n?", "\n", text))


def _with_range(comment: InlineComment) -> str:
    below = max((comment.end_line or 0) - comment.line, 0)

    def ranged(found: re.Match[str]) -> str:
        # Code that `inert` will alter must not be applied with a click.
        can_apply = below <= MAX_SUGGESTED_BELOW and inert(found[2]) == found[2]
        return f"{found[1]}{f'suggestion:-0+{below}' * can_apply}\n{found[2]}{found[1]}"

    return _SUGGESTION.sub(ranged, comment.body, count=1)


class _Diff(Shape):
    old_path: Text
    new_path: Text
    diff: Text = ""


class _Place(Shape):
    head_sha: str | None = None
    new_line: int | None = None


class _Draft(Created):
    note: Text
    position: _Place | None = None


def publish(
    api: Api, path: str, request: shapes.MergeRequest, sha: str, comments: Sequence[InlineComment]
) -> None:
    """As drafts that are sent together, so that people get one notice. `path` is the request's."""
    refs = request.diff_refs
    if request.sha != sha:
        raise ForgeRefused(f"The merge request has moved on from {sha[:7]}.")
    if not (refs and refs.head_sha == sha):
        raise TryLater("GitLab has yet to work out the merge request's diff.", retry_after=3)
    diffs = {each.new_path: each for each in api.every(_Diff, f"{path}/diffs")}
    wanted: dict[tuple[str, str | None, int | None], dict[str, object]] = {}
    for comment in comments:
        if diff := diffs.get(comment.path):
            position = {
                **refs.model_dump(),
                "position_type": "text",
                "old_path": diff.old_path,
                "new_path": diff.new_path,
                "new_line": comment.line,
            }
            if old_line := _old_line(diff.diff, comment.line):
                position["old_line"] = old_line
            note = inert(_with_range(comment))
            wanted[note.strip(), sha, comment.line] = {"note": note, "position": position}
    # All of our drafts go out. Those of a try that met the limit on writes are not made twice.
    for draft in api.call("GET", f"{path}/draft_notes").items(_Draft):
        place = draft.position or _Place()
        if not wanted.pop((draft.note.strip(), place.head_sha, place.new_line), None):
            api.call("DELETE", f"{path}/draft_notes/{draft.id}")
    for missing in wanted.values():
        api.call("POST", f"{path}/draft_notes", missing)
    api.call("POST", f"{path}/draft_notes/bulk_publish")


def _old_line(diff: str, line: int) -> int | None:
    """Of an unchanged line, which GitLab places by both its numbers. None for an added one."""
    old = new = 1
    for row in diff.split("\n"):
        if hunk := _HUNK.match(row):
            # A side with no lines is numbered by the line before it.
            starts = [int(hunk[n]) + (hunk[n + 1] == "0") for n in (1, 3)]
            if line < starts[1]:
                break
            old, new = starts
        elif row[:1] in ("+", " ") and new == line:
            return None if row[0] == "+" else old
        else:
            old, new = old + (row[:1] in ("-", " ")), new + (row[:1] in ("+", " "))
    return old + line - new if diff else None  # the diff of a huge file is left out
