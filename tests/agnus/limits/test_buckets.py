from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db.models import F

from agnus.jobs.lease import briefly_connected
from agnus.limits import buckets
from agnus.models import SpentToken

pytestmark = pytest.mark.django_db


def take(name="key"):
    return buckets.take(name, limit=3, seconds=3000)


def use_up(name="key"):
    for _ in range(3):
        take(name)


def let_pass(seconds):
    SpentToken.objects.update(back_at=F("back_at") - timedelta(seconds=seconds))


def test_the_whole_limit_is_given_at_once_and_then_the_wait_for_one_more():
    assert [take() for _ in range(4)] == [0, 0, 0, pytest.approx(1000, abs=60)]
    assert take("another") == 0


def test_a_refusal_spends_nothing():
    use_up()
    assert take() > 0
    let_pass(1000)
    assert take() == 0


def test_it_is_earned_back_steadily_and_never_past_the_limit():
    use_up()
    let_pass(1000)
    assert [take() == 0 for _ in range(2)] == [True, False]
    let_pass(100_000)
    assert [take() == 0 for _ in range(4)] == [True, True, True, False]


def test_only_tokens_that_are_back_are_dropped():
    take("refilled")
    use_up("spent")
    let_pass(1500)
    buckets.drop_returned()
    assert [each.owner for each in SpentToken.objects.all()] == ["spent"] * 2


def test_a_bucket_in_use_keeps_no_token_that_is_back():
    use_up()
    let_pass(3000)
    take()
    assert SpentToken.objects.count() == 1


def test_one_empty_bucket_keeps_the_others_from_being_spent():
    small, large = (buckets.Bucket(name=str(n), size=n, seconds=600) for n in (1, 2))
    assert buckets.draw("key", [small, large]) == {}
    assert buckets.draw("key", [small, large]) == {"1": pytest.approx(600, abs=60)}
    assert buckets.draw("key", [large]) == {}


@pytest.mark.django_db(transaction=True)
def test_racing_connections_get_the_limit_between_them():
    with ThreadPoolExecutor(8) as pool:
        waits = list(pool.map(briefly_connected()(lambda _: take()), range(24)))
    assert waits.count(0) == 3
