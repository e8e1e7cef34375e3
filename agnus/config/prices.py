"""What a request costs: by the operator's prices, or else by those that genai-prices lists."""

from functools import lru_cache

from agnus.config.endpoints import Endpoint


def cost_of(
    endpoint: Endpoint, *, read: int, written: int, cached: int = 0, writes: int = 0
) -> float | None:
    """None if it is unknown. Of those `read`, some were `cached`, and some `writes` went in."""
    if not _has_own_prices(endpoint):
        listed = endpoint.base_url, endpoint.model
        return _listed_cost(*listed, read, written, cached, writes) if _is_listed(*listed) else None
    usual = endpoint.input_price or 0
    priced = (
        (read - cached - writes, usual),
        (written, endpoint.output_price or 0),
        (cached, endpoint.cached_input_price),
        (writes, endpoint.cache_write_price),
    )
    return sum(tokens * (usual if price is None else price) for tokens, price in priced) / 10**6


def is_priced(endpoint: Endpoint) -> bool:
    return _has_own_prices(endpoint) or _is_listed(endpoint.base_url, endpoint.model)


def _has_own_prices(endpoint: Endpoint) -> bool:
    return endpoint.local or (endpoint.input_price, endpoint.output_price) != (None, None)


@lru_cache
def _is_listed(base_url: str, model: str) -> bool:
    """By the address too: behind a proxy, a model's name says little about its price."""
    try:
        return base_url.startswith("https://") and _listed_cost(base_url, model, 1, 1, 0, 0) > 0
    except LookupError:
        return False


def _listed_cost(url: str, model: str, read: int, written: int, cached: int, writes: int) -> float:
    from genai_prices import Usage, calc_price  # its list is slow to load

    usage = Usage(
        input_tokens=read,
        output_tokens=written,
        cache_read_tokens=cached,
        cache_write_tokens=writes,
    )
    return float(calc_price(usage, model, provider_api_url=url).total_price)
