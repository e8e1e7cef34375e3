"""From the fixes in a history to the changes that brought their bugs."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from agnus.config import ReviewSettings
from agnus.diffs import Change, FileDiff, decode, split_lines
from agnus.diffs.paths import unquote
from agnus.errors import BadInput
from agnus.git.changes import open_change
from agnus.git.process import Git, GitFailed
from agnus.git.trees import open_tree
from agnus.git.worktree import Worktree
from agnus.vocabulary import counted
from reviews.audition import fixes
from reviews.audition.cases import Bug, Case, Casebook, NoCase, Place, changed_lines
from reviews.audition.history import MAX_COMMITS, Commit, History, local_git
from reviews.pipeline.analyse.selection import select_files

TIMEOUT_SECONDS = 5

# The user's own `blame.ignoreRevsFile` may name a file that this repository lacks.
_BLAME = "blame --line-porcelain -w -M -C --no-textconv --no-ignore-revs-file"
_ENTRY = re.compile(r"^([0-9a-f]{40,64}) (\d+) \d+.*\n(?:.+\n)*?filename (.+)\n\t", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Origin:
    sha: str
    path: str  # as they were in that commit
    line: int


def blame(
    git: Git, sha: str, path: str, lines: Sequence[int], *, ignored: Collection[str]
) -> list[Origin]:
    """Looks past changes of spacing, moved code and the `ignored` commits."""
    options = [*(f"-L{n},{n}" for n in lines), *(f"--ignore-rev={each}" for each in ignored)]
    output = decode(git.run(*_BLAME.split(), *options, sha, "--", path, timeout=TIMEOUT_SECONDS))
    return [
        Origin(sha=origin, path=unquote(name), line=int(line))
        for origin, line, name in _ENTRY.findall(output)
    ]


MAX_SECONDS = 60
MAX_CHANGED_LINES = 1_500

_MAX_LINES_PARSED = 30_000  # lock files and generated code included
_UNREADABLE = "git lacks an object, or took too long"
_UNPARSED = "a diff is too large to read"
_TIDIED = "traced to a change that only moved or tidied the code"
_HUGE = "traced to a huge change"


def mine(worktree: Worktree, settings: ReviewSettings, limit: int) -> Casebook:
    """At most `limit` changes, by their newest fix."""
    tracer, book = Tracer(local_git(worktree), settings, worktree.read), Casebook()
    history, deadline = tracer.history, time.monotonic() + MAX_SECONDS
    found: dict[str, Case] = {}
    used: set[Commit] = set()
    for fix in filter(fixes.claims_a_fix, history.commits.values()):
        if len(found) == limit:
            break
        if time.monotonic() > deadline:
            book.notes.append(f"The search stopped after {MAX_SECONDS} s, short of older fixes.")
            break
        if history.landing(fix) in used:  # a merge and its commits tell of the same bug
            continue
        try:
            case = tracer.trace(fix)
        except NoCase as reason:
            book.passed_over[str(reason)] += 1
        except (GitFailed, BadInput) as error:
            book.passed_over[_UNREADABLE if isinstance(error, GitFailed) else _UNPARSED] += 1
        else:
            used.add(history.landing(fix))
            earlier = found[case.head].bugs if case.head in found else ()
            if all(bug.subject != fix.title for bug in earlier):  # else it was cherry-picked
                found[case.head] = replace(case, bugs=earlier + case.bugs)
    book.cases = list(found.values())
    if len(found) < limit:
        book.notes += _shortfalls(tracer, book)
    return book


def _shortfalls(tracer: "Tracer", book: Casebook) -> Iterator[str]:
    if tracer.git.text("rev-parse", "--is-shallow-repository") == "true":
        yield "This clone is shallow. For its whole history, run `git fetch --unshallow`."
    if len(tracer.history.commits) == MAX_COMMITS:
        yield f"Only the newest {MAX_COMMITS:,} commits were searched."
    if unread := book.passed_over[_UNREADABLE]:
        yield (
            f"git could not trace {counted(unread, 'fix', 'fixes')}. If this is a partial or "
            "damaged clone, try a full one."
        )


class Tracer:
    def __init__(
        self,
        git: Git,
        settings: ReviewSettings,
        read: Callable[[str], str | None],  # one of today's files
        tip: str = "HEAD",
    ) -> None:
        self.git = git
        self.history = History(git, tip)
        self._settings = settings
        listed = read(".git-blame-ignore-revs") or ""
        self._ignored = set(re.findall(r"(?m)^\s*(\w+)", listed)) & self.history.commits.keys()

    def trace(self, fix: Commit, *, as_revert: bool = False) -> Case:
        if fixes.is_chore(fix):
            raise NoCase("lint, typos, tests, docs or other chores, by the message")
        with open_change(self.git, fix.parents[0], fix.sha) as change:
            selection = select_files(change, self._settings)
            removed = selection.structural if as_revert else ()
            edited = fixes.product_files([*selection.files, *removed])
            suspects = fixes.suspect_lines(edited, of_a_revert=as_revert)
        origins = [
            origin
            for path, lines in suspects.items()
            for origin in blame(self.git, fix.parents[0], path, lines, ignored=self._ignored)
        ]
        cause, origins = self._cause(fix, origins)
        counts = self.git.text("diff-tree", "--shortstat", cause.parents[0], cause.sha, "--")
        if sum(map(int, re.findall(r"\d+", counts))) > _MAX_LINES_PARSED:
            raise NoCase(_HUGE)
        with open_change(self.git, cause.parents[0], cause.sha) as change:
            files = self._reviewed(change)
        if (size := changed_lines(files)) > MAX_CHANGED_LINES:
            raise NoCase(_HUGE)
        places = {place for origin in origins if (place := self._place(origin, files))}
        if not places:
            raise NoCase(_TIDIED)
        bug = Bug(
            subject=fix.title, description=fix.message, places=tuple(sorted(places)), fix=fix.sha
        )
        return Case(
            base=cause.parents[0],
            head=cause.sha,
            title=cause.title,
            changed_lines=size,
            bugs=(bug,),
        )

    def _reviewed(self, change: Change) -> tuple[FileDiff, ...]:
        return select_files(change, self._settings).files

    def _cause(self, fix: Commit, origins: Sequence[Origin]) -> tuple[Commit, list[Origin]]:
        """The change that wrote most of the suspect lines, and those lines."""
        commits = self.history.commits
        shares: defaultdict[Commit | None, list[Origin]] = defaultdict(list)
        for origin in origins:
            author = commits.get(origin.sha)
            shares[self.history.landing(author) if author and author.parents else None] += [origin]
        cause = max(shares, key=lambda each: len(shares[each]), default=None)
        if 2 * len(shares[cause]) <= len(origins):
            raise NoCase("traced to no single change")
        if cause is None:
            raise NoCase("traced to where the history starts")
        if self.history.came_together(fix, cause):
            raise NoCase("fixed in the pull request that brought it")
        authors = (commits[origin.sha] for origin in shares[cause])
        if fixes.only_tidies(cause) or all(map(fixes.only_tidies, authors)):
            raise NoCase(_TIDIED)
        return cause, shares[cause]

    def _place(self, origin: Origin, files: Sequence[FileDiff]) -> Place | None:
        """By its text, as later commits of a pull request may have shifted the line."""
        with open_tree(self.git, origin.sha) as tree:
            written = split_lines(tree.read(origin.path) or "")[origin.line - 1 : origin.line]
        words = "".join(written).split()
        twins = [(f.path, ln) for f in files for ln in f.lines() if ln.text.split() == words]
        added = [Place(file=path, line=ln.new) for path, ln in twins if ln.new and not ln.old]
        if len(added) <= sum(not ln.new for _, ln in twins):  # too short a move for blame to see
            return None
        return min(added, key=lambda at: (at.file != origin.path, abs(at.line - origin.line)))
