"""The Content-Security-Policy of every page that sets none of its own."""

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

HEADER = "Content-Security-Policy"
_ALWAYS = "base-uri 'none'; frame-ancestors 'none'; img-src 'self' data:"
# For the pages that show a pull request's text to whoever follows a link.
NO_SCRIPTS = f"default-src 'none'; style-src 'self'; font-src 'self'; form-action 'self'; {_ALWAYS}"
# The admin's theme evaluates its attributes and has inline styles. Sign-in forms lead elsewhere.
ADMIN = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    f"object-src 'none'; {_ALWAYS}"
)


class SendPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.get("Content-Type", "").startswith("text/html"):
            response.headers.setdefault(HEADER, ADMIN)
        return response
