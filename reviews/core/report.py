"""A review as the API and `agnus review --format json` show it."""

from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from agnus.vocabulary import Category, Severity
from reviews.core.finding import Source
from reviews.core.result import Receipt, Result, Verdict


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
    receipt: Receipt | None = None


def report_of(outline: ReviewOutline, result: Result | None) -> ReviewReport:
    details: dict[str, Any] = {}
    if result:
        details = {
            "findings": map(asdict, result.findings),
            "suppressed": [asdict(each.finding) | vars(each) for each in result.suppressed],
            "resolved": map(asdict, result.resolved),
            "receipt": result.receipt,
        }
    return ReviewReport(**dict(outline), **details)
