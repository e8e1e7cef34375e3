"""The rules of one review: checking patterns, and holding findings to the rule that they cite."""

from collections.abc import Sequence
from dataclasses import replace

from agnus.diffs import Change, FileDiff
from reviews.analysers.violations import Analysis
from reviews.core.finding import Finding, Reason, Source
from reviews.core.identity import Earlier
from reviews.core.result import RuleUse
from rules.matches import check_patterns, in_reach, unchecked_patterns
from rules.relevance import blocks, for_prompt
from rules.values import RuleStatus, Standard

MAX_SUGGESTION = 600  # characters of a rule's rationale
NO_ROOM = "The blocking rules in scope take over half of the model's window. Narrow their scopes."


class Rulebook:
    def __init__(self, standards: Sequence[Standard]) -> None:
        self._standards = {standard.id: standard for standard in standards}
        self._heirs = {id: standard.id for standard in standards for id in standard.formerly}
        self._used: list[Standard] = []
        self.unchecked: dict[str, str] = {}  # blocking rules in scope, by id, and why

    @property
    def used(self) -> tuple[RuleUse, ...]:
        uses = {RuleUse(id=each.id, version=each.version) for each in self._used}
        return tuple(sorted(uses, key=lambda use: use.id))

    def check(self, change: Change) -> Analysis:
        patterns = [each for each in self._standards.values() if in_reach(each, change.diff.files)]
        self._used += patterns
        findings = (
            Finding(
                file=path,
                line=match.line,
                end_line=match.end_line,
                severity=standard.content.severity,
                category=standard.content.category,
                description=standard.content.statement,
                suggestion=standard.content.rationale[:MAX_SUGGESTION] or None,
                source=Source.RULE,
                rule_id=standard.id,
                curated=standard.curated,
            )
            for standard, path, match in check_patterns(patterns, change)
        )
        unchecked = {}
        for standard, path, reason in unchecked_patterns(patterns, change):
            unchecked[path] = reason
            if blocks(standard):
                self.unchecked[standard.id] = f"A pattern cannot read {path}: {reason}."
        return Analysis(findings=tuple(findings), unchecked=tuple(unchecked.items()))

    def for_prompt(self, files: Sequence[FileDiff], budget: int, most: int) -> list[Standard]:
        chosen, left_out = for_prompt(self._standards.values(), files, budget, most)
        self._used += chosen
        self.unchecked |= dict.fromkeys((each.id for each in left_out), NO_ROOM)
        return chosen

    def as_cited(self, finding: Finding) -> Finding:
        """A rule's severity is its curator's choice. An id that the model made up is dropped."""
        if finding.source is not Source.MODEL or not finding.rule_id:
            return finding
        if not (standard := self._standards.get(finding.rule_id.strip("[]` ").lower())):
            return replace(finding, rule_id=None)
        rule = standard.content
        return replace(
            finding,
            rule_id=standard.id,
            severity=rule.severity,
            category=rule.category,
            curated=standard.curated,
        )

    def inherited(self, earlier: Earlier) -> Earlier:
        """An open finding goes to the rule that took its own rule's place, such as an override."""
        finding = earlier.finding
        if finding.curated and (heir := self._heirs.get(finding.rule_id or "")):
            return replace(earlier, finding=replace(finding, rule_id=heir))
        return earlier

    def objection(self, finding: Finding) -> tuple[Reason, str] | None:
        """Why a finding's rule does not let it be posted."""
        if not (standard := self._standards.get(finding.rule_id or "")):
            withdrawn = Reason.OUT_OF_SCOPE, "Its rule is no longer in force."
            return withdrawn if finding.curated else None
        if not standard.content.covers(finding.file):
            return Reason.OUT_OF_SCOPE, f"The rule {standard.id} does not cover this file."
        if standard.content.status is RuleStatus.SHADOW:
            return Reason.SHADOW, f"The rule {standard.id} is in shadow: recorded, never posted."
        return None
