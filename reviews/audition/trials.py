"""Reviewing each case with each model, and having the findings judged."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from agnus.config import Budget, ReviewSettings
from agnus.errors import BadInput
from agnus.gateway import Gateway, Usage
from agnus.git.process import GitFailed
from agnus.git.worktree import Worktree
from reviews.audition.cases import Case, Casebook
from reviews.audition.cast import SPENT, Cast, Player, Purse, Tab
from reviews.audition.judge import Judge, Outcome, Ruling
from reviews.core.result import Result
from reviews.local import local_request, worktree_change
from reviews.pipeline.review import review_change


@dataclass(kw_only=True)
class Trial:
    """One model's review of one case. It is filled in as the audition goes."""

    case: Case
    reviewer: Player
    result: Result | None = None
    problem: str = ""  # why the review is incomplete
    spent: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    rulings: list[Ruling] = field(default_factory=list)  # in the order of the case's bugs

    def ruling(self, index: int) -> Ruling:
        if self.problem:
            return Ruling(outcome=Outcome.INCOMPLETE, reason=self.problem)
        if index < len(self.rulings):
            return self.rulings[index]
        return Ruling(outcome=Outcome.UNJUDGED if self.result else Outcome.NOT_RUN)


class Audition:
    def __init__(self, worktree: Worktree, book: Casebook, cast: Cast, budget: Budget) -> None:
        self._worktree, self.book, self.cast = worktree, book, cast
        self.purse = Purse(budget)
        self.judge = Judge(cast.judge, worktree, self.purse)
        self.interrupted = False
        self.started = time.monotonic()
        # Case by case, so that a run that stops early has still compared like with like.
        self.trials = [
            Trial(case=case, reviewer=by) for case in book.cases for by in cast.reviewers
        ]

    def run(self, done: Callable[[], None]) -> None:
        for trial in self.trials:
            if self.purse.closed:
                return
            settings = self._review(trial)
            if settings and trial.result and not trial.problem:
                for bug in trial.case.bugs:
                    ruling = self.judge.rule(bug, trial.result, settings)
                    if self.interrupted:
                        return
                    trial.rulings.append(ruling)
            done()

    def interrupt(self) -> None:
        """For another thread to call. What is under way is dropped."""
        self.interrupted = self.purse.closed = True

    def _review(self, trial: Trial) -> ReviewSettings | None:
        """Returns the settings that it had."""
        case, config = trial.case, trial.reviewer.config
        tab, started = Tab(self.purse), time.monotonic()
        try:
            with worktree_change(self._worktree, case.base, case.head) as local:
                request = local_request(local, config)
                gateway = Gateway(config, ledger=tab)
                gateway = gateway.routed(key=case.base, tags=request.gateway.tags)
                result, _ = review_change(replace(request, gateway=gateway))
        except (BadInput, GitFailed) as error:  # such as an `.agnus.yml` that was invalid then
            trial.problem = str(error)
            return None
        finally:
            trial.spent, trial.seconds = tab.spent, time.monotonic() - started
        if not self.interrupted:
            # A refused check of a finding leaves no gap, yet it changes what is posted.
            trial.problem = SPENT if self.purse.closed else " ".join(result.receipt.gaps)
            trial.result = result
        return request.settings
