import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from agnus.models import ModelCall
from reviews.models import Review
from tests.reviews.monitoring.scraped import Scraped

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "deploy/prometheus"
RULES = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"][0]["rules"]
MANUAL = (ROOT / "docs/run/monitoring.md").read_text()


@pytest.fixture
def scraped(api, repository):
    ModelCall.objects.create(endpoint="main", model="m")
    ModelCall.objects.update(cost=1)
    review = Review.objects.create(repository=repository)
    review.update(status="done", stored_result={"receipt": {"seconds": {"ask": 1}}})
    return Scraped(api())


def test_each_series_that_a_rule_selects_is_served(scraped):
    expressions = " ".join(rule["expr"] for rule in RULES)
    selectors = re.findall(r"(agnus_\w+)(\{[^}]*\})?", expressions)
    assert selectors
    for name, matchers in selectors:
        wanted = {(label, value) for label, value in re.findall(r'(\w+)!?="(\w+)"', matchers)}
        served = [set(each.labels.items()) for each in scraped.samples if each.name == name]
        assert any(wanted <= labels for labels in served), name + matchers


def test_the_manual_explains_each_metric_and_alert(scraped):
    names = [*re.findall(r"# TYPE (\w+)", scraped.text), *(rule["alert"] for rule in RULES)]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed.")
def test_promtool_accepts_the_files_and_the_metrics_and_sees_each_alert_fire(scraped):
    for command in (
        "check config --syntax-only prometheus.yml",
        "check rules alerts.yml",
        "test rules alerts.test.yml",
        "check metrics",
    ):
        arguments = ["promtool", *command.split()]
        subprocess.run(arguments, cwd=FOLDER, input=scraped.text, text=True, check=True)
