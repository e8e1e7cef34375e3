"""What an analyser returns."""

from dataclasses import dataclass

from reviews.pipeline.findings import Finding


class AnalyserFailed(Exception):
    """It crashed or ran out of time, so the review is incomplete."""


@dataclass(frozen=True, kw_only=True)
class Analysis:
    findings: tuple[Finding, ...] = ()
    checked: tuple[str, ...] = ()  # paths
    unchecked: tuple[tuple[str, str], ...] = ()  # a path that it is meant for, and why not
    foreign: tuple[tuple[str, str], ...] = ()  # named like its files, but in another language
