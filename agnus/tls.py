"""The trusted certificates, loaded once: that costs more than a request does."""

import os
import ssl
from functools import cache

import httpx2

tls_context = cache(httpx2.create_ssl_context)


def trusted_certificates() -> str | bool:
    """The same, for `requests`: the system's, or those of SSL_CERT_FILE."""
    return os.environ.get("REQUESTS_CA_BUNDLE") or ssl.get_default_verify_paths().cafile or True
