"""The same faults as on GitHub, but for the rate limits, which are all 429."""

import time

from tests.support.github import faults
from tests.support.github.exchange import Refusal
from tests.support.gitlab.refusals import answered

TOO_OFTEN = {"error": "This endpoint has been requested too many times. Try again later."}


class Faults(faults.Faults):
    def __init__(self):
        super().__init__()
        self.notes_a_minute = None  # for each user; gitlab.com allows 60
        self._notes = []

    def secondary_limit(self, method="", path="", *, retry_after=None, times=1):
        """The limit of one route. The `RateLimit` headers do not show it."""
        headers = {"Retry-After": str(retry_after)} if retry_after else {}
        return self.fail(method, path, status=429, message=TOO_OFTEN, headers=headers, times=times)

    def limit_headers(self):
        spent = time.time() < self.limited_until
        return {
            "RateLimit-Limit": "2000",
            "RateLimit-Remaining": "0" if spent else "1999",
            "RateLimit-Reset": str(self.limited_until if spent else int(time.time()) + 60),
        }

    def check_limit(self, headers):
        if headers["RateLimit-Remaining"] == "0":
            wait = str(int(self.limited_until - time.time()) + 1)
            extra = {"Retry-After": wait, "Content-Type": "text/plain"}
            raise answered(429, "Retry later\n", **extra)

    def count_note(self, user):
        now = time.time()
        self._notes.append((user, now))
        recent = sum(who == user and now - when < 60 for who, when in self._notes)
        if self.notes_a_minute is not None and recent > self.notes_a_minute:
            raise Refusal(429, TOO_OFTEN)
