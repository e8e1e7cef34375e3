import threading

import pytest

from agnus import threads
from agnus.threads import PREPARING_AT_ONCE, ContextPool, prepared, preparing


class Review(threading.Thread):
    def __init__(self, key, may_end):
        super().__init__(daemon=True)
        self.key, self.may_end = key, may_end
        self.inside, self.may_ask = threading.Event(), threading.Event()

    def run(self):
        with preparing(self.key), ContextPool(2) as pool:
            self.inside.set()
            self.may_ask.wait()
            list(pool.map(lambda _: prepared(), range(2)))  # once for each part of the change
            self.may_end.wait()


@pytest.fixture
def start():
    started, may_end = [], threading.Event()

    def start(key):
        started.append(Review(key, may_end))
        started[-1].start()
        return started[-1]

    yield start
    may_end.set()
    for review in started:
        review.may_ask.set()
    for review in started:
        review.join()


@pytest.fixture
def busy(start):
    reviews = [start("busy") for _ in range(PREPARING_AT_ONCE)]
    assert all(review.inside.wait(10) for review in reviews)
    return reviews


def test_a_review_that_turns_to_the_model_lets_in_exactly_one_more(start, busy):
    third = start("busy")
    assert not third.inside.wait(0.1)
    busy[0].may_ask.set()
    assert third.inside.wait(10)
    assert not start("busy").inside.wait(0.1)


def test_another_repository_does_not_wait(start, busy):
    assert start("quiet").inside.wait(10)


def test_nobody_waits_for_ever(start, busy, monkeypatch):
    monkeypatch.setattr(threads, "PATIENCE_SECONDS", 0.01)
    assert start("busy").inside.wait(10)


def test_a_review_that_fails_gives_its_place_back(start):
    assert start("busy").inside.wait(10)
    with pytest.raises(ZeroDivisionError), preparing("busy"):
        raise ZeroDivisionError
    assert start("busy").inside.wait(10)
