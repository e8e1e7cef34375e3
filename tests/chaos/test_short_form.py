import pytest

from tests.chaos.faults import FAULTS
from tests.chaos.run import run


@pytest.mark.slow
def test_reviews_outlive_their_faults(tmp_path):
    faults = [fault for fault in FAULTS if fault.in_short_form]
    try:
        outcome = run(faults, reviews=12, seed=1, lease=3, folder=tmp_path)
    finally:
        for log in tmp_path.glob("*.log"):
            print(log.name, log.read_text(), sep="\n")  # pytest shows it when the test fails
    assert (outcome.harms, outcome.never_struck) == ([], [])
