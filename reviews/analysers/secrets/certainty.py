"""How sure a suspect is: a blocker, a warning, or nothing to report."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from agnus.diffs import Line
from agnus.redaction.secrets.files import is_credential_file
from agnus.redaction.secrets.formats import GOOGLE_KEY, WEB_TOKEN
from agnus.redaction.secrets.lookalikes import is_harmless
from agnus.redaction.secrets.mask import Masker, find_suspects
from agnus.redaction.secrets.randomness import ENOUGH, UUID, chance, is_random, variety
from agnus.redaction.secrets.suspect import Clue, Suspect
from agnus.vocabulary import Severity


# One side of a hunk as running text, since a secret can span lines.
class Side:
    def __init__(self, lines: Sequence[Line], path: str, lead: str = "") -> None:
        """`lead` is whole lines from above the hunk, which may name a value in it."""
        self.path = path
        self.text = lead + "\n".join(line.text for line in lines)
        self._lines, self._lead = lines, lead
        self._starts = list(accumulate((len(line.text) + 1 for line in lines), initial=len(lead)))
        found = find_suspects(self.text, path) if lines else []
        self.suspects = [each for each in found if each.start >= len(lead)]

    def value(self, suspect: Suspect) -> str:
        return self.text[suspect.start : suspect.end]

    def line_at(self, offset: int) -> Line:
        return self._lines[max(bisect_right(self._starts, offset) - 1, 0)]

    def above(self, offset: int) -> str:
        """The text of the line before the one at this offset."""
        index = bisect_right(self._starts, offset) - 1
        return self._lines[index - 1].text if index > 0 else ""

    def masked(self, masker: Masker) -> dict[Line, str]:
        """The new text of each line that holds a secret."""
        masked = masker.cover(self.text, self.suspects)
        if masked == self.text or not self._lines:
            return {}
        pairs = zip(self._lines, masked.split("\n")[self._lead.count("\n") :], strict=True)
        return {line: text for line, text in pairs if text != line.text}


_NEARBY = 600  # characters
_LOCAL_HOST = re.compile(r"@(?:[\w-]*|127\.[\d.]+|[\w.-]*\bexample\.\w+|[\w.-]*\.(?:test|invalid))")
# The settings of a browser's or a phone's client, whose key every visitor gets.
_CLIENT_SETTINGS = re.compile(
    r"(?i:auth_?domain|firebase|messaging_?sender_?id|mobilesdk|current_key|GOOGLE_APP_ID"
    r"|GCM_SENDER_ID|maps\.googleapis|android\.geo|algolia.*search|docsearch|index_?name)"
)
_PUBLISHED = re.compile(r"(?:PUBLIC|VITE|REACT_APP)_\w+\W{1,6}\Z")
_HARMLESS_START = re.compile(r"""(?:ENC\[|\barn:aws)[^\s\]"']*\Z""")


def severity_of(suspect: Suspect, side: Side) -> Severity | None:
    value, clue = side.value(suspect), suspect.clue
    if clue is Clue.PRIVATE_KEY:
        return Severity.CRITICAL
    if clue is Clue.FORMAT:
        # Many web tokens are public or expired.
        is_open = suspect.kind == GOOGLE_KEY and _is_for_clients(suspect, side)
        return Severity.WARNING if is_open or suspect.kind == WEB_TOKEN else Severity.CRITICAL
    if clue is Clue.LOOKS and not is_credential_file(side.path):
        return None
    if (
        " " in value
        or not value.isascii()
        or is_harmless(value)
        or _is_inside_a_harmless_one(suspect, side)
    ):
        return None
    severity = _by_value(suspect, side)
    is_open = severity is not None and clue is Clue.KEY and _is_for_clients(suspect, side)
    return Severity.WARNING if is_open else severity


def _by_value(suspect: Suspect, side: Side) -> Severity | None:
    value, clue = side.value(suspect), suspect.clue
    if clue is Clue.URL:
        if is_random(value, length=10):
            return Severity.CRITICAL
        host = re.match(r"@[\w.-]*", side.text[suspect.end : suspect.end + 255])
        is_local = host and _LOCAL_HOST.fullmatch(host[0])
        return Severity.CRITICAL if _is_chosen(value) and not is_local else None
    is_strong = chance(value) >= 1.5 * ENOUGH and not _is_a_name(value)
    is_strong &= variety(value) > 1 or len(value) >= 20
    if clue is Clue.PASSWORD and is_strong and len(value) >= 10:
        return Severity.ERROR
    if clue is Clue.KEY and is_strong and len(value) >= 16:
        return Severity.ERROR
    if clue is Clue.PASSWORD:
        return Severity.WARNING if _is_chosen(value) and len(value) >= 8 else None
    is_generated = is_random(value, length=12) or (clue is not Clue.LOOKS and _may_be_a_key(value))
    is_doubtful = is_generated and not _is_a_name(value)
    is_a_line_of_base64 = clue is Clue.LOOKS and side.path.endswith(".pem")
    return Severity.WARNING if is_doubtful and not is_a_line_of_base64 else None


def _may_be_a_key(value: str) -> bool:
    return len(value) >= 12 and _is_chosen(value) and chance(value) > -0.1 * len(value)


def _is_chosen(value: str) -> bool:
    """Like a password that a person thought up."""
    is_a_name = value.replace("_", "").isalpha() or re.fullmatch(r"[a-z]+(-[a-z]+)+-v?\d", value)
    return len(value) >= 6 and variety(value) >= 2 and not is_a_name


def _is_a_name(value: str) -> bool:
    """Short parts with joiners between them, such as `aes-256-gcm-x25519`."""
    parts = re.split(r"[_.:/-]+", value[:200])
    is_joined = len(parts) > 2 and all(len(part) < 9 and part.isalnum() for part in parts)
    return is_joined and not UUID.fullmatch(value) and not re.search(r"[a-z][A-Z]\w*\d", value)


def _is_for_clients(suspect: Suspect, side: Side) -> bool:
    text, start = side.text, suspect.start
    if _PUBLISHED.search(text, max(start - 80, 0), start):
        return True
    # Beside such settings a server's own key is still a secret.
    is_api_key = suspect.kind or re.search(r"(?i)api_?key\W+\Z", text[max(start - 20, 0) : start])
    near = text[max(start - _NEARBY, 0) : suspect.end + _NEARBY]
    return bool(is_api_key and _CLIENT_SETTINGS.search(f"{side.path} {near}"))


def _is_inside_a_harmless_one(suspect: Suspect, side: Side) -> bool:
    return bool(_HARMLESS_START.search(side.text, max(suspect.start - _NEARBY, 0), suspect.start))
