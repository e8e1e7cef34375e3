"""`/metrics`."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from prometheus_client import generate_latest
from prometheus_client.core import Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agnus.api.access import key_of
from agnus.web.request_guard import View
from reviews.monitoring.counters import counters
from reviews.monitoring.gauges import gauges


class DatabaseCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from gauges()
        yield from counters()


class Scrape(APIView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        if key_of(request).limited:
            raise PermissionDenied("This needs a key that is not limited to some repositories.")
        return HttpResponse(generate_latest(DatabaseCollector()), CONTENT_TYPE_PLAIN_0_0_4)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Scrapers ask for text, which DRF would refuse: its renderer serves only our errors."""
        return super().perform_content_negotiation(request, force=True)


scrape = Scrape.as_view()


def answer_scrapes(get_response: View) -> View:
    """Answers ahead of other middleware, which would refuse or redirect a pod's address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.removesuffix("/") != "/metrics":
            return get_response(request)
        response: HttpResponse = scrape(request)
        if isinstance(response, Response):  # a refusal
            response.render()
        return response

    return middleware
