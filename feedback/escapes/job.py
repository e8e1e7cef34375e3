"""At the merge of a fix, recording the bug that a review let through."""

import re

from django.db import transaction

from agnus.config import ReviewSettings, repository_settings
from agnus.diffs import FileDiff
from agnus.errors import BadInput
from agnus.forges.values import RemotePull
from agnus.git.mirror import Mirror
from agnus.git.process import GitFailed
from agnus.jobs import Lease
from agnus.limits.forge_pace import forge_of
from agnus.models import Mode
from agnus.repositories.settings import config_for
from feedback.corrections.intake import submit_correction
from feedback.escapes.kinds import explain
from feedback.escapes.reviewed import Suspects, as_reviewed
from feedback.models import Correction, EscapedBug
from reviews.analysers.secrets.scan import mask_change
from reviews.audition import fixes
from reviews.audition.cases import NoCase, changed_lines
from reviews.audition.history import Commit
from reviews.audition.origins import Tracer
from reviews.mirrors import mirror_of
from reviews.models import PullRequest
from reviews.pipeline.analyse.selection import select_files

MAX_DESCRIPTION = 4000

# A template's hints and empty boxes speak of bugs whatever the change is, and so may a name.
_NOT_THE_AUTHORS = re.compile(r"<!--(?s:.*?)(-->|\Z)|^ *([-*] \[ \]|#+ ).*|\S+#\d+", re.MULTILINE)


def trace_fix(lease: Lease, pull_id: int) -> str:
    pull = PullRequest.objects.filter(pk=pull_id).first()
    if not (pull and (connection := pull.repository.connection)):
        return "It is no longer connected."
    if pull.repository.effective_mode is Mode.OFF:
        return "Reviews are turned off."
    if not fixes.may_be_a_fix(pull.title):
        return "Its title names no fix."
    name, mirror = pull.repository.path, mirror_of(pull.repository)
    with mirror.in_use():
        with forge_of(connection) as forge:
            remote = forge.pull(name, pull.number)
            if not remote.merged or remote.is_outside(pull.repository.forge_id):
                return "The forge no longer has this merge."
            tip = mirror.fetch(
                forge.remote(name),
                number=pull.number,
                head_sha=remote.head_sha,
                base_ref=remote.base_ref,
            )
        try:
            bug = _trace(lease, pull, remote, mirror, tip)
        except (NoCase, BadInput, GitFailed) as why:  # another try would end in the same way
            return f"No escaped bug: {why}"
    return f"{bug.get_kind_display()} in #{bug.pull.number}, at {bug}."


def _trace(
    lease: Lease, pull: PullRequest, remote: RemotePull, mirror: Mirror, tip: str
) -> EscapedBug:
    base = _base_before(pull, remote, mirror)
    fix = _as_one_commit(remote, mirror.fork(base, remote.head_sha))
    is_revert = fixes.is_revert(fix.title)
    with mirror.tree(tip) as today, mirror.reading() as git:
        settings = repository_settings(config_for(pull.repository).defaults, today.read)
        tracer = Tracer(git, settings, today.read, tip=base)
        suspects = as_reviewed(pull, tracer, tracer.trace(fix, as_revert=is_revert), base)
    with mirror.change(base, remote.head_sha) as change:
        selection = select_files(change, settings)
        edited = fixes.suspect_lines(
            fixes.product_files([*selection.files, *selection.structural]), of_a_revert=is_revert
        )
        masked, masker = mask_change(selection.change)
    pairs = zip(selection.change.diff.files, masked.diff.files, strict=True)
    files = [safe for file, safe in pairs if file.old_path in edited and not file.deleted]
    title = masker.mask(remote.title)
    lease.confirm()
    with transaction.atomic():
        bug, is_new = _record(pull, suspects)
        # A revert shows the lesson only if it says what broke, and takes little else back.
        teaches = fixes.claims_a_fix(fix) and 0 < changed_lines(tuple(files)) <= 2 * fixes.MAX_LINES
        if is_new and teaches and not _is_an_agents(pull, remote, settings):
            bug.correction = _correction(bug, files, title, remote.author)
            bug.save(update_fields=["correction"])
    return bug


def _base_before(pull: PullRequest, remote: RemotePull, mirror: Mirror) -> str:
    """A commit of the base branch that lacks the fix, as late as is known."""
    merge = remote.merge_commit
    # After a fast-forward, the parent may be one of the fix's own commits.
    if merge and merge != remote.head_sha and mirror.has(merge):
        with mirror.reading() as git:
            return git.text("rev-parse", "--verify", f"{merge}^")
    return (pull.latest_review and pull.latest_review.base_sha) or remote.base_sha


def _as_one_commit(remote: RemotePull, fork: str | None) -> Commit:
    description = _NOT_THE_AUTHORS.sub("", remote.description[:MAX_DESCRIPTION])
    return Commit(
        sha=remote.head_sha,
        parents=(fork,) if fork else (),
        authored=0,
        committed=0,
        message=f"{remote.title}\n\n{description}",
    )


def _record(fix: PullRequest, suspects: Suspects) -> tuple[EscapedBug, bool]:
    if known := EscapedBug.objects.filter(fix=fix).first():
        return known, False
    kind, reason, finding = explain(suspects)
    file, line = min(suspects.places)
    values = {"kind": kind, "reason": reason, "finding": finding}
    return EscapedBug.objects.get_or_create(
        pull=suspects.pull,
        file=file,
        line=line,
        defaults={"repository": fix.repository, "fix": fix, **values},
    )


def _is_an_agents(pull: PullRequest, remote: RemotePull, settings: ReviewSettings) -> bool:
    pushers = pull.reviews.exclude(pushed_by="").values_list("pushed_by", flat=True)
    return any(map(settings.is_agent, [remote.author, *pushers]))


def _correction(bug: EscapedBug, files: list[FileDiff], title: str, author: str) -> Correction:
    lines = [line for file in files for line in file.lines()]
    return submit_correction(
        original_diff="\n".join(line.text for line in lines if line.old),
        corrected_diff="\n".join(line.text for line in lines if line.new),
        sent_by=author,
        repository=bug.repository,
        file_paths=[file.path for file in files],
        pr_number=bug.pull.number,  # so that a backtest knows it as the proposal's own evidence
        # No words of ours: they would make all such corrections look alike.
        context=title,
        evaluation_ids=[bug.finding_id] if bug.finding_id else [],
    )
