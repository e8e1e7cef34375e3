"""Where this installation and its servers are: as set, else where `agnus up` put them."""

import re
from urllib.parse import parse_qs, urlsplit

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from agnus.environment import StackAddresses, home, setting
from agnus.errors import BadInput

# By this, a restore sees that the database is in use.
APPLICATION_NAME = "agnus"


def _stack() -> StackAddresses:
    return StackAddresses.load() or StackAddresses(base_url="http://127.0.0.1:8000")


def base_url() -> str:
    url = (setting("AGNUS_BASE_URL") or _stack().base_url).rstrip("/")
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/\S*)?", url):
        raise BadInput(f"AGNUS_BASE_URL must look like https://agnus.example.com, not {url!r}.")
    return url


def database() -> dict[str, object]:
    """The connection part of Django's `DATABASES` entry."""
    # With no stack running, point at a socket that is not there, never at some other PostgreSQL.
    url = setting("DATABASE_URL") or _stack().database_url
    try:
        parts = conninfo_to_dict(url) if url else {"dbname": "agnus", "host": str(home())}
    except ProgrammingError:
        # libpq's message would quote the URL, password and all.
        raise BadInput("DATABASE_URL must look like postgresql://user:password@host/db.") from None
    return {
        "NAME": parts.pop("dbname", "agnus"),
        **{key.upper(): parts.pop(key, "") for key in ("user", "password", "host", "port")},
        "OPTIONS": {"connect_timeout": 5, **parts, "application_name": APPLICATION_NAME},
    }


def redis_url() -> str:
    """In redis-py's spelling."""
    url = setting("REDIS_URL") or _stack().redis_url or f"unix://{home()}/redis.sock"
    if not url.startswith(("redis://", "rediss://", "unix://")):
        raise BadInput("REDIS_URL must start with redis://, rediss:// or unix://.")
    return url


def broker_url(url: str) -> str:
    """A Redis address in Celery's spelling."""
    parts = urlsplit(url)
    if parts.scheme == "unix":
        database_number = parse_qs(parts.query).get("db", ["0"])[0]
        return f"redis+socket://{parts.netloc}{parts.path}?virtual_host={database_number}"
    if parts.scheme == "rediss" and "ssl_cert_reqs" not in parts.query:
        # Celery would otherwise not check the server's certificate.
        return f"{url}{'&' if parts.query else '?'}ssl_cert_reqs=required"
    return url
