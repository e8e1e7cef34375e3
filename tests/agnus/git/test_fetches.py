import threading
from concurrent.futures import ThreadPoolExecutor

from agnus.git import fetches
from agnus.git.process import GitFailed
from tests.support.waiting import wait_until


def fetch_behind_a_slow_one(mirror, refspecs):
    """Each from its own thread. Gives the fetches that ran after the slow one, and who failed."""
    ran, queued = [], threading.Event()

    def fetch(wanted):
        ran.append(list(wanted))
        queued.wait()
        if "missing" in wanted:
            raise GitFailed("No such ref.")

    with ThreadPoolExecutor(8) as pool:
        pool.submit(fetches.fetch_together, mirror, ["slow"], fetch)
        wait_until(lambda: ran, "the slow fetch")
        asked = {ref: pool.submit(fetches.fetch_together, mirror, [ref], fetch) for ref in refspecs}
        wait_until(lambda: len(fetches._lines[mirror].wishes) == len(refspecs), "the others")
        queued.set()
    return ran[1:], [ref for ref, outcome in asked.items() if outcome.exception()]


def test_waiting_threads_share_one_fetch(tmp_path):
    assert fetch_behind_a_slow_one(tmp_path, ["a", "b", "c"]) == ([["a", "b", "c"]], [])


def test_a_missing_ref_fails_only_the_thread_that_wants_it(tmp_path):
    ran, failed = fetch_behind_a_slow_one(tmp_path, ["a", "missing", "c"])
    assert failed == ["missing"]
    assert sorted(ran[1:]) == [["a"], ["c"], ["missing"]]
