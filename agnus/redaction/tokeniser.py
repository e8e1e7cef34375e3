"""What a model sees in place of card numbers and e-mail addresses."""

import re

from agnus.redaction.cards import hide_cards
from agnus.redaction.digests import keyed_digest

_DOMAIN = re.compile(r"@(?:[\w-]{1,63}+\.){1,8}([^\W\d_]{2,24}+)(?![\w(])")
# No quote or backslash, so an address can go back into JSON as it is. `\n` is not its start.
_MAILBOX = re.compile(r"(?>(?:\\[nrt]|\\u[0-9a-fA-F]{4}|%[sd]|[.%+-])*)(\w[\w.%+-]*+)?\Z")
_URL_USER = re.compile(r"://(?:[^\s/:@]{0,64}:)?\Z")
_NOT_A_DOMAIN = re.compile(
    r"@(?:v?\d+\.\d.*|self\..*|.*\.(?:png|jpe?g|gif|svg|webp|js|css|json|service|socket))"
)
_TOKEN = re.compile(r"\[email:[0-9a-f]{12}\]")


class Tokeniser:
    """For one exchange with a model: it remembers the addresses that it has hidden."""

    def __init__(self) -> None:
        self._addresses: dict[str, str] = {}

    def hide(self, text: str) -> str:
        text = hide_cards(text)
        pieces: list[str] = []
        done = 0
        for domain in _DOMAIN.finditer(text):
            start = _address_start(text, done, domain)
            if start is not None:
                address = text[start : domain.end()]
                token = f"[email:{keyed_digest('email', address)[:12]}]"
                self._addresses[token] = address
                pieces += text[done:start], token
                done = domain.end()
        return "".join(pieces) + text[done:]

    def restore(self, reply: str) -> str:
        """Puts addresses back, so that quoted code matches its file. Cards never come back."""
        return _TOKEN.sub(lambda token: self._addresses.get(token[0], token[0]), reply)


def _address_start(text: str, earliest: int, domain: re.Match[str]) -> int | None:
    mailbox = _MAILBOX.search(text, max(domain.start() - 70, earliest), domain.start())
    if not mailbox or mailbox[1] in (None, "git", "hg") or _NOT_A_DOMAIN.fullmatch(domain[0]):
        return None
    start = mailbox.start(1)
    return None if _URL_USER.search(text, max(start - 70, 0), start) else start
