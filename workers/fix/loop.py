"""Review the working tree, run the coder, and review again."""

from collections.abc import Sequence
from dataclasses import replace

from agnus.config import OperatorConfig
from agnus.diffs import Diff
from agnus.errors import BadInput, TryLater
from agnus.git.worktree import Worktree
from reviews.core.loop_state import LoopState, Outcome, advance, escalate
from reviews.core.request import History
from reviews.core.result import Result
from reviews.fix_loop.report import as_text, instructions_for, round_report
from reviews.local import local_request, worktree_change
from reviews.pipeline.review import review_change
from rules.values import Standard
from workers.fix.coder import Coder, how_it_ended
from workers.fix.output import how_to_restore, round_line, say


class LocalLoop:
    def __init__(
        self,
        worktree: Worktree,
        base_sha: str,
        coder: Coder,
        max_rounds: int,
        stored_rules: Sequence[Standard] = (),
        config: OperatorConfig | None = None,
    ) -> None:
        self._worktree, self._base_sha, self._coder = worktree, base_sha, coder
        self._stored_rules, self._config, self._history = stored_rules, config, History()
        self.state = LoopState(max_rounds=max_rounds)
        self.rounds: list[tuple[Result, Diff]] = []  # each diff has its secrets masked
        self.saved: str | None = None  # the ref that holds the files as they were

    def run(self) -> None:
        self._review()
        if self.state.outcome is Outcome.RUNNING:
            self.saved = self._worktree.save()
            say(how_to_restore(self.saved))
        while self.state.outcome is Outcome.RUNNING:
            try:
                if failure := self._fix():
                    self.state = escalate(self.state, failure)
                else:
                    self._review()
            except (BadInput, TryLater) as error:
                # What the coder left is at fault, and the user still needs the report.
                self.state = escalate(self.state, f"The fix could not be reviewed. {error}")

    def _review(self) -> None:
        with worktree_change(self._worktree, self._base_sha) as local:
            request = local_request(local, self._config, self._stored_rules)
            request = replace(
                request, history=self._history, converging=bool(self.rounds), for_agent=True
            )
            result, diff = review_change(request)
        self.rounds.append((result, diff))
        self._history, self.state = self._history.after(result), advance(self.state, result)
        say(round_line(round_report(self.state.rounds[-1])))

    def _fix(self) -> str | None:
        """Why there is nothing to review, if that is so."""
        say(f"Fix {len(self.rounds)} of at most {self.state.max_rounds}: running the coder.")
        before = self._worktree.content_id()
        status = self._coder.run(as_text(instructions_for(self.state)), self._worktree.root)
        changed = self._worktree.content_id() != before
        if status is None:
            edits = " Its edits are still in place, and were not reviewed." if changed else ""
            return f"The coder timed out after {self._coder.timeout:g} s and was stopped.{edits}"
        if not changed:
            return f"{how_it_ended(status)} and changed nothing."
        if status:
            say(f"The coder exited with status {status}, but changed files. Reviewing them.")
        return None
