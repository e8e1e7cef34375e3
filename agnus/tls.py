"""The trusted certificates, loaded once: that costs more than a request does."""

from functools import cache

import httpx2

tls_context = cache(httpx2.create_ssl_context)
