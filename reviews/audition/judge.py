"""Whether a review named the same fault that was fixed or labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from agnus.config import ReviewSettings
from agnus.diffs import Change, Diff, TextTree, format_diff
from agnus.gateway import Gateway, ModelFailed, Prompt, UnusableReply
from agnus.gateway.json_replies import object_with, strict_object
from agnus.git.changes import open_change
from agnus.git.process import GitFailed
from agnus.git.worktree import Worktree
from agnus.text_templates import text_templates
from reviews.analysers.secrets.scan import scan_secrets
from reviews.audition.cases import Bug
from reviews.audition.cast import Player, Purse, Tab
from reviews.audition.fixes import product_files
from reviews.audition.history import local_git
from reviews.core.finding import Finding
from reviews.core.result import Result
from reviews.pipeline.analyse.selection import select_files

MAX_DIFF_CHARACTERS = 20_000
MAX_MESSAGE_CHARACTERS = 4_000
MAX_REASON = 500

_PROMPTS = text_templates("reviews.audition", "prompts")
_SCHEMA = strict_object(reason={"type": "string"}, same_fault={"type": ["integer", "null"]})
_NO_CHANGE = Change(diff=Diff(), before=TextTree({}), after=TextTree({}))


class Outcome(StrEnum):
    CAUGHT = "caught"
    MISSED = "missed"
    # These three are neither.
    UNJUDGED = "unjudged"
    INCOMPLETE = "incomplete"
    NOT_RUN = "not_run"


@dataclass(frozen=True, kw_only=True)
class Ruling:
    outcome: Outcome
    reason: str = ""
    finding: Finding | None = None  # the one that caught it


class Judge:
    def __init__(self, player: Player, worktree: Worktree, purse: Purse) -> None:
        self.player, self.tabs = player, list[Tab]()
        self._worktree, self._git, self._purse = worktree, local_git(worktree), purse

    def rule(self, bug: Bug, result: Result, settings: ReviewSettings) -> Ruling:
        """`settings` are those that the review had."""
        if any(settings.ignores(place.file) for place in bug.places):
            return Ruling(outcome=Outcome.UNJUDGED, reason="Its file was ignored at the time.")
        if not result.findings:
            return Ruling(outcome=Outcome.MISSED, reason="The review had no findings.")
        self.tabs.append(tab := Tab(self._purse))
        gateway = Gateway(self.player.config, ledger=tab).routed(
            tags=result.receipt.data_tags, purpose="audition"
        )
        try:
            if not bug.fix:
                return self._ask(gateway, bug, _NO_CHANGE, result.findings, settings)
            parent = self._git.text("rev-parse", f"{bug.fix}^")
            with open_change(self._git, parent, bug.fix) as fix:
                return self._ask(gateway, bug, fix, result.findings, settings)
        except (ModelFailed, GitFailed) as failure:
            return Ruling(outcome=Outcome.UNJUDGED, reason=f"The judge gave no answer. {failure}")

    def _ask(
        self,
        gateway: Gateway,
        bug: Bug,
        fix: Change,
        findings: Sequence[Finding],
        settings: ReviewSettings,
    ) -> Ruling:
        # The message may speak of any file of the fix, shown or not.
        paths = {path for file in fix.diff.files for path in (file.path, file.old_path) if path}
        paths |= {each.file for each in bug.places} | {each.file for each in findings}
        tags = self.player.config.tags_for(self._worktree.name, paths, settings)
        gateway = gateway.routed(tags=tags)
        # Masked before anything is cut or quoted, as part of a secret would not be recognised.
        scan = scan_secrets(replace(fix, description=bug.description))
        room = min(MAX_DIFF_CHARACTERS, gateway.prompt_budget // 2)
        user = _PROMPTS.get_template("judge.md").render(
            fixed=bool(bug.fix),
            description=scan.change.description[:MAX_MESSAGE_CHARACTERS],
            places=[f"{place.file}:{place.line}" for place in bug.places],
            diff=_shown(scan.change, settings)[:room].splitlines(),
            findings=[
                replace(
                    each,
                    description=scan.mask(each.description),
                    suggestion=scan.mask(each.suggestion or ""),
                )
                for each in findings
            ],
        )
        system = _PROMPTS.get_template("judge_system.md").render()
        prompt = Prompt(system=system, user=user, schema=_SCHEMA, schema_name="same_fault")
        ruling = gateway.ask(prompt, partial(_ruling, findings)).value
        return replace(ruling, reason=scan.mask(ruling.reason)[:MAX_REASON])


def _shown(fix: Change, settings: ReviewSettings) -> str:
    """The product's code comes first, so that a cut takes the tests."""
    reviewed = select_files(fix, settings).files
    files = [file for file in reviewed if not settings.ignores(file.old_path or file.path)]
    first = {file.path for file in product_files(files)}
    return format_diff(Diff(files=tuple(sorted(files, key=lambda file: file.path not in first))))


def _ruling(findings: Sequence[Finding], text: str) -> Ruling:
    reply = object_with(text, "same_fault")
    number, reason = reply["same_fault"], str(reply.get("reason") or "")
    if number is None:
        return Ruling(outcome=Outcome.MISSED, reason=reason)
    if str(number) not in (str(each + 1) for each in range(len(findings))):
        raise UnusableReply(f"same_fault must be null, or a number from 1 to {len(findings)}")
    return Ruling(outcome=Outcome.CAUGHT, reason=reason, finding=findings[int(number) - 1])
