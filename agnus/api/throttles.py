"""How often a caller may ask. Webhooks and probes are no API views, so they never wait."""

import math
from typing import Any

from django.conf import settings
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from agnus.limits.buckets import take
from agnus.models import ApiKey
from agnus.web.proxies import caller_network

# The API's description needs no key, and takes a while to work out.
MAX_KEYLESS_REQUESTS = 60


class RequestsPerMinute(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(request.auth, ApiKey):
            kind, caller, limit = "key", str(request.auth.pk), settings.REQUESTS_PER_KEY
        else:
            kind, caller, limit = "address", caller_network(request), MAX_KEYLESS_REQUESTS
        if wait := take(f"api {kind} {caller}", limit=limit, seconds=60):
            raise Throttled(math.ceil(wait), f"This {kind} is past {limit:,} requests a minute.")
        return True
