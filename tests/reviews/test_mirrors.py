import os
import time

import pytest

from agnus.git.mirror import Mirror
from reviews.mirrors import DAY, MEGABYTE, MirrorBudget, local_mirrors, mirror_of
from tests.support.pull import finding

HOUR = 3600


def last_used(path, seconds_ago):
    os.utime(path, (time.time() - seconds_ago,) * 2)


@pytest.fixture
def mirror(settings, tmp_path):
    settings.AGNUS_HOME, settings.MIRRORS_MEGABYTES = tmp_path, 1

    def mirror(number, megabytes, idle):
        path = tmp_path / "mirrors" / f"{number}.git"
        (path / "objects").mkdir(parents=True, exist_ok=True)
        (path / "objects" / "pack").write_bytes(os.urandom(int(megabytes * MEGABYTE)))
        last_used(path, idle)
        return Mirror(path)

    return mirror


def kept(budget=None):
    (budget or MirrorBudget()).enforce()
    return sorted(int(each.path.stem) for each in local_mirrors())


def test_the_least_recently_used_go_until_the_rest_fit(mirror):
    for number, hours in ((1, 2), (2, 4), (3, 1), (4, 3)):
        mirror(number, 0.4, hours * HOUR)
    assert kept() == [1, 3]


def test_one_in_use_is_passed_over(mirror):
    oldest, _ = mirror(1, 0.6, 0), mirror(2, 0.6, HOUR)
    with oldest.in_use():
        last_used(oldest.path, DAY)
        assert kept() == [1]


def test_those_used_a_moment_ago_stay_and_the_log_says_so(mirror, caplog):
    mirror(1, 0.6, 5), mirror(2, 0.6, 10)
    assert kept() == [1, 2]
    assert "The mirrors in use exceed AGNUS_MIRRORS_MB" in caplog.text


def test_one_that_can_never_fit_is_named_once_and_pushes_out_nothing(mirror, caplog):
    budget, large, _ = MirrorBudget(), mirror(1, 1.2, HOUR), mirror(2, 0.5, 2 * HOUR)
    assert kept(budget) == kept(budget) == [1, 2]
    assert caplog.text.count("1.git is larger than AGNUS_MIRRORS_MB by itself") == 1
    last_used(large.path, 2 * DAY)
    assert kept(budget) == [2]


def test_a_mirror_is_measured_again_after_use(mirror):
    budget, _, _ = MirrorBudget(), mirror(1, 0.4, 3 * HOUR), mirror(2, 0.4, 2 * HOUR)
    assert kept(budget) == [1, 2]
    mirror(2, 0.8, HOUR)
    assert kept(budget) == [2]


def test_old_pulls_are_dropped_and_an_evicted_mirror_is_fetched_again(service, model, settings):
    first, mirror = service.reviewed_pull(), mirror_of(service.stored_repository)
    for path in mirror.path.rglob("*"):
        last_used(path, 15 * DAY)
    assert mirror.has(first.sha)
    assert kept()
    assert not mirror.has(first.sha)

    settings.MIRRORS_MEGABYTES = 0
    last_used(mirror.path, 2 * DAY)
    assert not kept()
    model.reply([finding()])
    assert service.reviewed_pull().places == [("app.py", 2)]
