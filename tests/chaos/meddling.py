"""Sits in the proxies, and lets each fault that is due loose on the next call that suits it."""

import threading
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

from tests.chaos import effects
from tests.chaos.forges import Stage
from tests.chaos.stages import Stages, status_head
from tests.support.proxy import Answer


class Hit:
    """One call in the hands of a fault, which may go on after it has replied."""

    def __init__(self, cluster, call, forward, stage, change):
        self.cluster, self.call, self.forward = cluster, call, forward
        self.stage, self.change = stage, change
        self.answer = Future()

    def reply(self, answer):
        self.answer.set_result(answer)


class Meddler:
    def __init__(self, cluster, changes, plan):
        self.opened = 0
        self.struck = Counter()
        self._cluster, self._waiting = cluster, list(plan)
        self.diary = []  # a line for each call, for whoever has to explain a harm
        self._lock = threading.Lock()
        self._threads, self._strikes = ThreadPoolExecutor(64), []
        stages = Stages(cluster.forge, changes)
        cluster.to_web.meddle = partial(self._meddle, stages.of_webhook)
        cluster.to_model.meddle = partial(self._meddle, stages.of_model_call)
        cluster.to_forge.meddle = partial(self._meddle, stages.of_forge_call)

    @property
    def busy(self):
        """Raises whatever went wrong in a fault's own thread."""
        strikes = list(self._strikes)
        for strike in strikes:
            if strike.done():
                strike.result()
        return not all(strike.done() for strike in strikes)

    @property
    def spent(self):
        return not self.busy and not self._waiting

    @property
    def owes_a_fault(self):
        return any(not self.struck[each.fault.name] for each in self._waiting)

    def stop(self):
        """No more faults fall due, though a poisonous change stays so."""
        self.opened = -1

    def _meddle(self, stage_of, call, forward):
        stage, change = stage_of(call)
        answer = self._answer(Hit(self._cluster, call, forward, stage, change))
        self._note(f"{change or ''} {call.method} {call.path}: {answer and answer.status}")
        if stage is Stage.WEBHOOK and (head := self._cluster.forge.announced_head(call)):
            change.announced[head].set()
        elif stage is Stage.VERDICT:
            change.judged[status_head(call)].set()
        return answer

    def _answer(self, hit):
        stage, change = hit.stage, hit.change
        if stage is Stage.MODEL and change.poisonous:
            effects.poison(hit)
            return None
        if stage is Stage.WEBHOOK and change.silenced:
            return Answer(202)
        with self._lock:
            planned = next((each for each in self._waiting if self._suits(each, hit)), None)
            if planned:
                self._waiting.remove(planned)
                if change:
                    change.suffered.add(planned.fault.family)
                self._strikes.append(self._threads.submit(self._strike, planned, hit))
        return hit.answer.result() if planned else hit.forward()

    def _suits(self, planned, hit):
        if planned.due > self.opened or planned.stage is not hit.stage:
            return False
        suffered, family = hit.change.suffered if hit.change else set(), planned.fault.family
        return not (suffered and (family == "alone" or suffered & {family, "alone"}))

    def _note(self, words):
        self.diary.append(f"{datetime.now(UTC):%F %T,%f} {words}\n")

    def _strike(self, planned, hit):
        self._note(f"{hit.change or ''} FAULT {planned.fault.name}, at the {hit.stage}")
        try:
            struck = planned.fault.effect(hit)
        finally:
            if not hit.answer.done():
                hit.reply(None)
        with self._lock:
            if struck:
                self.struck[planned.fault.name] += 1
            else:
                self._waiting.append(planned)
