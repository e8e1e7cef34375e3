"""The command's side of the API, used when `AGNUS_URL` is set."""

import random
import sys
import time
from typing import Any

import httpx2

from agnus.environment import setting
from agnus.errors import BadInput, TryLater
from reviews.core.report import ReviewReport, Status
from reviews.local import LocalChange
from workers.client.submission import split_for_service, with_local_part

WAIT_SECONDS = 1200  # for a review
FIRST_POLL_SECONDS, SLOWEST_POLL_SECONDS = 0.25, 5
RATE_LIMIT_PATIENCE_SECONDS = 300  # in all, for one request
DEFAULT_RETRY_SECONDS = 10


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
            problem = BadInput if response.is_client_error else TryLater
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
        if not (name := repository or local.repository):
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
