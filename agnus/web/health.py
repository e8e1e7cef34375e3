"""Liveness and readiness."""

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from redis import Redis, RedisError

from agnus.web.request_guard import View


def probes(get_response: View) -> View:
    """Middleware, not views: probes name a pod's address, which `ALLOWED_HOSTS` would refuse."""

    def middleware(request: HttpRequest) -> HttpResponse:
        match request.path_info.removesuffix("/"):
            case "/healthz":
                return JsonResponse({"status": "ok"})
            case "/readyz":
                # Without Redis, webhooks are still stored, so only the database decides.
                ready = database_answers()
                body = {"database": ready, "queue": redis_answers()}
                return JsonResponse(body, status=200 if ready else 503)
        return get_response(request)

    return middleware


def database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return False
    return True


def redis_answers() -> bool:
    try:
        with Redis.from_url(
            settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2
        ) as client:
            return bool(client.ping())
    except RedisError:
        return False
