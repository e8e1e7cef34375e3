from hypothesis import given, settings
from hypothesis import strategies as st

from reviews.core.coverage import differences

marks = st.text("abcdefghij", max_size=12)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(marks, marks)
def test_what_does_not_differ_stood_in_the_same_order_before(old, new):
    stretches = list(differences(old, new))
    rest = iter(old)
    assert all(mark in rest for at, mark in enumerate(new) if not any(at in s for s in stretches))
    assert bool(stretches) == (old != new)


def test_only_the_edit_the_gap_and_the_moved_item_differ():
    stretches = differences("ab--cdefg", "aX--cefgd")
    assert [(each.start, each.stop) for each in stretches] == [(1, 2), (5, 5), (8, 9)]
