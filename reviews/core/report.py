"""A review as the API and `agnus review` show it: as data, text, or a tool's report."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from importlib.metadata import version
from typing import Any
from urllib.parse import quote
from uuid import UUID

from pydantic import BaseModel

from agnus.vocabulary import Category, Severity
from reviews.core.finding import Source
from reviews.core.result import Receipt, Result, Verdict, named
from reviews.core.walkthrough import Walkthrough

_SARIF_LEVELS = {Severity.WARNING: "warning", Severity.INFO: "note"}
_GITLAB_SEVERITIES = {
    Severity.CRITICAL: "blocker",
    Severity.ERROR: "critical",
    Severity.WARNING: "minor",
    Severity.INFO: "info",
}
# A model or a file name could otherwise send escape codes to the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    SUPERSEDED = "superseded"
    FAILED = "failed"


class ReportedFinding(BaseModel):
    id: UUID
    file: str
    line: int
    end_line: int | None
    severity: Severity
    category: Category
    description: str
    suggestion: str | None
    replacement: str | None
    evidence: str | None
    related_file: str = ""
    related_line: int = 0
    confidence: float | None
    score: float | None = None
    posting_probability: float = 1
    source: Source
    rule_id: str | None
    inline: bool
    dismissed_by: str = ""
    fingerprint: str
    signature: str

    @property
    def check_name(self) -> str:
        return self.rule_id or f"{self.source}/{self.category}"

    @property
    def message(self) -> str:
        return " ".join(filter(None, [self.description, self.suggestion]))


class SuppressedFinding(ReportedFinding):
    reason: str
    detail: str


class ReviewOutline(BaseModel):
    id: UUID
    repository: str | None = None
    pr_number: int | None = None
    head_sha: str | None = None
    dry_run: bool = False
    status: Status
    verdict: Verdict | None = None
    summary: str = ""
    created_at: datetime


class ReviewReport(ReviewOutline):
    findings: list[ReportedFinding] = []
    suppressed: list[SuppressedFinding] = []
    resolved: list[ReportedFinding] = []
    walkthrough: Walkthrough = Walkthrough()
    receipt: Receipt | None = None


def report_of(outline: ReviewOutline, result: Result | None) -> ReviewReport:
    details: dict[str, Any] = {}
    if result:
        details = {
            "findings": map(asdict, result.findings),
            "suppressed": [asdict(each.finding) | vars(each) for each in result.suppressed],
            "resolved": map(asdict, result.resolved),
            "walkthrough": result.walkthrough,
            "receipt": result.receipt,
        }
    return ReviewReport(**dict(outline), **details)


def as_text(report: ReviewReport) -> str:
    return "\n".join(_CONTROL.sub(" ", line) for line in _text_lines(report))


def _text_lines(report: ReviewReport) -> Iterator[str]:
    for finding in report.findings:
        rule = f" [{finding.rule_id}]" if finding.rule_id else ""
        yield f"{finding.file}:{finding.line}: {finding.severity}: {finding.description}{rule}"
        if finding.related_file:
            yield f"    See {finding.related_file}:{finding.related_line}."
        if finding.suggestion:
            yield f"    {finding.suggestion}"
        yield from (f"    | {line}" for line in (finding.replacement or "").splitlines())
        yield ""
    yield f"{report.verdict or report.status}: {report.summary}".strip()
    yield from (f"Not met: {each}" for each in report.walkthrough.unmet)
    if receipt := report.receipt:
        held_back = Counter(each.reason.replace("_", " ") for each in report.suppressed)
        yield from [f"Compared with {receipt.base}."] if receipt.base else []
        yield f"Files covered: {len(receipt.files_covered)}."
        yield from (f"Skipped ({why}): {paths}." for why, paths in named(receipt.files_skipped))
        if tools := Counter(each.tool for each in receipt.lookups):
            yield f"Tool calls: {', '.join(f'{n} {tool}' for tool, n in tools.items())}."
        yield from filter(None, [receipt.tools_note])
        if held_back:
            yield f"Findings held back: {', '.join(f'{n} {why}' for why, n in held_back.items())}."
        yield from (f"A rule did not load. {problem}" for problem in receipt.rule_problems)
        if any(path.lower().startswith(".agnus") for path in receipt.files_covered):
            yield "Settings and rules come from the base branch: changes to them apply once merged."
        for run in receipt.analysers:
            for why, paths in named((*run.unchecked, *run.foreign)):
                yield f"{run.name} did not check {paths}: {why}"


def as_json(report: BaseModel) -> str:
    # In ASCII, so that it is valid whatever the terminal's encoding.
    return json.dumps(report.model_dump(mode="json"), indent=2)


def as_sarif(report: ReviewReport) -> str:
    results = [_sarif_result(finding) for finding in report.findings]
    rules = [{"id": rule} for rule in sorted({result["ruleId"] for result in results})]
    complete = report.verdict in ("pass", "fail")
    notes = [] if complete else [{"level": "error", "message": {"text": report.summary}}]
    run = {
        "tool": {"driver": {"name": "Agnus", "version": version("agnus"), "rules": rules}},
        "invocations": [{"executionSuccessful": complete, "toolExecutionNotifications": notes}],
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(finding: ReportedFinding) -> dict[str, Any]:
    related = [finding.related_file] if finding.related_file else []
    return {
        "ruleId": finding.check_name,
        "level": _SARIF_LEVELS.get(finding.severity, "error"),
        "message": {"text": finding.message},
        "locations": [_sarif_place(finding.file, finding.line, finding.end_line)],
        "relatedLocations": [_sarif_place(path, finding.related_line, None) for path in related],
        "partialFingerprints": {"agnus/v1": finding.fingerprint},
    }


def _sarif_place(path: str, line: int, end_line: int | None) -> dict[str, Any]:
    region = {"startLine": max(line, 1), "endLine": end_line or max(line, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": region}}


def as_code_quality(report: ReviewReport) -> str:
    """GitLab's report. It has no place for a verdict, and an empty one would read as a pass."""
    issues = [
        {
            "description": each.message,
            "check_name": each.check_name,
            "fingerprint": each.fingerprint,
            "severity": _GITLAB_SEVERITIES[each.severity],
            "location": {"path": each.file, "lines": {"begin": max(each.line, 1)}},
        }
        for each in report.findings
    ]
    if report.verdict not in ("pass", "fail"):
        gap = {
            "description": f"The review is incomplete. {report.summary}",
            "check_name": "agnus/incomplete",
            "fingerprint": "incomplete",
            "severity": "major",
            "location": {"path": ".", "lines": {"begin": 1}},
        }
        issues.append(gap)
    return json.dumps(issues, indent=2)


FORMATS = {"text": as_text, "json": as_json, "sarif": as_sarif, "gitlab": as_code_quality}
