import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import TARGETS


@st.composite
def damaged(draw, target):
    """A sound text, in which a few stretches are replaced by pieces of its syntax."""
    text = draw(st.sampled_from(target.samples))
    for _ in range(draw(st.integers(1, 4))):
        at, cut = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 1, 5, 20]))
        pieces = draw(st.lists(st.sampled_from(target.pieces), max_size=3))
        text = text[:at] + "".join(pieces) + text[at + cut :]
    return text


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_text_is_read_soundly_or_refused(name):
    @settings(derandomize=True, max_examples=60, deadline=None)
    @given(damaged(TARGETS[name]))
    def each(text):
        TARGETS[name].check(text)

    each()
