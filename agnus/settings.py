"""Django settings. `docs/run/configuration.md` lists what operators can set."""

from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from agnus import environment
from agnus.environment import home, listed, number, secret
from agnus.web.proxies import allowed_hosts, origin_of, trusted_proxies

AGNUS_HOME = home()
AGNUS_BASE_URL = environment.base_url()
REDIS_URL = environment.redis_url()

SECRET_KEY = secret("SECRET_KEY")
SECRET_KEY_FALLBACKS = listed("SECRET_KEY_FALLBACKS")
FEEDBACK_SECRET = secret("FEEDBACK_SECRET")
FEEDBACK_SECRET_FALLBACKS = listed("FEEDBACK_SECRET_FALLBACKS")

WORKER_THREADS = number("AGNUS_WORKER_THREADS", 48)
JOB_LEASE_SECONDS = number("AGNUS_LEASE_SECONDS", 30)
REVIEWS_PER_REPOSITORY = number("AGNUS_REVIEWS_PER_REPOSITORY", 40)
MIRRORS_MEGABYTES = number("AGNUS_MIRRORS_MB", 20_000)
REQUESTS_PER_KEY = number("AGNUS_REQUESTS_PER_KEY", 12_000)  # in a minute

_address = urlsplit(AGNUS_BASE_URL)
ALLOWED_HOSTS = allowed_hosts(AGNUS_BASE_URL)
CSRF_TRUSTED_ORIGINS = [origin_of(AGNUS_BASE_URL)]
TRUSTED_PROXIES = trusted_proxies()
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _address.scheme == "https"
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _address.netloc
    # Programs follow no redirects, so a webhook would be lost; a key has been sent by then.
    SECURE_REDIRECT_EXEMPT = ["^api/"]
    # Under the year that browsers' preload lists ask for, so joining one is the operator's choice.
    SECURE_HSTS_SECONDS = number("AGNUS_HSTS_SECONDS", 30 * 86_400)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Cookies ignore ports, and a forge often shares our host.
SESSION_COOKIE_NAME = "agnus_session"
CSRF_COOKIE_NAME = "agnus_csrf"
# GitHub's webhooks reach 25 MB.
DATA_UPLOAD_MAX_MEMORY_SIZE = 26 * 1024 * 1024

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.postgres",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "agnus",
    "rules",
    "reviews",
    "feedback",
]

MIDDLEWARE = [
    "agnus.web.health.probes",
    "reviews.monitoring.scrape.answer_scrapes",
    "agnus.web.proxies.assume_https",
    "django.middleware.security.SecurityMiddleware",
    "agnus.web.content_policy.SendPolicy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "agnus.web.request_guard.refuse_unfit_requests",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "agnus.web.logins.LimitLogins",
    "django.contrib.messages.middleware.MessageMiddleware",
    "agnus.access.sessions.FollowProviders",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "agnus.urls"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = ["agnus.access.permissions.Backend"]
PASSWORD_LOGIN = environment.switch("AGNUS_PASSWORD_LOGIN", default=True)
SOCIALACCOUNT_ADAPTER = "agnus.access.oauth.Adapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 15

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # First, so that ours override the admin theme's.
        "DIRS": [Path(__file__).parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

_database: dict[str, Any] = environment.database()
_connections = number("AGNUS_DATABASE_CONNECTIONS", 12)
_database["OPTIONS"]["pool"] = {
    "min_size": min(2, _connections),  # a burst of webhooks should not wait for new ones
    "max_size": _connections,
    "timeout": 10,
}
DATABASES = {
    "default": {"ENGINE": "django.db.backends.postgresql", "CONN_HEALTH_CHECKS": True, **_database}
}
# Its helper function goes where the tables are, which need not be the schema `public`.
PGTRIGGER_SCHEMA = None
JOBS = "workers.jobs.JOBS"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

TIME_ZONE = "UTC"
USE_I18N = False

# Served straight from the installed packages, so there is no `collectstatic` step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["agnus.api.access.BearerKey"],
    "DEFAULT_PERMISSION_CLASSES": ["agnus.api.access.HasRole"],
    "DEFAULT_THROTTLE_CLASSES": ["agnus.api.access.RequestsPerMinute"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    # No answers to OPTIONS: /api/schema describes the routes.
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "agnus.api.pages.Pages",
    "DEFAULT_PARSER_CLASSES": ["agnus.api.parsers.StrictJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "agnus.api.schema.Schema",
    "EXCEPTION_HANDLER": "agnus.api.errors.answer_error",
    "UNAUTHENTICATED_USER": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Agnus",
    "VERSION": version("agnus"),
    "DESCRIPTION": "Make a key with `agnus key create NAME`, and enter it under **Authorize**.",
    # Pydantic's schemas have the type `null`, which 3.0 lacks.
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [],
}

UNFOLD = {
    "SITE_TITLE": "Agnus",
    "SITE_HEADER": "Agnus",
    "SITE_SYMBOL": "rate_review",
    "SITE_URL": None,
    "SIDEBAR": {"navigation": "agnus.admin.site.navigation"},
    "DASHBOARD_CALLBACK": "agnus.admin.site.overview",
    "STYLES": ["/static/agnus/admin.css"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "masked": {
            "()": "workers.runtime.logs.MaskingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "masked"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        **{
            package: {"level": "INFO"}
            for package in ("agnus", "feedback", "rules", "reviews", "workers")
        },
    },
}
