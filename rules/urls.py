from rest_framework.routers import SimpleRouter

from rules.api import Rules

_router = SimpleRouter(trailing_slash=False, use_regex_path=False)
_router.register("api/v1/rules", Rules)

urlpatterns = _router.urls
