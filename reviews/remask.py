"""Masking again what an older masker let through, while each finding keeps its identity.

It works on stored JSON, not on today's classes, so that a migration can call it.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from agnus.diffs import Change, Diff, TextTree, format_diff, parse_diff
from agnus.errors import BadInput
from agnus.redaction.secrets import MASK, holds_mask, mask_patch, mask_path, mask_secrets
from reviews.analysers.secrets.scan import mask_change
from reviews.core.listing import Listing
from reviews.core.marks import origin, translated_marks

Json = dict[str, Any]
Mask = Callable[[str, str], str]  # of a text, and the path that it is from

# Other strings are paths, hashes, names of models and the like, which lose only tokens and cards.
_PROSE = re.compile(
    r"description|suggestion|evidence|detail|overview|summary|reason|error|target|outcome|gaps"
    r"|text|caveat|\w+_note|\w+_problems|silencers"
)
_AN_ID = re.compile(r"[\da-f-]+")
_BY_PATH = ("files", "renamed")
_PART_OF_A_VALUE = re.compile(rf"{re.escape(MASK)}[<;&,(\[{{]\S")


def remasked(value: Any, key: str = "", mask: Mask = mask_secrets) -> Any:
    """Any stored JSON, or a row as a dictionary. `key` is its name."""
    if isinstance(value, list):
        return [remasked(each, key, mask) for each in value]
    if isinstance(value, str):
        if _PROSE.fullmatch(key):
            return mask(value, "")
        return value if _AN_ID.fullmatch(value) else mask_path(value)
    if not isinstance(value, dict):
        return value
    if key in _BY_PATH:
        return {mask_path(path): remasked(each, "", mask) for path, each in value.items()}
    inherited = key if key == "silencers" else ""
    result = {name: remasked(each, inherited or name, mask) for name, each in value.items()}
    if "code" in value and "file" in value:
        result |= _with_code(value, mask(value["code"], value["file"]), mask)
    return result


def _with_code(finding: Json, code: str, mask: Mask) -> Json:
    fields: Json = {"code": code}
    # Applying masked code would overwrite the real value with the mask.
    if (fix := finding.get("replacement")) and holds_mask(mask(fix, finding["file"])):
        fields["replacement"] = None
    if finding.get("source") == "scanner":
        # A digest of part of a value would pass for that of another secret.
        parts = len(_PART_OF_A_VALUE.findall(finding["code"]))
        was_cut = parts > len(_PART_OF_A_VALUE.findall(code))
        fields["evidence"] = None if was_cut else finding.get("evidence")
    return fields


class RemaskedReview:
    """A stored diff is the context in which the next review will see a finding's code."""

    def __init__(self, diff: str) -> None:
        old = Diff()
        with suppress(BadInput):
            old = parse_diff(diff) if diff else old
        new, masker = mask_change(Change(diff=old, before=TextTree({}), after=TextTree({})))
        self._mask: Mask = masker.mask
        self._files = {a.path: (a, b) for a, b in zip(old.files, new.diff.files, strict=True)}
        self._listings = cache(lambda path: [Listing(path, None, f) for f in self._files[path]])
        self.diff = diff if new.diff == old else format_diff(new.diff)
        if not old.files:
            self.diff = mask_patch(diff)

    def prose(self, text: str) -> str:
        return self._mask(text, "")

    def result(self, stored: Json) -> Json:
        result: Json = remasked(stored, mask=self._mask)
        for name in ("findings", "resolved"):
            result[name] = list(map(self.finding, stored.get(name, ())))
        for was, now in zip(
            stored.get("suppressed", ()), result.get("suppressed", ()), strict=True
        ):
            now["finding"] = self.finding(was["finding"])
        marks: dict[str, dict[str, str]] = defaultdict(dict)
        for old, new in self._files.values():
            marks[origin(new)] = translated_marks(old, new)
        for path, seen in result.get("coverage", {}).get("files", {}).items():
            seen[:] = [marks[path].get(mark, mark) for mark in seen]
        return result

    def finding(self, stored: Json) -> Json:
        """Its fingerprint and signature are names, and stay. What it is found again by follows."""
        finding: Json = remasked(stored, mask=self._mask)
        if stored["file"] not in self._files:
            return finding
        old, new = self._listings(stored["file"])
        first, last = stored["line"], stored.get("end_line") or stored["line"]
        if old.surroundings(first) == stored["surroundings"]:
            finding["surroundings"] = new.surroundings(first)
        if first in old.lines and old.code(first, last) == stored["code"]:
            finding |= _with_code(stored, new.code(first, last), self._mask)
            # Lines that differed only in a value are equal now.
            twins = {*new.lines_like(finding["code"])} - {*old.lines_like(stored["code"])}
            finding["twins"] = stored.get("twins", 0) + len(twins)
            finding["occurrence"] += sum(number < first for number in twins)
        return finding
