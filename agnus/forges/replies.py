"""A forge's answer, and which of our errors a refusal amounts to."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from agnus.errors import RateLimited, TryLater
from agnus.forges import shapes
from agnus.forges.protocol import ForgeRefused, NotOnForge

T = TypeVar("T")
DEFAULT_WAIT = 60.0
LONGEST_WAIT = 2 * 3600.0  # limits reset hourly: anything longer is a wrong clock
_QUOTED_CHARACTERS = 1000
_LIMITED = re.compile("rate limit|abuse detection|submitted too quickly", re.IGNORECASE)


class Unauthorised(ForgeRefused):
    """401: the credential is wrong, expired or revoked."""


class Forbidden(ForgeRefused):
    """403: the credential lacks a permission."""


class NotAllowed(ForgeRefused):
    """405: the call does not apply to this object."""


class Unprocessable(ForgeRefused):
    """422: the forge objects to what was sent."""


_REFUSALS = {
    401: Unauthorised,
    403: Forbidden,
    404: NotOnForge,
    405: NotAllowed,
    410: NotOnForge,
    422: Unprocessable,
}


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


@dataclass(frozen=True, kw_only=True)
class Reply:
    request: str  # method and path, for messages
    status: int
    headers: Mapping[str, str]  # names in lower case
    text: str

    def read(self, shape: type[T]) -> T:
        try:
            value: T = _adapter(shape).validate_json(self.text, context=shapes.REPLACE_NUL)  # type: ignore[arg-type]
        except ValidationError as error:
            raise ForgeRefused(
                f"The answer to {self.request} is not what this forge sends"
                f" ({shapes.first_fault(error)}). Check its address and kind."
            ) from None
        return value

    def items(self, shape: type[T]) -> list[T]:
        # Gitea writes some empty lists as `null`.
        return [] if self.text.strip() == "null" else self.read(list[shape])  # type: ignore[valid-type]

    def error(self, credential: str) -> Exception:
        said = _in_words(self.text).replace(credential, "[credential]").replace("\0", "")
        said = " ".join(said[:_QUOTED_CHARACTERS].split())
        message = f"The forge answered {self.request} with {self.status}: {said}"
        if self._is_limited():
            return RateLimited(message, retry_after=self.wait())
        if self.status >= 500 or self.status == 408:
            return TryLater(message, retry_after=self._retry_after())
        return _REFUSALS.get(self.status, ForgeRefused)(message)

    def wait(self) -> float:
        """Seconds until a limit lifts."""
        return self._retry_after() or self._until_reset() or DEFAULT_WAIT

    def _is_limited(self) -> bool:
        if self.status == 403 and ("retry-after" in self.headers or self._is_spent()):
            return True
        return self.status == 429 or (
            self.status in (403, 422) and bool(_LIMITED.search(self.text))
        )

    def _is_spent(self) -> bool:
        return self.headers.get("x-ratelimit-remaining") == "0"

    def _retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "")
        if value.isdecimal():
            return _bounded(float(value))
        try:
            return _bounded(parsedate_to_datetime(value).timestamp() - time.time())
        except ValueError:
            return None

    def _until_reset(self) -> float | None:
        reset = self.headers.get("x-ratelimit-reset", "")
        if self._is_spent() and reset.isdecimal():
            return _bounded(float(reset) - time.time())
        return None


def _in_words(text: str) -> str:
    """What a refusal says, without the JSON or the page around it."""
    if text.lstrip().startswith("<"):
        return "a web page, where an API's answer was expected"
    try:
        refusal = json.loads(text)
    except (ValueError, RecursionError):
        return text
    if not isinstance(refusal, dict):
        return text
    errors = refusal.get("errors")
    parts = [refusal.get("message"), *(errors if isinstance(errors, list) else [errors])]
    return "; ".join(_one_error(part) for part in parts if part) or text


def _one_error(error: object) -> str:
    if not isinstance(error, dict):
        return str(error)
    return " ".join(str(error[key]) for key in ("field", "message", "code") if error.get(key))


def _bounded(seconds: float) -> float:
    return min(max(seconds, 1.0), LONGEST_WAIT)
