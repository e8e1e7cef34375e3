"""Rules as files, and changes to them as patches."""

import difflib
import re
from dataclasses import asdict

import yaml

from agnus.diffs.paths import quote
from agnus.diffs.text import BOM
from agnus.errors import Conflict
from rules.values import RuleContent
from rules.vault.loader import FOLDER, settle_ids
from rules.vault.values import Bullet, Entry, Home

# Written as they are, these would be read back as line breaks or as a damaged file.
_NEEDS_ESCAPES = re.compile("[\x85\u2028\u2029\ufffd]")
_MARKER = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)*(?:\[[ xX]\] )?")


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if _NEEDS_ESCAPES.search(text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def rule_file(id: str, content: RuleContent, home: Home | None = None) -> str:
    keys = {"id": id, **asdict(home or Home()), **content.model_dump(mode="json")}
    text = yaml.dump(
        {key: value for key, value in keys.items() if value},
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        width=96,
    )
    return "---\n{}---\n".format(text.replace("\ufffd", r"\uFFFD"))


def patch_for(path: str, saved: str, rule_key: str, content: RuleContent) -> str:
    """A diff for `git apply`. `saved` is the file with its BOM and line endings."""
    mark = BOM if saved.startswith(BOM) else ""
    text = saved.removeprefix(mark)
    entry = _find(path, text, rule_key)
    if entry.content == content:
        return ""
    ending = "\r\n" if "\r\n" in text else "\n"
    own_file = rule_file(rule_key, content)
    if not entry.bullet:
        return _diff(path, saved, mark + own_file.replace("\n", ending))
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    reworded = _reworded(lines, entry.bullet, rule_key, content.statement)
    # Reading it back shows whether the bullet alone can carry the change.
    if any((each.id, each.content) == (rule_key, content) for each in _entries(path, reworded)):
        return _diff(path, saved, mark + reworded)
    gone = {number for part in entry.bullet.parts for number in part}
    if not lines[last := max(gone)].strip() and lines[min(gone) - 1].strip():
        gone.remove(last)  # the blank line that ends the list
    rest = "".join(line for number, line in enumerate(lines) if number not in gone)
    new_path = f"{FOLDER}/{rule_key}.md"
    if new_path.lower() == path.lower():
        new_path = f"{FOLDER}/{entry.spare_id}.md"
    return _diff(path, saved, mark + rest) + _diff(new_path, None, own_file)


def _entries(path: str, text: str) -> tuple[Entry, ...]:
    # As in `loader`, the markdown parser loads only when it is needed.
    from rules.vault.reader import read_file

    return read_file(path, text).entries


def _find(path: str, text: str, key: str) -> Entry:
    entries = _entries(path, text)
    spare = next((entry for entry in entries if entry.spare_id == key), None)
    if entry := spare or settle_ids(entries)[0].get(key):
        return entry
    raise Conflict(f"{path} no longer holds the rule {key}.")


def _reworded(lines: list[str], bullet: Bullet, key: str, statement: str) -> str:
    """The comment keeps the id, which would otherwise follow the wording."""
    start, stop = bullet.statement.start, bullet.statement.stop
    marker = _MARKER.match(lines[start])
    ending = lines[stop - 1][len(lines[stop - 1].rstrip("\r\n")) :]
    words = statement.removeprefix(bullet.lead)
    line = f"{marker[0] if marker else ''}{words} <!-- id: {key} -->{ending}"
    return "".join([*lines[:start], line, *lines[stop:]])


def _diff(path: str, before: str | None, after: str) -> str:
    old, new = quote(f"a/{path}"), quote(f"b/{path}")
    head = [f"diff --git {old} {new}\n", *["new file mode 100644\n"] * (before is None)]
    was, now = (re.findall(r"[^\n]*\n|[^\n]+", side) for side in (before or "", after))
    lines = difflib.unified_diff(was, now, "/dev/null" if before is None else old, new)
    unended = "\n\\ No newline at end of file\n"
    return "".join(head + [line if line.endswith("\n") else line + unended for line in lines])
