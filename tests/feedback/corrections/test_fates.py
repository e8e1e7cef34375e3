import pytest

from feedback.corrections.fates import Fate, trace
from reviews.core.listing import normalised

HEAD, FLAGGED, TAIL = ["def mean(xs):", "    total = sum(xs)"], "    n = len(xs) - 1", ["    go(n)"]


def traced(now):
    then = [*HEAD, FLAGGED, *TAIL]
    return trace(then, range(2, 3), now, set(map(normalised, then)) - set(map(normalised, now)))


@pytest.mark.parametrize(
    ("lines", "fate"),
    [
        ([FLAGGED], Fate.UNTOUCHED),
        (["\tn = len(xs)  -  1\r"], Fate.UNTOUCHED),
        (["    # On purpose.", FLAGGED], Fate.UNTOUCHED),
        (["    assert xs", FLAGGED], Fate.ADDED_TO),
        (["    n = len(xs)"], Fate.EDITED),
        ([], Fate.DELETED),
        (["    # n = len(xs) - 1"], Fate.DELETED),
        ([f"{FLAGGED}  # noqa"], Fate.UNCLEAR),
        (["    # noqa", f"{FLAGGED}  # noqa"], Fate.UNCLEAR),
        (["    n = len(xs)", "        - 1"], Fate.UNCLEAR),
        ([f"    step_{n}()" for n in range(30)], Fate.UNCLEAR),
    ],
)
def test_what_took_the_place_of_the_line_decides_its_fate(lines, fate):
    assert traced([*HEAD, *lines, *TAIL]).fate is fate


def test_a_line_that_only_moved_is_not_edited():
    assert traced([FLAGGED, *HEAD, *TAIL]).fate is Fate.MOVED


def test_an_edit_keeps_both_sides():
    found = traced([*HEAD, "    n = len(xs)", *TAIL])
    assert (found.before, found.after) == (FLAGGED, "    n = len(xs)")
