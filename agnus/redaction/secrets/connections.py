"""Credentials that are known by their place: in a URL, a header or a command line."""

import re
from collections.abc import Iterator

from agnus.redaction.secrets.lookalikes import is_ordinary, is_reference
from agnus.redaction.secrets.randomness import is_random
from agnus.redaction.secrets.suspect import Clue, Suspect

# A generated password can hold `/` and `@`, so the host is what follows the last `@`.
_URL = re.compile(r"""://[^\s:/@"']{0,128}+:((?:(?!://)[^\s"']){1,512})@(?=[\w\[${<%])""")
_PORT_AND_PATH = re.compile(r"(?:\d{2,5}|\$?\{[^}]*\}|\$\w+|%[sd])[/?,]")
_ADDRESS = re.compile(r"@(?:tcp|unix)\(")
_BEFORE_ADDRESS = re.compile(r"""[\w.-]:([^\s"'`]{1,200})\Z""")
_USER_ALONE = re.compile(r"://([\w-]{16,200}+)@")
_AFTER_A_USER = re.compile(r"""(?:admin|root|postgres)["'][,:] ?["']([^\s"'\\]{8,128}+)["']""")
_HEADER = re.compile(r"(?:[Bb]earer|[Bb]asic|[Tt]oken) ([\w.~+/=-]{12,}+)")
_SHORT_FLAG = re.compile(
    r"""-(?<=[\s"']-)(?:[pPaw](?:["'], ?| )?|(?:u|-user)[ =]?["']?[^\s:"']{1,64}:)\\?["']?"""
    r"""([^\s"'`\\]{4,512})"""
)
_CLIENT = re.compile(
    r"\b(?:mysql\w*|mariadb|mongo\w*|redis-cli|sshpass|sqlcmd|ldap\w+|curl|login|mosquitto\w+)\b"
)


def find_in_connections(text: str) -> Iterator[Suspect]:
    for url in _URL.finditer(text):
        password = url[1]
        is_path = _PORT_AND_PATH.match(password) or ("/" in password and is_ordinary(password))
        if not (is_path or is_reference(password)):
            yield Suspect(start=url.start(1), end=url.end(1), clue=Clue.URL)
    for address in _ADDRESS.finditer(text):
        found = _BEFORE_ADDRESS.search(text, max(address.start() - 200, 0), address.start())
        if found and not is_reference(found[1]):
            yield Suspect(start=found.start(1), end=found.end(1), clue=Clue.PASSWORD)
    for pattern in (_HEADER, _USER_ALONE, _AFTER_A_USER):
        for found in pattern.finditer(text):
            if is_random(found[1], length=10):
                yield Suspect(start=found.start(1), end=found.end(1), clue=Clue.HINT)
    for flag in _SHORT_FLAG.finditer(text):
        command = text[max(flag.start() - 200, 0) : flag.start()].replace("\\\n", " ")
        if _CLIENT.search(command.rpartition("\n")[2]) and _may_be_a_password(flag[1]):
            yield Suspect(start=flag.start(1), end=flag.end(1), clue=Clue.PASSWORD)


def _may_be_a_password(value: str) -> bool:
    """The same flags also give ports."""
    return not (is_ordinary(value) or is_reference(value) or re.fullmatch(r"[\d.:]+", value))
