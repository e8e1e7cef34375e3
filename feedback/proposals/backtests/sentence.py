"""A backtest in a sentence or two."""

from agnus.vocabulary import counted
from feedback.models.backtest import Method, Tally

NOT_BACKTESTED = "Not backtested."
EDITED_SINCE = "It was approved with edits that had not been replayed."
SAME_PATTERN = "The pattern does not change, so the new wording has no effect on what is flagged."

_THE_LAST = "the last pull request"
_ALL_ITS_OWN = "All of that is the evidence it was drafted from: nothing else confirms it yet."


def summary_of(method: Method, is_new: bool, replayed: int, independent: Tally, own: Tally) -> str:
    if method is Method.NONE:
        return NOT_BACKTESTED
    pulls = counted(replayed, "pull request")
    among = f"the last {pulls}" if method is Method.EXACT else f"a sample of {pulls}"
    among = _THE_LAST if (method, replayed) == (Method.EXACT, 1) else among
    if is_new:
        return _firing(among, independent.fired_on, own.fired_on)
    if not _changes(own):
        effects = (
            _effects(independent) if _changes(independent) else "would have changed no comment"
        )
        return f"Over {among}, it {effects}."
    if not _changes(independent):
        return f"Over {among}, it {_effects(own)}. {_ALL_ITS_OWN}"
    apart = f"On its own evidence, counted apart, it {_effects(own)}."
    return f"Over {among}, it {_effects(independent)}. {apart}"


def _firing(among: str, independent: int, own: int) -> str:
    if own and not independent:
        return f"Would have fired on {_share(own, among)}. {_ALL_ITS_OWN}"
    apart = f" Counted apart: {own} that it was drafted from." if own else ""
    return f"Would have fired on {_share(independent, among)}.{apart}"


def _share(number: int, among: str) -> str:
    if among != _THE_LAST:
        return f"{number} of {among}"
    return among if number else f"nothing in {among}"


def _changes(tally: Tally) -> bool:
    return tally != Tally(kept=tally.kept)


def _effects(tally: Tally) -> str:
    others = tally.removed_ignored + tally.removed_unjudged
    parts = [
        f"removed {counted(tally.removed_rejected, 'rejected comment')}",
        *([f"removed {others} with no vote"] if others else []),
        *([f"added {tally.added}"] if tally.added else []),
    ]
    return f"would have {', '.join(parts)} and lost {tally.lost_accepted} accepted"
