"""What an endpoint's error means: give up, wait, or send less."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz

from agnus.gateway.values import Fault, Response

_LONGEST_WAIT = 86_400
_QUOTED_CHARACTERS = 200
_ECHO_CHARACTERS = 16

_TOO_LONG = re.compile(
    r"context.(length|window|size)|maximum model length|too many (input )?tokens"
    r"|(prompt|input) is too long|input token count|request too large|string_above_max_length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content management policy|content_policy_violation")
_CUT = re.compile(r"(output|token) limit (was|has been) (reached|exceeded)", re.IGNORECASE)
_BAD_KEY = re.compile(r"invalid_api_key|API key not valid|valid API key")


@dataclass(frozen=True, kw_only=True)
class Rejection:
    status: int
    message: str  # the endpoint's own words, which may repeat the prompt
    labels: str  # its code, type and parameter
    wait: float | None

    @classmethod
    def read(cls, response: Response, *, key: str | None) -> "Rejection":
        error = _error(response.body)
        message = str(error.get("message") or error.get("msg") or "")[:2000]
        return cls(
            status=response.status,
            message=re.sub(rf"\b{re.escape(key)}\b", "[key]", message) if key else message,
            labels=" ".join(str(error.get(part, "")) for part in ("code", "type", "param", "loc")),
            wait=_wait(response),
        )

    @property
    def text(self) -> str:
        return f"{self.labels} {self.message}"

    def names(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.IGNORECASE) is not None

    @property
    def is_a_cut_reply(self) -> bool:
        """OpenAI says so with a 400 that names `max_tokens`, as if it refused the parameter."""
        return self.status == 400 and bool(_CUT.search(self.text))

    @property
    def may_name_a_parameter(self) -> bool:
        is_about_the_prompt = _TOO_LONG.search(self.text) or _FILTERED.search(self.text)
        return self.status in (400, 422, 501) and not is_about_the_prompt

    @property
    def would_refuse_any_prompt(self) -> bool:
        if _TOO_LONG.search(self.text) or _FILTERED.search(self.text):
            return False
        return self.status not in (400, 413, 422) or bool(_BAD_KEY.search(self.text))

    def fault(self, *, private: str) -> Fault:
        """`private` is the text that the message must not repeat."""
        status = f"HTTP {self.status}"
        if self.status == 401 or _BAD_KEY.search(self.text):
            return Fault(f"The model endpoint refused the API key ({status}). Check the key.")
        # By its code alone: Gemini and Azure say "quota" of ordinary rate limits.
        if self.status == 402 or "insufficient_quota" in self.labels:
            said = self._quoted(private) if self.message else ""
            return Fault(f"The model account is out of credit{said}. Check its plan and billing.")
        if self.status == 413 or _TOO_LONG.search(self.text):
            return Fault(
                "The prompt is too long for the model. Check AGNUS_CONTEXT_WINDOW or the "
                "endpoint's context_window.",
                too_long=True,
            )
        if _FILTERED.search(self.text):
            return Fault("The model endpoint's content filter rejected the prompt.")
        if self.status == 429:
            limited = f"The model endpoint's rate limit was reached ({status})."
            return Fault(limited, passing=True, wait=self.wait)
        if 300 <= self.status < 400:
            return Fault(f"The model endpoint redirects ({status}). Use its final base URL.")
        answered = f"The model endpoint answered {status}{self._quoted(private)}."
        if self.status in (403, 404, 405):
            return Fault(
                f"{answered} Check the base URL (most end in /v1), the model's name, and that "
                "the key may use it."
            )
        passing = self.status in (408, 409) or self.status >= 500
        return Fault(answered, passing=passing, wait=self.wait)

    def _quoted(self, private: str) -> str:
        words = " ".join(self.message.split())[:_QUOTED_CHARACTERS].rstrip(".")
        words = "".join(filter(str.isprintable, words))
        private = " ".join(private.split())
        starts = range(max(1, len(words) - _ECHO_CHARACTERS + 1))
        echoes = any(words[start : start + _ECHO_CHARACTERS] in private for start in starts)
        return "" if echoes else f": {words}"


def unwrapped(response: Response) -> Response:
    """Routers and proxies send an error with a 200, and its real status inside."""
    if response.status != 200 or b'"error"' not in response.body[:2000]:
        return response
    with suppress(ValueError, RecursionError):
        match json.loads(response.body):
            case {"choices": [_, *_]} | {"output": [_, *_]}:
                pass
            case {"error": error} if error:
                code = str(error.get("code") if isinstance(error, dict) else "")
                is_status = re.fullmatch("[45][0-9][0-9]", code)
                return replace(response, status=int(code) if is_status else 502)
    return response


def _error(body: bytes) -> dict[str, object]:
    """The error object, from inside Gemini's list, OpenAI's `error` or FastAPI's `detail`."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        text = body[:2000].decode(errors="replace").strip()
        error = "" if text.startswith("<") else text
    while True:
        match error:
            case [inner, *_] | {"error": inner} | {"detail": inner} if inner:
                error = inner
            case dict():
                return error
            case _:
                return {"message": error}


def _wait(response: Response) -> float | None:
    header = (response.retry_after or "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        seconds = float(header)
    elif (date := parsedate_tz(header)) and date[0] < 9999:
        seconds = mktime_tz(date) - time.time()
    elif delay := re.search(rb'"retryDelay":\s*"([0-9]+(\.[0-9]+)?)s"', response.body):  # Gemini
        seconds = float(delay[1])
    else:
        return None
    return min(max(seconds, 0), _LONGEST_WAIT)
