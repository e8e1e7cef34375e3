"""What `agnus review` sends to the service, and what it checks here instead."""

from dataclasses import replace
from pathlib import PurePosixPath

from agnus.config import OperatorConfig, ReviewSettings, repository_settings
from agnus.config.review import FILE_NAMES
from agnus.diffs import Diff, format_diff
from agnus.diffs.text import storable
from agnus.errors import TooLarge
from reviews.analysers.python.settings import settings_paths
from reviews.context.history.guides import guides_for
from reviews.context.history.snippets import visible
from reviews.core.report import ReviewReport
from reviews.core.result import Skip, Verdict
from reviews.local import LocalChange, review_locally
from reviews.pipeline.analyse.selection import name_only, select_files
from reviews.pipeline.ground.prompt import MAX_DESCRIPTION, MAX_TITLE
from rules.vault import load_vault


def split_for_service(local: LocalChange) -> tuple[dict[str, object], LocalChange]:
    """The request's body, and the files whose lines stay here: ignored ones, and huge ones."""
    settings = repository_settings(ReviewSettings(), local.base.read)
    selection = select_files(local.change, settings)
    change = selection.change
    if huge := {file.path for file in change.diff.files if file.unread}.intersection(
        note.path for note in selection.unchecked
    ):
        raise TooLarge(f"{min(huge)} takes the change past the limits of size.")
    ignored = {note.path for note in selection.skipped if note.reason == Skip.IGNORED}
    kept = {
        file.path: file
        for file in change.diff.files
        if file.path in ignored or file.unread or settings.ignores(file.old_path or file.path)
    }
    sent = (name_only(file) if file.path in kept else file for file in change.diff.files)
    vault = load_vault(local.base, settings.rules.paths)
    folders = {folder for file in change.diff.files for folder in PurePosixPath(file.path).parents}
    wanted = {*FILE_NAMES, *vault.broken_paths, *(standard.path for standard in vault.standards)}
    wanted |= {str(folder / ".gitattributes") for folder in folders}
    wanted |= {".flowconfig", *settings_paths(file.path for file in selection.files)}
    files = {path: local.base.read(path) for path in sorted(wanted)}
    files |= {each.path: each.text for each in guides_for(selection.files, change.before, settings)}
    reviewed = (*selection.files, *selection.structural)
    files |= {f.path: change.after.read(f.path) for f in reviewed if f.old_path and not f.deleted}
    told = [commit.message for commit in visible(local.commits(), settings)]
    body: dict[str, object] = {
        "diff": format_diff(Diff(files=tuple(sent))),
        "title": storable(change.title)[:MAX_TITLE],
        "description": storable("\n\n".join([change.description, *told]))[:MAX_DESCRIPTION],
        "files": {path: text for path, text in files.items() if text is not None},
    }
    return body, replace(local, change=replace(change, diff=Diff(files=tuple(kept.values()))))


def with_local_part(report: ReviewReport, kept_here: LocalChange) -> ReviewReport:
    """The service cannot scan what it was not sent, so that is done here."""
    if not kept_here.change.diff.files:
        return report
    if not (secrets := review_locally(kept_here, OperatorConfig()).findings):
        return report
    fails = report.verdict is Verdict.PASS and any(each.severity.blocks for each in secrets)
    more = {
        "findings": [*secrets, *report.findings],
        "verdict": Verdict.FAIL if fails else report.verdict,
        "summary": f"Files that stayed on this machine hold a secret. The others: {report.summary}",
    }
    return report.model_copy(update=more)
