"""Comments that turn a check off, and which of them reach a finding's code."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reviews.core.finding import Finding, Source
from reviews.core.listing import Listing, normalised

_WHOLE_FILE = re.compile(
    r"(?:ruff|flake8): ?(?:noqa|disable|file-ignore)|mypy: ?(?:ignore-errors|disable-error-code)"
    r"|pylint: ?skip-file|^# ?pylint: ?disable=|^# ?type: ?ignore|[eo][sx]lint-disable(?!-)"
    r"|deno-lint-ignore-file|biome-ignore-(?:all|start)|@ts-nocheck",
    re.IGNORECASE,
)
_NEARBY = re.compile(
    r"\b(?:noqa|nosec|nosemgrep|nolint|nosonar|(?:type|pyright|ty|ruff): ?ignore|pylint: ?disable"
    r"|[eo][sx]lint-disable|(?:deno-lint|biome|ast-grep|ts)-ignore|ts-expect-error|rubocop:disable"
    r"|shellcheck disable|allowlist[ -](?:nextline[ -])?secret"
    r"|(?:git|better)leaks:allow|kingfisher:ignore)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"#|//|/\*")
_INNER_COMMENT = re.compile(r"/\*[^*]{0,200}\*/")
_BLANKET = re.compile(
    r"\bnoqa\b(?!: ?[A-Z])|(?:eslint-disable(?:-next)?-line|ast-grep-ignore) *(?:--|\*/|$)",
    re.IGNORECASE,
)
_NOQA_CODES = re.compile(r"noqa: ?((?:[A-Z]+\d+[, ]*)+)")


@dataclass(frozen=True, kw_only=True)
class Silencer:
    comment: str
    line: int  # where the code that it covers starts
    whole_file: bool = False


class Silencers:
    """Those of one file."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._whole_file: list[str] = []
        self._by_line: dict[int, list[str]] = defaultdict(list)
        for number, text in listing.lines.items():
            if start := _COMMENT.search(text):
                self._note(number, text, start.start())
        self._over_code: dict[tuple[str, ...], list[Silencer] | None] = {}

    def _note(self, number: int, text: str, start: int) -> None:
        comment = text[start:].strip()
        if _WHOLE_FILE.search(text.rstrip()):
            self._whole_file.append(comment)
        elif _NEARBY.search(comment):
            self._by_line[number].append(comment)
            if not _bare(text).strip("{}") or "next-line" in comment:
                self._by_line[number + 1].append(comment)

    def over(self, finding: Finding) -> list[Silencer]:
        """Those over the flagged code, wherever it still stands with only its comments changed."""
        if not (self._whole_file or self._by_line):
            return []
        code = tuple(map(_bare, finding.code.split("\n")))
        if code not in self._over_code:
            self._over_code[code] = self._search(code)
        found = self._over_code[code]
        if found is None:
            # The line was reworded too. The comment applies if it names the rule, or all rules.
            same = self._by_surroundings.get(finding.surroundings, [])
            found = [each for each in self._nearby(same, 0) if _covers(each.comment, finding)]
        found = [each for each in found if not _is_for_other_rules(each.comment, finding)]
        return sorted(found, key=lambda each: (each.whole_file, abs(each.line - finding.line)))

    def _search(self, code: tuple[str, ...]) -> list[Silencer] | None:
        """None if the code is gone."""
        extra = len(code) - 1
        starts = [
            start
            for start in (self._starts.get(code[0], []) if any(code) else [])
            if tuple(map(_bare, self._listing.code(start, start + extra).split("\n"))) == code
        ]
        found = [*self._nearby(starts, extra)]
        for comment in self._whole_file:
            found += [Silencer(comment=comment, line=start, whole_file=True) for start in starts]
        return found if starts else None

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for number, text in self._listing.lines.items():
            starts[_bare(text)].append(number)
        return starts

    @cached_property
    def _by_surroundings(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number in self._by_line:
            numbers[self._listing.surroundings(number)].append(number)
        return numbers

    def _nearby(self, starts: list[int], extra: int) -> Iterator[Silencer]:
        for start in starts:
            for number in range(start, start + extra + 1):
                yield from (Silencer(comment=c, line=start) for c in self._by_line.get(number, ()))


def _bare(line: str) -> str:
    return normalised(_COMMENT.split(_INNER_COMMENT.sub("", line), maxsplit=1)[0])


def _covers(comment: str, finding: Finding) -> bool:
    rule = finding.rule_id
    return bool(rule and (rule in comment or _BLANKET.search(comment)))


def _is_for_other_rules(comment: str, finding: Finding) -> bool:
    listed = _NOQA_CODES.search(comment)
    if not listed or finding.source is not Source.STATIC or len(_NEARBY.findall(comment)) > 1:
        return False
    return not any(code in (finding.rule_id or "") for code in re.findall(r"\w+", listed[1]))
