"""Choosing the few snippets of a module's past that bear on a change."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import PurePosixPath

from agnus.config import ReviewSettings
from agnus.diffs import FileDiff, LineKind, Tree
from agnus.git.log import Commit
from agnus.redaction.secrets import mask_secrets
from agnus.vocabulary import DataTag
from reviews.context.history.guides import guides_for
from reviews.context.history.scope import Scope
from reviews.core.likeness import names, overlap, stems
from reviews.core.request import Snippet, SnippetKind
from reviews.pipeline.classify.screen import with_source_masked

MAX_SNIPPET = 900
MAX_CANDIDATES = 20  # from each source
MAX_DIFF_CHARACTERS = 20_000
# "Fix typo" teaches a reviewer nothing.
MIN_MESSAGE_WORDS = 6
MIN_OVERLAP = 0.15  # of a snippet's words with those of the changed lines
OF_A_CHANGED_FILE = 3  # the closeness of a thread on one, or of a doc that names it

_LISTED = re.compile(r"\s*([*-] |[\w-]+-by:)", re.IGNORECASE)

Candidates = Iterable[tuple[int, Snippet]]  # each with its closeness to the change

MAX_DOCS = 40

_DESIGN = re.compile(
    r"(^|[/_-])(design|architecture|adrs?|rfcs?|decisions?)([/_.-]|$)", re.IGNORECASE
)
_HEADING = re.compile(r"^(?=#{1,4} )", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class RepositoryHistory:
    base: Tree
    settings: ReviewSettings
    tags_for: Callable[[Sequence[str]], frozenset[DataTag]]  # of paths, by policy
    commits: Callable[[Sequence[str]], Sequence[Commit]] | None = None
    own_commits: Callable[[], Sequence[Commit]] | None = None
    threads: Callable[[Scope], Candidates] | None = None

    def snippets(self, files: Sequence[FileDiff]) -> list[Snippet]:
        scope = Scope([file.old_path or file.path for file in files], self.base)
        existing = [file.old_path for file in files if file.old_path]
        subject = _Subject(files)
        sources: dict[str, Callable[[], Candidates]] = {
            "review_threads": lambda: self.threads(scope) if self.threads else (),
            "design_docs": lambda: design_sections(self.base, scope),
            "commit_messages": lambda: self._messages(existing, subject),
        }
        wanted = self.settings.context.sources
        ranked = [_ranked(source(), subject) for name, source in sources.items() if name in wanted]
        # In turns, so that no source crowds out the others.
        return [each for each in chain.from_iterable(zip_longest(*ranked)) if each]

    def guides(self, files: Sequence[FileDiff]) -> list[Snippet]:
        return list(map(with_source_masked, guides_for(files, self.base, self.settings)))

    def own_messages(self) -> list[Snippet]:
        commits = visible(self.own_commits() if self.own_commits else (), self.settings)
        return [self._snippet(SnippetKind.OWN_COMMIT, each, each.message) for each in commits]

    def _messages(self, paths: Sequence[str], subject: "_Subject") -> Iterator[tuple[int, Snippet]]:
        for commit in self.commits(paths) if self.commits else ():
            # A squashed commit lists all that its branch did, and most of that is beside the point.
            lines = commit.message.splitlines()
            kept = (line for line in lines if not _LISTED.match(line) or subject.is_in(line))
            text = re.sub(r"\n{3,}", "\n\n", "\n".join(kept))
            hidden = any(map(self.settings.ignores, commit.paths))
            if len(text.split()) >= MIN_MESSAGE_WORDS and not hidden:
                yield 2, self._snippet(SnippetKind.COMMIT_MESSAGE, commit, text)

    def _snippet(self, kind: SnippetKind, commit: Commit, text: str) -> Snippet:
        return Snippet(kind=kind, source=commit.id, text=text, tags=self.tags_for(commit.paths))


def visible(own_commits: Iterable[Commit], settings: ReviewSettings) -> list[Commit]:
    """Without those that are about ignored files alone."""
    return [c for c in own_commits if not (c.paths and all(map(settings.ignores, c.paths)))]


class _Subject:
    """What the changed lines speak of."""

    def __init__(self, files: Sequence[FileDiff]) -> None:
        hunks = [hunk for file in files for hunk in file.hunks]
        changed = (
            line for hunk in hunks for line in hunk.lines if line.kind is not LineKind.CONTEXT
        )
        code = "\n".join([*(hunk.heading for hunk in hunks), *(line.text for line in changed)])
        self.words = stems.__wrapped__(code[:MAX_DIFF_CHARACTERS])
        self._names = frozenset(re.findall(r"\w{5,}", code[:MAX_DIFF_CHARACTERS]))

    def is_in(self, text: str) -> bool:
        text = text[:MAX_SNIPPET]
        return bool(names(text) & self._names) or overlap(self.words, stems(text)) >= MIN_OVERLAP


def _ranked(candidates: Candidates, subject: _Subject) -> list[Snippet]:
    def relevance(candidate: tuple[int, Snippet]) -> float:
        closeness, snippet = candidate
        return closeness / 10 + overlap(subject.words, stems(snippet.text[:MAX_SNIPPET]))

    bearing = (
        (closeness, snippet)
        for closeness, snippet in candidates
        if closeness == OF_A_CHANGED_FILE or subject.is_in(snippet.text)
    )
    best = sorted(bearing, key=relevance, reverse=True)[:MAX_CANDIDATES]
    # Masked before it is cut, since half a secret would no longer be recognised.
    return [replace(each, text=mask_secrets(each.text).strip()[:MAX_SNIPPET]) for _, each in best]


def design_sections(base: Tree, scope: Scope) -> Iterator[tuple[int, Snippet]]:
    """The sections of design docs that speak of the changed code, each with its closeness."""
    pages = [path for path in base.paths() if path.lower().endswith((".md", ".rst"))]
    # The root's README is about everything, and so about nothing in particular.
    beside = [path for path in pages if "/" in path and scope.closeness(path) >= 2]
    general = [path for path in pages if _DESIGN.search(path) and path not in beside]
    names = {*scope.paths, *(PurePosixPath(path).name for path in scope.paths)}
    names |= {f"{module}/" for module in scope.modules if module}
    for path in [*beside, *general][:MAX_DOCS]:
        for section in _HEADING.split("" if path in scope.paths else base.read(path) or ""):
            named = any(name in section for name in names)
            if (named or path in beside) and "\n" in section.strip():
                snippet = Snippet(kind=SnippetKind.DESIGN_DOC, source=path, path=path, text=section)
                yield 2 + named, snippet
