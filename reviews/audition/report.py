"""An audition as plain data, from which both the JSON and the text are made."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from agnus.gateway import Usage
from agnus.redaction.secrets import mask_secrets
from reviews.audition.cases import Bug, Case, Casebook
from reviews.audition.cast import Player
from reviews.audition.judge import Outcome, Ruling
from reviews.audition.trials import Audition, Trial
from reviews.core.finding import Finding

Report = dict[str, Any]


def listing(book: Casebook) -> Report:
    return {
        "changes": len(book.cases),
        "cases": [_row(case, bug) for case in book.cases for bug in case.bugs],
        "passed_over": dict(book.passed_over.most_common()),
        "notes": book.notes,
    }


def report_of(audition: Audition) -> Report:
    cast, trials, spent = audition.cast, audition.trials, audition.purse.spent
    report = listing(audition.book)
    rulings = [
        {trial.reviewer.name: trial.ruling(index) for trial in trials if trial.case is case}
        for case in audition.book.cases
        for index in range(len(case.bugs))
    ]
    for row, by_model in zip(report["cases"], rulings, strict=True):
        row["outcomes"] = {name: _ruling(ruling) for name, ruling in by_model.items()}
    decided = [
        by_model
        for by_model in rulings
        if all(each.outcome in (Outcome.CAUGHT, Outcome.MISSED) for each in by_model.values())
    ]
    judging = sum((tab.spent for tab in audition.judge.tabs), Usage())
    ran_out = "budget" if audition.purse.closed else None
    return {
        "complete": len(decided) == len(rulings) and all(map(_is_complete, trials)),
        "stopped": "interrupted" if audition.interrupted else ran_out,
        "models": [_totals(each, trials, decided) for each in cast.reviewers],
        "judged_for_all": len(decided),
        "judge": {"name": cast.judge.name, **_spending(judging, cast.judge)},
        "total": {
            **_spending(spent, *cast.reviewers, cast.judge),
            "seconds": round(time.monotonic() - audition.started, 1),
        },
        **report,
        "reviews": [_review(trial) for trial in trials if trial.result or trial.problem],
    }


def _totals(player: Player, trials: Sequence[Trial], decided: list[dict[str, Ruling]]) -> Report:
    own = [trial for trial in trials if trial.reviewer is player]
    whole = [trial.result.findings for trial in own if trial.result and _is_complete(trial)]
    outcomes = Counter(
        trial.ruling(index).outcome for trial in own for index in range(len(trial.case.bugs))
    )
    catchers = [[name for name in each if each[name].finding] for each in decided]
    blocks = [sum(finding.blocks for finding in findings) for findings in whole]
    return {
        "name": player.name,
        **{outcome.value: outcomes[outcome] for outcome in Outcome},
        "caught_alone": catchers.count([player.name]),  # of the bugs judged for all models
        "changes_reviewed": len(whole),
        "changes_blocked": sum(map(bool, blocks)),
        "comments_per_change": round(sum(map(len, whole)) / len(whole), 2) if whole else None,
        "blocks_per_change": round(sum(blocks) / len(whole), 2) if whole else None,
        **_spending(sum((trial.spent for trial in own), Usage()), player),
        "seconds": round(sum(trial.seconds for trial in own), 1),
    }


def _is_complete(trial: Trial) -> bool:
    return bool(trial.result) and not trial.problem


def _review(trial: Trial) -> Report:
    return {
        "model": trial.reviewer.name,
        "head": trial.case.head,
        "verdict": trial.result.verdict if trial.result else "incomplete",
        "problem": trial.problem or None,
        "findings": [_finding(each) for each in trial.result.findings] if trial.result else [],
        **_spending(trial.spent, trial.reviewer),
        "seconds": round(trial.seconds, 1),
    }


def _spending(spent: Usage, *players: Player) -> Report:
    return {
        "input_tokens": spent.input_tokens,
        "cached_tokens": spent.cached_tokens,
        "output_tokens": spent.output_tokens,
        "cost": round(spent.cost, 6) if all(each.priced for each in players) else None,
    }


def _ruling(ruling: Ruling) -> Report:
    finding = ruling.finding and _finding(ruling.finding)
    return {"outcome": ruling.outcome, "reason": ruling.reason, "finding": finding}


def _finding(finding: Finding) -> Report:
    shown = ("file", "line", "severity", "blocks", "source", "description")
    return {name: getattr(finding, name) for name in shown}


def _row(case: Case, bug: Bug) -> Report:
    return {
        "fix": bug.fix,
        "subject": mask_secrets(bug.subject),
        "base": case.base,
        "head": case.head,
        "title": mask_secrets(case.title),
        "changed_lines": case.changed_lines,
        "places": [asdict(place) for place in bug.places],
    }
