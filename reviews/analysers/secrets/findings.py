"""The reporter: findings for the secrets that a change adds."""

import re
from collections.abc import Iterator, Set

from agnus.diffs import FileDiff
from agnus.redaction.digests import keyed_digest
from agnus.redaction.secrets.catalogue import find_catalogued
from agnus.redaction.secrets.files import is_fixture
from agnus.redaction.secrets.formats import WEB_TOKEN
from agnus.redaction.secrets.paths import STAND_IN
from agnus.redaction.secrets.suspect import Clue, Suspect
from agnus.vocabulary import Category, Severity
from reviews.analysers.secrets.certainty import Side, severity_of
from reviews.core.finding import Finding, Source

REVOKE = (
    "Revoke it, as it stays in the history, and read the new one from the environment or a "
    "secret store."
)
ALLOWED = f"A comment declares it harmless, so it does not block. If it is real: {REVOKE}"
_IN_A_FIXTURE = f"It is in a test or an example, so it does not block. If it is real: {REVOKE}"
_ALLOWS = re.compile(r"allowlist[ -]secret|(?:gitleaks|betterleaks):allow|kingfisher:ignore", re.I)
_ALLOWS_NEXT = re.compile(r"allowlist[ -]nextline[ -]secret", re.IGNORECASE)
_KINDS = {Clue.PRIVATE_KEY: "private key", Clue.URL: "password in a URL"}
_CERTAIN = (Clue.FORMAT, Clue.PRIVATE_KEY)


def findings_in(side: Side, old_values: Set[str]) -> list[Finding]:
    """At most one for a line, and one for a private key."""
    findings: dict[int, Finding] = {}
    blocks = set()
    allowed: dict[int, bool] = {}
    for suspect in _added(side, old_values):
        if suspect.block_start in blocks or not (severity := severity_of(suspect, side)):
            continue
        at = suspect.start
        if suspect.block_start is not None:
            blocks.add(suspect.block_start)
            at = at if side.line_at(suspect.block_start).old else suspect.block_start
        line = side.line_at(at)
        number, advice = line.new or 0, REVOKE
        if number not in allowed:
            allowed[number] = bool(_ALLOWS.search(line.text) or _ALLOWS_NEXT.search(side.above(at)))
        if severity.blocks and is_fixture(side.path) and not _is_a_providers(suspect, side):
            severity, advice = Severity.WARNING, _IN_A_FIXTURE
        elif severity.blocks and allowed[number]:
            severity, advice = Severity.WARNING, ALLOWED
        if number in findings and findings[number].severity.rank <= severity.rank:
            continue
        is_certain = suspect.clue in _CERTAIN and suspect.kind != WEB_TOKEN
        kind = suspect.kind or _KINDS.get(suspect.clue, "credential")
        findings[number] = Finding(
            file=side.path,
            line=number,
            severity=severity,
            category=Category.SECURITY,
            description=f"This line {'adds' if is_certain else 'seems to add'} a secret to the "
            f"repository ({kind}).",
            suggestion=advice,
            evidence=f"value {keyed_digest('secret', side.value(suspect))[:8]}",
            source=Source.SCANNER,
            rule_id=f"secret-{kind.lower().replace(' ', '-')}",
        )
    return [findings[number] for number in sorted(findings)]


def _is_a_providers(suspect: Suspect, side: Side) -> bool:
    """Anyone can make a private key for a test, but not one of a Google service account."""
    if suspect.clue is Clue.PRIVATE_KEY:
        return side.text.find(".gserviceaccount.com", suspect.end, suspect.end + 4000) >= 0
    return suspect.clue is Clue.FORMAT


def _added(side: Side, old_values: Set[str]) -> list[Suspect]:
    """Formats first. What is known by its format is not judged again by its name."""
    new = [
        each
        for each in side.suspects
        if not side.line_at(each.start).old and side.value(each) not in old_values
    ]
    known = [each for each in new if each.clue in _CERTAIN]
    ends = {each.end for each in known}
    known += find_catalogued(side.text, (each for each in new if each.end not in ends))
    ends = {each.end for each in known if each.clue in _CERTAIN}
    return [*known, *(each for each in new if each.clue not in _CERTAIN and each.end not in ends)]


def findings_in_path(file: FileDiff, old_stand_ins: Set[str]) -> Iterator[Finding]:
    for stand_in in STAND_IN.finditer(file.path):
        if stand_in[0] not in old_stand_ins:
            is_card = bool(stand_in[1])
            yield Finding(
                file=file.path,
                line=0,
                severity=Severity.WARNING if is_card else Severity.CRITICAL,
                category=Category.SECURITY,
                description=f"This file's path holds {'a card number' if is_card else 'a token'}.",
                suggestion="Rename the file." + ("" if is_card else f" {REVOKE}"),
                evidence=f"value {stand_in[2]}",
                source=Source.SCANNER,
                rule_id="secret-in-a-path",
            )
