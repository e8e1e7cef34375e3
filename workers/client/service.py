"""Calling the service, and what `agnus review` sends to it or checks here instead."""

import random
import sys
import time
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import httpx2

from agnus.config import OperatorConfig, ReviewSettings, repository_settings
from agnus.config.review import FILE_NAMES
from agnus.diffs import Diff, format_diff
from agnus.diffs.text import storable
from agnus.environment import setting
from agnus.errors import BadInput, TooLarge, TryLater
from reviews.analysers.python.settings import settings_paths
from reviews.context.history.guides import guides_for
from reviews.context.history.snippets import visible
from reviews.core.report import ReviewReport, Status
from reviews.core.result import Skip, Verdict
from reviews.local import LocalChange, review_locally
from reviews.pipeline.analyse.selection import name_only, select_files
from reviews.pipeline.ground.prompt import MAX_DESCRIPTION, MAX_TITLE
from rules.vault import load_vault

WAIT_SECONDS = 1200  # for a review
FIRST_POLL_SECONDS, SLOWEST_POLL_SECONDS = 0.25, 5
RATE_LIMIT_PATIENCE_SECONDS = 300  # in all, for one request
DEFAULT_RETRY_SECONDS = 10


class NotFound(BadInput):
    pass


class Client:
    def __init__(self) -> None:
        self._url, key = setting("AGNUS_URL") or "", setting("AGNUS_API_KEY")
        if not self._url.startswith(("http://", "https://")):
            raise BadInput("Set AGNUS_URL to the service's address, starting with http or https.")
        if not (key and key.isascii() and key.isprintable()):
            raise BadInput("Set AGNUS_API_KEY too. Make a key with `agnus key create NAME`.")
        self._http = httpx2.Client(headers={"Authorization": f"Bearer {key}"}, timeout=60)

    def call(self, method: str, route: str, body: object = None) -> Any:
        try:
            response = self._send(method, f"{self._url.rstrip('/')}/api/v1/{route}", body)
            answer = response.json()
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            raise TryLater(f"No usable answer from {self._url}: {error}") from error
        if not response.is_success:
            refusal = NotFound if response.status_code == httpx2.codes.NOT_FOUND else BadInput
            problem = refusal if response.is_client_error else TryLater
            detail = answer.get("detail") if isinstance(answer, dict) else response.reason_phrase
            raise problem(f"{self._url} answered {response.status_code}: {detail}")
        return answer

    def _send(self, method: str, url: str, body: object) -> httpx2.Response:
        """A request that got 429 was not acted on, so even a POST can be sent again."""
        patience: float = RATE_LIMIT_PATIENCE_SECONDS
        while True:
            response = self._http.request(method, url, json=body)
            if response.status_code != httpx2.codes.TOO_MANY_REQUESTS:
                return response
            asked = _retry_after(response)
            if asked > patience:
                raise TryLater(f"{self._url} limits this key's requests. Try in {asked} s.")
            print(f"agnus: the service asks us to wait {asked} s.", file=sys.stderr)
            # Spread, so that jobs which share a key do not all come back at once.
            time.sleep(wait := asked * random.uniform(1, 1.2))
            patience -= wait

    def review(self, local: LocalChange, repository: str | None) -> ReviewReport:
        if not (name := repository or (local.worktree and local.worktree.served_name)):
            raise BadInput("Origin names no repository. Give one with --repository owner/name.")
        body, kept_here = split_for_service(local)
        queued = self.call("POST", "reviews", {"repository": name, **body})
        give_up_at, pause = time.monotonic() + WAIT_SECONDS, FIRST_POLL_SECONDS
        while time.monotonic() < give_up_at:
            report = ReviewReport.model_validate(self.call("GET", f"reviews/{queued['id']}"))
            if report.status not in (Status.QUEUED, Status.RUNNING):
                return with_local_part(report, kept_here)
            time.sleep(pause)
            pause = min(pause * 1.2, SLOWEST_POLL_SECONDS)
        raise TryLater(f"Review {queued['id']} did not finish in {WAIT_SECONDS // 60} minutes.")


def _retry_after(response: httpx2.Response) -> int:
    """Agnus gives whole seconds. A proxy before it may give a date, or nothing."""
    written = response.headers.get("retry-after", "")
    return max(int(written), 1) if written.isdecimal() else DEFAULT_RETRY_SECONDS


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
