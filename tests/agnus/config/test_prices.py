import pytest

from agnus.config import Endpoint, load_operator_config
from agnus.config.prices import cost_of
from agnus.errors import BadInput

OPENAI, PROXY = "https://api.openai.com/v1", "https://proxy.example/v1"


@pytest.mark.parametrize(
    ("declared", "cost"),
    [
        ({"base_url": OPENAI}, 2.5 * 0.6 + 1.25 * 0.4 + 10 * 0.1),
        ({"base_url": OPENAI, "input_price": 1, "output_price": 2}, 1.2),
        ({"base_url": OPENAI, "model": "no-such-model"}, None),
        ({"base_url": PROXY}, None),
        ({"base_url": PROXY, "local": True}, 0),
    ],
)
def test_a_price_is_the_operators_or_the_providers_or_unknown(declared, cost):
    endpoint = Endpoint(**{"name": "a", "model": "gpt-4o-2024-08-06"} | declared)
    assert cost_of(endpoint, read=10**6, cached=400_000, written=100_000) == pytest.approx(cost)


def test_a_budget_in_money_needs_a_price(tmp_path, monkeypatch):
    (path := tmp_path / "agnus.yml").write_text("budgets: {per_installation_month: {cost: 1}}")
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert load_operator_config(str(path)).endpoints
    monkeypatch.setenv("AGNUS_MODEL", "no-such-model")
    with pytest.raises(BadInput, match="price of no-such-model"):
        load_operator_config(str(path))
