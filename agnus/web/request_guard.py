"""What holds for every route, before any view sees the request."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

View = Callable[[HttpRequest], HttpResponse]


def refuse_unfit_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limit:
            return _refusal(413, f"The body is over the limit of {limit // 2**20} MB.")
        if "Transfer-Encoding" in request.headers and not length:
            # Django would read such a body as empty.
            return _refusal(411, "Send a Content-Length header.")
        if fault := _fault_in_address(request):
            return _refusal(400, fault)
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        request.path_info = request.path_info.removesuffix("/")
        response = get_response(request)
        if response.status_code == 404 and not request.resolver_match:
            return _refusal(404, "There is no such route. /api/docs lists them.")
        return response

    return middleware


def _fault_in_address(request: HttpRequest) -> str | None:
    query, limit = request.META.get("QUERY_STRING", ""), settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
    if "\0" in request.path or "%00" in query:
        return "The address holds a NUL character."
    # Django refuses these too, but with a page that does not say why.
    return f"The address has more than {limit:,} fields." if query.count("&") >= limit else None


def _refusal(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
