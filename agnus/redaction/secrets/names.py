"""Names that say that their value is a secret, however code spells them."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from agnus.redaction.secrets.suspect import Clue

# Searching lower-case text is several times faster than IGNORECASE. This keeps every offset.
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_STEM = re.compile(
    r"pass|pw|psk|secret|token|cred|key|auth|salt|pepper|hmac|jwt|login|connect|sign|crypt|dsn|_pat\b"
    r"|identified (?:with \w+ )?by"
)
_BEFORE = re.compile(r"[\w.-]{0,60}")  # matched against reversed text
_AFTER = re.compile(r"(?:[\w-]|\.(?=\w)){0,60}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

_PASSWORD = re.compile(
    r"\w*(passw(or)?d|passphrase|secret)s?|pwd?|psk|passcode|identified"
    r"|(db|pg|require|store|key|admin|root|user|ssh|smtp|ftp|bind|mail)?pass|[a-z]{2,8}pwd?"
)
_KEY = re.compile(
    r"\w*tokens?|credentials?|creds|pat|masterauth"
    r"|(api|access|secret|private|auth|app|master|license|account|signing|encryption)keys?"
)
_HINT = re.compile(
    r"keys?|auth|authorization|authenticate|salt|pepper|hmac|jwt|login|connect(ion)?|sign"
    r"|(en|de)crypt|dsn"
)
_KEY_KIND = re.compile(
    r"api|access|private|auth|sign(ing)?|encrypt(ion)?|account|master|licen[cs]e|app|client|secret"
    r"|subscription|service|admin|hmac|jwt|aes|shared|session|consumer|deploy|write|webhook|role"
)
# Before `key` or `token`, these make it a thing that programs pass around openly.
_OPEN_KIND = re.compile(
    r"cache|sort|primary|foreign|partition|idempotency|object|row|lookup|storage|hash|map|routing"
    r"|page|next|continuation|sync|pagination|request|cancel(lation)?|change|eos|bos|pad|gpg|site"
    r"|max|min|num|total|input|output|cached|prompt|completion"
)
_PUBLIC = frozenset({"public", "pub", "publishable", "anon", "encrypted", "hashed", "sealed"})
_FILLER = re.compile(
    r"value|val|base|str|string|text|plain|raw|bytes|hex|b|v|data|default|fallback|by|with|stdin"
    r"|prod|production|live|staging|dev|old|new"
)
# After a secret's name, these make it the name of something about the secret.
_ABOUT = re.compile(
    r"(hash|digest|url|uri|endpoint|name|id|arn|ref|file|path|dir|type|kind|length|len|size|regex"
    r"|re|pattern|format|label|field|header|param|prefix|suffix|version|policy|error|message|msg"
    r"|hint|prompt|env|var|ttl|timeout|count|fingerprint|sha|checksum|algorithm|method|mode|char"
    r"|alphabet|provider|class|store|alias|address|uuid|guid|user|username|host|chain|ring)s?"
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Name:
    start: int
    end: int
    clue: Clue


def find_names(text: str) -> Iterator[Name]:
    lowered = text.lower() if text.isascii() else text.translate(_LOWER)
    position = 0
    while stem := _STEM.search(lowered, position):
        before = _BEFORE.match(text[max(stem.start() - 60, position) : stem.start()][::-1])
        after = _AFTER.match(text, stem.end())
        assert before
        assert after
        start, position = stem.start() - before.end(), after.end()
        if clue := _clue_of(text[start:position]):
            yield Name(start=start, end=position, clue=clue)


@lru_cache(maxsize=8192)
def _clue_of(name: str) -> Clue | None:
    words = [word.lower() for word in _WORD.findall(name)]
    while len(words) > 1 and _FILLER.fullmatch(words[-1]):
        words.pop()
    if not words:
        return None
    clue = _as_last_word(words, is_constant=name.isupper())
    if clue is None:
        # As in `API_KEY_STRIPE` or `token_url`.
        stops = range(len(words) - 1, 0, -1)
        inner = (_as_last_word(words[:stop], is_constant=False) for stop in stops)
        if not any(each in (Clue.PASSWORD, Clue.KEY) for each in inner):
            return None
        clue = Clue.LOOKS if _ABOUT.fullmatch(words[-1]) else Clue.HINT
    if _PUBLIC.intersection(words):
        return Clue.LOOKS
    return clue


def _as_last_word(words: list[str], *, is_constant: bool) -> Clue | None:
    kind, last = ["", *words][-2:]
    if _PASSWORD.fullmatch(last):
        return Clue.PASSWORD
    is_key = last in ("key", "keys")
    if (is_key or _KEY.fullmatch(last)) and _OPEN_KIND.fullmatch(kind):
        return Clue.LOOKS
    if _KEY.fullmatch(last) or (is_key and _KEY_KIND.fullmatch(kind)):
        return Clue.KEY
    if last == "key" and kind and is_constant:  # `OPENAI_KEY`
        return Clue.KEY
    return Clue.HINT if _HINT.fullmatch(last) else None
