"""Things that go wrong on demand. `path` is a regular expression, searched for in the path."""

import re
import threading
import time
from dataclasses import dataclass, field

from tests.support.github.exchange import Refusal


@dataclass(kw_only=True)
class Fault:
    method: str
    path: str
    times: int
    refusal: Refusal | None = None  # answered in place of doing the work
    hangs: bool = False
    drops: bool = False
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)


class Faults:
    def __init__(self):
        self._faults = []
        self._lock = threading.Lock()
        self.limited_until = 0

    def fail(self, method="", path="", *, status=500, message="Error", headers=None, times=1):
        return self._add(method, path, times, refusal=Refusal(status, message, headers=headers))

    def hang(self, method="", path="", *, times=1):
        """Waits, having set `.reached`, until the test sets `.released`; then does the work."""
        return self._add(method, path, times, hangs=True)

    def drop_after_applying(self, method="", path="", *, times=1):
        return self._add(method, path, times, drops=True)

    def graphql_errors(self, *, times=1):
        """A passing fault, which GitHub reports with a 200."""
        fault = self.fail("POST", "graphql", status=200, times=times)
        message = "Something went wrong while executing your query."
        fault.refusal.answer = {"data": None, "errors": [{"message": message}]}
        return fault

    def secondary_limit(self, method="", path="", *, retry_after=None, times=1):
        headers = {"Retry-After": str(retry_after)} if retry_after else {}
        message = "You have exceeded a secondary rate limit. Please wait a few minutes."
        return self.fail(method, path, status=403, message=message, headers=headers, times=times)

    def primary_limit(self, seconds):
        """Every API call is refused until the reset."""
        self.limited_until = int(time.time() + seconds) + 1

    def limit_headers(self):
        spent = time.time() < self.limited_until
        return {
            "X-RateLimit-Limit": "5000",
            "X-RateLimit-Remaining": "0" if spent else "4999",
            "X-RateLimit-Reset": str(self.limited_until if spent else int(time.time()) + 3600),
        }

    def check_limit(self, headers):
        if headers["X-RateLimit-Remaining"] == "0":
            raise Refusal(403, "API rate limit exceeded.")

    def take(self, method, path):
        with self._lock:
            for fault in self._faults:
                if fault.times and fault.method in ("", method) and re.search(fault.path, path):
                    fault.times -= 1
                    return fault
        return Fault(method=method, path=path, times=0)

    def release(self):
        for fault in self._faults:
            fault.released.set()

    def _add(self, method, path, times, **effect):
        self._faults.append(Fault(method=method, path=path, times=times, **effect))
        return self._faults[-1]
