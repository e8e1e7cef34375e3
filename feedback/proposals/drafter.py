"""One run's drafts for one repository: how many it may ask for, and where they may be sent."""

import time
from collections.abc import Sequence
from dataclasses import replace

from agnus.config import load_operator_config
from agnus.gateway import Gateway, ModelFailed
from agnus.jobs import Lease
from agnus.limits.ledger import DatabaseLedger
from feedback.corrections.clusters import Case
from feedback.models import Judgement
from feedback.proposals.drafts import Draft, draft_change
from feedback.proposals.evidence import Ground, tags_of_evidence
from rules.models import Rule
from rules.values import data_tags_of, inheriting

MAX_DRAFTS = 25
BACKTEST_RESERVE_SECONDS = 600

NO_MODEL = "Waiting for a model: drafting a rule needs one, and none is configured."
NO_ROOM = "Waiting its turn: this run reached its limit of drafts."
FAILED = "Waiting for the next run: "


class NoDraft(Exception):
    """The evidence has to wait. The message tells curators why."""


def analysis_gateway(ground: Ground) -> Gateway:
    ledger = DatabaseLedger(ground.repository)
    return Gateway(load_operator_config().for_analysis(), ledger=ledger).routed(purpose="analysis")


def is_out_of_time(lease: Lease) -> bool:
    return time.monotonic() > lease.deadline - BACKTEST_RESERVE_SECONDS


class Drafter:
    def __init__(self, lease: Lease, ground: Ground) -> None:
        self.ground, self.gateway = ground, analysis_gateway(ground)
        self._lease, self._drafts = lease, 0

    def check_ready(self) -> None:
        """Raises `NoDraft`."""
        if not self.gateway.configured:
            raise NoDraft(NO_MODEL)
        if self._drafts >= MAX_DRAFTS or is_out_of_time(self._lease):
            raise NoDraft(NO_ROOM)

    def draft(
        self,
        rules: Sequence[Rule],
        *,
        cases: Sequence[Case] = (),
        judgements: Sequence[Judgement] = (),
    ) -> Draft:
        """Raises `NoDraft`."""
        self.check_ready()
        self._drafts += 1
        self._lease.confirm()
        corrections = [case.correction for case in cases]
        tags = tags_of_evidence(
            self.ground.repository, corrections=corrections, judgements=judgements
        )
        gateway = self.gateway.routed(tags=tags | data_tags_of(rule.content for rule in rules))
        try:
            draft = draft_change(
                gateway, rules, cases=cases, judgements=judgements, deadline=self._lease.deadline
            )
        except ModelFailed as failure:
            raise NoDraft(f"{FAILED}{failure}") from None
        return replace(draft, content=draft.content and inheriting(draft.content, tags))
