"""Reviewing a working tree or a diff in this process, with no server and no database."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from agnus.config import OperatorConfig, load_operator_config, repository_settings
from agnus.diffs import Change, Diff, TextTree, Tree, change_from_diff
from agnus.diffs.bulk import MAX_BULK_BYTES, open_diff
from agnus.diffs.change import OverlayTree
from agnus.diffs.parser import EMPTY_DIFF
from agnus.errors import BadInput, TooLarge
from agnus.gateway import Gateway
from agnus.git.log import Commit
from agnus.git.worktree import Worktree
from reviews.context.standards import OwnRules, own_rules
from reviews.core.report import ReviewOutline, ReviewReport, Status, report_of
from reviews.core.request import Request
from reviews.pipeline.review import review_change
from rules.rule_set import combined
from rules.values import Standard


@dataclass(frozen=True, kw_only=True)
class LocalChange:
    change: Change
    base: Tree  # where settings are read: the change cannot alter its own review
    repository: str | None  # `owner/name`
    worktree: Worktree | None = None
    base_sha: str | None = None
    base_name: str | None = None  # for people
    head_sha: str | None = None  # None for the working tree

    def commits(self) -> list[Commit]:
        if not (self.worktree and self.base_sha):
            return []
        return self.worktree.commits_between(self.base_sha, self.head_sha)


@dataclass(frozen=True)
class _Beside:
    """A diff's old side, within the working tree that holds its rule files."""

    before: Tree
    changed: frozenset[str]
    worktree: Worktree

    def read(self, path: str) -> str | None:
        return (self.before if path in self.changed else self.worktree).read(path)

    def paths(self) -> Sequence[str]:
        pages = (path for path in self.worktree.paths() if path.lower().endswith(".md"))
        return [path for path in pages if self.read(path) is not None]


@contextmanager
def local_change(ref: str | None, diff: BinaryIO | None) -> Iterator[LocalChange]:
    worktree = Worktree.find(Path.cwd())
    if diff is not None:
        if ref:
            raise BadInput("Give either --base or --diff.")
        with tempfile.TemporaryFile() as spool:
            while spool.tell() <= MAX_BULK_BYTES and spool.write(diff.read(2**20)):
                pass
            if spool.tell() > MAX_BULK_BYTES:
                raise TooLarge(f"The diff is over the limit of {MAX_BULK_BYTES // 2**20} MB.")
            with open_diff(spool) as (parsed, bulk):
                if not parsed.files:
                    raise BadInput(EMPTY_DIFF)
                # Whole files are worked out from hunks, the base's settings among them.
                with _diff_change(bulk.with_small_files() if bulk else parsed, worktree) as local:
                    yield replace(local, change=replace(local.change, bulk=bulk))
    elif worktree:
        with branch_change(worktree, ref) as local:
            yield local
    else:
        raise BadInput("This folder is not in a git repository. Give a diff with --diff FILE.")


@contextmanager
def branch_change(worktree: Worktree, ref: str | None) -> Iterator[LocalChange]:
    base_sha = worktree.base(ref)
    branch = ref or (worktree.main_branch() if worktree.head() else None)
    name = re.sub(r"^refs/(heads|remotes)/", "", branch or "an empty repository")
    with worktree_change(worktree, base_sha) as local:
        if not (local.change.diff.files or ref or not branch or worktree.is_surely_main(branch)):
            raise BadInput(
                f"Nothing differs from {name}, which may be this very branch. Name the one to "
                "compare with: `--base REF`."
            )
        yield replace(local, base_name=f"{name} at {base_sha[:10]}" if branch else name)


@contextmanager
def _diff_change(diff: Diff, worktree: Worktree | None) -> Iterator[LocalChange]:
    if not worktree:
        change = change_from_diff(diff)
        yield LocalChange(change=change, base=change.before, repository=None)
        return
    changed = frozenset(path for file in diff.files for path in (file.path, file.old_path) if path)
    # A model can read these trees, so of the disk they hold only changed files that git can see.
    on_disk = {path: worktree.read(path) for path in changed.intersection(worktree.paths())}
    head = worktree.head()
    with worktree.tree(head) if head else nullcontext(TextTree({})) as committed:
        change = replace(change_from_diff(diff, OverlayTree(on_disk, committed)), partial=not head)
        base = _Beside(change.before, changed, worktree)
        yield LocalChange(change=change, base=base, repository=worktree.name, worktree=worktree)


@contextmanager
def worktree_change(
    worktree: Worktree, base_sha: str, head_sha: str | None = None
) -> Iterator[LocalChange]:
    """With `head_sha`, a past change as it stood: nothing on disk and no later commit is read."""
    opening = (
        worktree.committed_change(base_sha, head_sha) if head_sha else worktree.change(base_sha)
    )
    with opening as change:
        yield LocalChange(
            change=change,
            base=change.before,
            repository=worktree.name,
            worktree=worktree,
            base_sha=base_sha,
            head_sha=head_sha,
        )


def standards_in_force(own: OwnRules, stored: Sequence[Standard]) -> list[Standard]:
    """Active and shadow rules. If the base has no rule files, the service's copies stand in."""
    return [*combined(stored, own.vault if own.vault.standards else None), *own.built_in]


def local_request(
    local: LocalChange, config: OperatorConfig | None = None, stored: Sequence[Standard] = ()
) -> Request:
    config = config or load_operator_config()
    settings = repository_settings(config.defaults, local.base.read)
    own = own_rules(local.base, settings)
    request = Request(
        change=local.change,
        settings=settings,
        standards=standards_in_force(own, stored),
        rule_problems=own.problems,
        lost_rules=own.lost,
        gateway=Gateway(config).routed(key=local.base_sha),
        config=config,
        repository=local.repository,
        max_model_calls=config.max_model_calls,
    )
    if not request.gateway.configured:
        return request
    # Only a model reads these, and they are slow to import.
    from reviews.context.graph.graph import local_graph
    from reviews.context.history.snippets import RepositoryHistory

    worktree, sha = local.worktree, local.base_sha
    history = RepositoryHistory(
        base=local.change.before,
        settings=settings,
        tags_for=lambda paths: config.tags_for(local.repository, paths, settings),
        commits=partial(worktree.commits, sha) if worktree and sha else None,
        own_commits=local.commits,
    )
    graph = local_graph(local.change, worktree, local.head_sha)
    return replace(request, graph=graph, module_history=history)


def review_locally(local: LocalChange, config: OperatorConfig | None = None) -> ReviewReport:
    result, _ = review_change(local_request(local, config))
    outline = ReviewOutline(
        id=uuid4(),
        repository=local.repository,
        status=Status.DONE,
        verdict=result.verdict,
        summary=result.summary,
        created_at=datetime.now(UTC),
    )
    return report_of(outline, result)
