"""A loop as the API and `agnus fix --format json` show it."""

from collections.abc import Iterable
from dataclasses import asdict

from pydantic import BaseModel

from reviews.core.loop_state import LoopState, Outcome, Round, Standing, Tracked
from reviews.core.report import ReportedFinding
from reviews.core.result import Verdict


class LoopFinding(ReportedFinding):
    standing: Standing


class RoundReport(BaseModel):
    """The lists hold fingerprints."""

    round: int
    verdict: Verdict
    summary: str
    new: list[str]
    open: list[str]
    resolved: list[str]
    returned: list[str]
    silenced: list[str]


class LoopReport(BaseModel):
    outcome: Outcome
    reason: str
    rounds: int  # reviews so far
    max_rounds: int  # fixes allowed
    open: list[LoopFinding]  # every blocker that remains, silenced or not
    resolved: list[LoopFinding]
    silenced: list[LoopFinding]
    advice: list[LoopFinding]
    history: list[RoundReport]


def report_of(state: LoopState) -> LoopReport:
    return LoopReport(
        outcome=state.outcome,
        reason=state.reason,
        rounds=len(state.rounds),
        max_rounds=state.max_rounds,
        open=_reported(state.blockers),
        resolved=_reported(state.resolved),
        silenced=_reported(each for each in state.blockers if each.standing is Standing.SILENCED),
        advice=_reported(state.advice),
        history=[round_report(each) for each in state.rounds],
    )


def round_report(one: Round) -> RoundReport:
    fingerprints: dict[str, list[str]] = {standing: [] for standing in Standing}
    for fingerprint, standing in one.standings.items():
        fingerprints[standing].append(fingerprint)
    return RoundReport(round=one.number, verdict=one.verdict, summary=one.summary, **fingerprints)


def _reported(tracked: Iterable[Tracked]) -> list[LoopFinding]:
    return [LoopFinding(**asdict(each.finding), standing=each.standing) for each in tracked]
