import json
from collections import Counter

from django.utils import timezone

from agnus.config import OperatorConfig
from agnus.gateway import Gateway
from feedback.calibration.routing_weights import routing_weights, weigh_variants
from feedback.models import Variant
from reviews.models import PullRequest, Review
from tests.support.calibration import labelled_history
from tests.support.pull import finding


def settings(url="http://127.0.0.1:9/v1"):
    return {
        "endpoints": [{"name": name, "base_url": url, "model": name} for name in "abc"],
        "tiers": {"standard": ["a", "b", {"endpoint": "c", "weight": 0}]},
        "embeddings": {"enabled": False},
    }


def served(repository, endpoint, lesson="accepted", cost=0.01, pulls=20):
    receipt = {"endpoint": endpoint, "model": "m", "cost": cost}
    receipt["classification"] = {"category": "logic"}
    labelled_history(repository, {"logic": lesson}, pulls, receipt)


def weights():
    return {each.endpoint: each.weight for each in weigh_variants()}


def test_the_endpoint_whose_findings_are_accepted_gains(repository):
    served(repository, "a"), served(repository, "b", "ignored"), served(repository, "c", pulls=3)
    learned = weights()
    assert learned["a"] > learned["c"] == 1 > learned["b"]
    best = Variant.objects.get(endpoint="a")
    assert (best.precision, best.accepted_per_review, best.reviews) == (1, 1, 20)


def test_of_two_equals_the_cheaper_gains(repository):
    served(repository, "a", cost=0.1), served(repository, "b")
    assert weights()["b"] > 1


def test_the_worse_keeps_a_floor_and_a_fallback_gains_nothing():
    gateway = Gateway(OperatorConfig.model_validate(settings()))
    learned = gateway.routed(weights={"a": 2, "b": 0.001, "c": 100})
    chosen = Counter(learned.routed(key=str(n)).endpoint.name for n in range(1100))
    assert 70 < chosen["b"] < 130
    assert chosen["c"] == 0


def test_a_pull_request_keeps_the_weights_of_its_first_review(repository):
    config = OperatorConfig.model_validate(settings())
    served(repository, "a"), served(repository, "b", "ignored")
    before = weights()
    pull = PullRequest.objects.create(repository=repository, number=1)
    Review.objects.create(repository=repository, pull=pull)
    served(repository, "b", pulls=40)
    after = weights()
    push, other = (Review.objects.create(repository=repository, pull=each) for each in (pull, None))
    assert routing_weights(push, config) == {"logic": before}
    assert routing_weights(other, config) == {"logic": after} != {"logic": before}


def test_reviews_follow_the_weights(team, tmp_path):
    config = settings(team.model.url) | {"calibration": {"routing_floor": 1e-9}}
    (tmp_path / "agnus.yml").write_text(
        json.dumps(config | {"routing": {"fixed_tier": "standard"}})
    )
    category = team.review(finding())["receipt"]["classification"]["category"]
    figures = dict.fromkeys(["reviews", "labelled", "accepted", "accepted_per_review"], 0)
    figures |= {"category": category, "cost_per_review": 0}
    for worse, better in ("ab", "ba", "ab"):
        Variant.objects.create(endpoint=worse, weight=1e-9, measured_at=timezone.now(), **figures)
        assert team.review(finding())["receipt"]["endpoint"] == better
