"""In a credential file every value is masked. Names and structure stay."""

import re
from collections.abc import Iterator

from agnus.redaction.secrets.lookalikes import is_reference
from agnus.redaction.secrets.suspect import Clue, Suspect

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_ENTRY = re.compile(
    r"""(?:[#;-] ?)?(?:export |set )?"?(?://[^\s=]{1,200}|[A-Za-z_@][\w.:@-]{0,100}?)"?"""
    r"""[ \t]{0,40}(?:=(?!=*$)|=(?<![\w+/]{24}=)$|:(?:[ \t]|$)|(?<="):)[ \t]*"""
)
_STRUCTURE = re.compile(r"[#;].*|\[[\w .\"-]*\]|-----[A-Z\d ]+-----|\W+")
_QUOTED = re.compile(r"""(["'])(.*)\1,?(?:\s+#.*)?""")
_SETTING = re.compile(r"\d{1,5},?|(?i:true|false|null),?|[\[{(|>-]*|\[secret\]")
_NETRC_KEYWORDS = frozenset({"machine", "default", "login", "password", "account", "macdef"})


def find_values(text: str, path: str) -> Iterator[Suspect]:
    for line in _LINE.finditer(text):
        if path.endswith("netrc"):
            words = () if line[0].startswith("#") else re.finditer(r"\S+", line[0])
            for word in (each for each in words if each[0] not in _NETRC_KEYWORDS):
                yield Suspect(start=line.start() + word.start(), end=line.start() + word.end())
        elif path.endswith("pgpass") and len(fields := line[0].split(":", 4)) == 5:
            yield Suspect(start=line.end() - len(fields[4]), end=line.end(), clue=Clue.PASSWORD)
        elif entry := _ENTRY.match(line[0]):
            yield from _value(text, line.start() + entry.end(), line.end())
        elif not _STRUCTURE.fullmatch(line[0]):
            yield from _value(text, *line.span())


def _value(text: str, start: int, end: int) -> Iterator[Suspect]:
    if quoted := _QUOTED.fullmatch(text, start, end):
        start, end = quoted.span(2)
    value = text[start:end]
    is_slot = value.startswith(("$", "{{")) and is_reference(value)
    if not (is_slot or _SETTING.fullmatch(value)):
        yield Suspect(start=start, end=end)
