"""One budget for all the requests of an audition."""

from agnus.config import Budget, Budgets
from agnus.gateway import BudgetSpent, MemoryLedger, Usage
from agnus.gateway.budgets import BudgetHeld, Limits

SPENT = "The audition's budget has no room for the next request."


class Purse:
    def __init__(self, budget: Budget) -> None:
        self.limits = Limits(budgets=Budgets(per_review=budget))
        self.ledger = MemoryLedger()
        self.closed = False  # no more requests are sent
        self.settled: list[Usage] = []

    @property
    def spent(self) -> Usage:
        return sum(self.settled, Usage())


class Tab(MemoryLedger):
    """The ledger of one review or judgement. A request must fit its budget, and the purse."""

    def __init__(self, purse: Purse) -> None:
        super().__init__()
        self._purse = purse
        self._in_purse: dict[int, int] = {}
        self._settled: list[Usage] = []

    @property
    def spent(self) -> Usage:
        """Unlike a receipt, this has an estimate for what an endpoint does not report."""
        return sum(self._settled, Usage())

    def reserve(self, estimate: Usage, limits: Limits, *, seconds: float) -> int:
        purse = self._purse
        if purse.closed:
            raise BudgetSpent(SPENT)
        own = super().reserve(estimate, limits, seconds=seconds)
        try:
            self._in_purse[own] = purse.ledger.reserve(estimate, purse.limits, seconds=seconds)
        except BudgetSpent as refusal:
            super().settle(own, Usage())
            if isinstance(refusal, BudgetHeld):  # the gateway waits, and asks again
                raise BudgetHeld(SPENT) from None
            purse.closed = True
            raise BudgetSpent(SPENT) from None
        return own

    def settle(self, reservation: int, used: Usage) -> None:
        super().settle(reservation, used)
        self._purse.ledger.settle(self._in_purse.pop(reservation), used)
        self._settled.append(used)
        self._purse.settled.append(used)
