"""The command's side of the API, used when `AGNUS_URL` is set."""

import random
import sys
import time
from dataclasses import replace
from typing import Any

import httpx

from agnus.config import ReviewSettings, repository_settings
from agnus.config.review import FILE_NAMES
from agnus.diffs import Diff, FileDiff, format_diff
from agnus.diffs.text import storable
from agnus.environment import setting
from agnus.errors import BadInput, TryLater
from reviews.history.gathering import visible
from reviews.history.guides import guides_for
from reviews.local import LocalChange
from reviews.pipeline.prompting import MAX_DESCRIPTION, MAX_TITLE
from reviews.pipeline.selection import Skip, select_files
from reviews.report import ReviewReport, Status
from rules.vault import load_vault

WAIT_SECONDS = 1200  # for a review
FIRST_POLL_SECONDS, SLOWEST_POLL_SECONDS = 0.25, 5
RATE_LIMIT_PATIENCE_SECONDS = 300  # in all, for one request
DEFAULT_RETRY_SECONDS = 10
SETTINGS_FILES = (*FILE_NAMES, ".gitattributes")


class Client:
    def __init__(self) -> None:
        self._url, key = setting("AGNUS_URL") or "", setting("AGNUS_API_KEY")
        if not self._url.startswith(("http://", "https://")):
            raise BadInput("Set AGNUS_URL to the service's address, starting with http or https.")
        if not (key and key.isascii() and key.isprintable()):
            raise BadInput("Set AGNUS_API_KEY too. Make a key with `agnus key create NAME`.")
        self._http = httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=60)

    def call(self, method: str, route: str, body: object = None) -> Any:
        try:
            response = self._send(method, f"{self._url.rstrip('/')}/api/v1/{route}", body)
            answer = response.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise TryLater(f"No usable answer from {self._url}: {error}") from error
        if not response.is_success:
            problem = BadInput if response.is_client_error else TryLater
            detail = answer.get("detail") if isinstance(answer, dict) else response.reason_phrase
            raise problem(f"{self._url} answered {response.status_code}: {detail}")
        return answer

    def _send(self, method: str, url: str, body: object) -> httpx.Response:
        """A request that got 429 was not acted on, so even a POST can be sent again."""
        patience: float = RATE_LIMIT_PATIENCE_SECONDS
        while True:
            response = self._http.request(method, url, json=body)
            if response.status_code != httpx.codes.TOO_MANY_REQUESTS:
                return response
            asked = _retry_after(response)
            if asked > patience:
                raise TryLater(f"{self._url} limits this key's requests. Try in {asked} s.")
            print(f"agnus: the service asks us to wait {asked} s.", file=sys.stderr)
            # Spread, so that jobs which share a key do not all come back at once.
            time.sleep(wait := asked * random.uniform(1, 1.2))
            patience -= wait

    def review(self, local: LocalChange, repository: str | None) -> ReviewReport:
        if not (name := repository or local.repository):
            raise BadInput("Origin names no repository. Give one with --repository owner/name.")
        queued = self.call("POST", "reviews", {"repository": name, **_submission(local)})
        give_up_at, pause = time.monotonic() + WAIT_SECONDS, FIRST_POLL_SECONDS
        while time.monotonic() < give_up_at:
            report = ReviewReport.model_validate(self.call("GET", f"reviews/{queued['id']}"))
            if report.status not in (Status.QUEUED, Status.RUNNING):
                return report
            time.sleep(pause)
            pause = min(pause * 1.2, SLOWEST_POLL_SECONDS)
        raise TryLater(f"Review {queued['id']} did not finish in {WAIT_SECONDS // 60} minutes.")


def _retry_after(response: httpx.Response) -> int:
    """Agnus gives whole seconds. A proxy before it may give a date, or nothing."""
    written = response.headers.get("retry-after", "")
    return max(int(written), 1) if written.isdecimal() else DEFAULT_RETRY_SECONDS


def _submission(local: LocalChange) -> dict[str, object]:
    """The diff, and the whole files that its checks need. Ignored files stay on this machine."""
    change = local.change
    settings = repository_settings(ReviewSettings(), local.base.read)
    selection = select_files(change, settings)
    vault = load_vault(local.base, settings.rules.paths)
    rule_files = {*(standard.path for standard in vault.standards), *vault.broken_paths}
    ignored = selection.paths_skipped_as(Skip.IGNORED)
    sent = [_name_only(file) if file.path in ignored else file for file in change.diff.files]
    files = {path: local.base.read(path) for path in (*SETTINGS_FILES, *rule_files)}
    files |= {each.path: each.text for each in guides_for(selection.files, change.before, settings)}
    told = [commit.message for commit in visible(local.commits(), settings)]
    files |= {file.path: change.after.read(file.path) for file in selection.files if file.old_path}
    return {
        "diff": format_diff(Diff(files=tuple(sent))),
        "title": storable(change.title)[:MAX_TITLE],
        "description": storable("\n\n".join([change.description, *told]))[:MAX_DESCRIPTION],
        "files": {path: text for path, text in files.items() if text is not None},
    }


def _name_only(file: FileDiff) -> FileDiff:
    # With blob ids it would read as a diff cut short.
    return replace(file, hunks=(), old_blob=None, new_blob=None)
