"""Settings from the environment and from `AGNUS_HOME`. Free of Django, so commands start fast."""

import hmac
import json
import os
import re
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from dotenv.parser import parse_stream
from platformdirs import user_data_path

from agnus.errors import BadInput


def home() -> Path:
    if chosen := os.environ.get("AGNUS_HOME"):
        return Path(chosen).expanduser().absolute()
    # PostgreSQL drops root's privileges, and could then not reach a folder under /root.
    return Path("/var/lib/agnus") if os.geteuid() == 0 else user_data_path("agnus")


def tools_folder() -> Path:
    folder = Path(setting("AGNUS_TOOLS_DIR") or home() / "tools").expanduser()
    if not folder.is_absolute():
        # From the working directory, it would name programs of the repository under review.
        raise BadInput(f"AGNUS_TOOLS_DIR must be an absolute path, not {str(folder)!r}.")
    return folder


def setting(name: str, folder: Path | None = None) -> str | None:
    """The environment's value, else the one in the home's `.env`. Blank counts as unset."""
    value = os.environ[name] if name in os.environ else dotenv(folder or home()).get(name)
    return (value or "").strip() or None


def dotenv(folder: Path) -> dict[str, str]:
    path = folder / ".env"
    try:
        with path.open(encoding="utf-8-sig") as file:
            entries = list(parse_stream(file))
    except FileNotFoundError:
        return {}
    except NotADirectoryError as error:
        raise BadInput(f"Cannot use {folder} as AGNUS_HOME: it is not a folder.") from error
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"Cannot read {path} as UTF-8 text: {error}") from error
    values = {}
    for key, value, (text, line), malformed in entries:
        if malformed or (key and (value is None or not key.isidentifier())):
            # The entry starts at the blank lines before it. Its text may be a secret.
            line += text.count("\n", 0, len(text) - len(text.lstrip()))
            raise BadInput(f"{path}, line {line}: expected NAME=value, with any quote closed.")
        if key:
            values[key.upper()] = value or ""
    if config := values.get("AGNUS_CONFIG", "").strip():
        # From the working directory, it would name a file of the repository under review.
        values["AGNUS_CONFIG"] = str(folder / Path(config).expanduser())
    return values


def number(name: str, default: int) -> int:
    value = setting(name) or str(default)
    if not value.isdecimal() or int(value) < 1:
        raise BadInput(f"{name} must be a whole number above zero, not {value!r}.")
    return int(value)


def switch(name: str, *, default: bool) -> bool:
    written = (setting(name) or str(default)).lower()
    if written not in ("on", "true", "yes", "1", "off", "false", "no", "0"):
        raise BadInput(f"{name} must be on or off, not {written!r}.")
    return written in ("on", "true", "yes", "1")


def listed(name: str) -> list[str]:
    return [item.strip() for item in (setting(name) or "").split(",") if item.strip()]


def secret(name: str) -> str:
    """A secret setting. Only the embedded stack may make one up: other machines could not agree."""
    if value := setting(name):
        return value
    if setting("DATABASE_URL"):
        raise BadInput(
            f"{name} is not set. With DATABASE_URL, give every machine the same value; "
            "make one with: python3 -c 'import secrets; print(secrets.token_urlsafe(48))'"
        )
    path = home() / "secrets" / name
    if not path.exists():
        _create_once(path, secrets.token_urlsafe(48))
    return path.read_text()


def secret_digest(value: str) -> str:
    """What the database keeps of a secret, so that a machine can tell whether it has the same."""
    return hmac.digest(value.encode(), b"agnus.shared_secrets", "sha256").hex()


def _create_once(path: Path, content: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_text(content)
    try:
        # Linking fails if another process got there first, so both end up with one value.
        path.hardlink_to(draft)
    except FileExistsError:
        pass
    finally:
        draft.unlink()


@dataclass(frozen=True, kw_only=True)
class StackAddresses:
    """Where a running `agnus up` can be reached, left in `AGNUS_HOME` for other commands."""

    base_url: str
    database_url: str | None = None  # None where DATABASE_URL names the server
    redis_url: str | None = None  # `unix:///path`; None where REDIS_URL names the server

    @staticmethod
    def path() -> Path:
        return home() / "stack.json"

    @classmethod
    def load(cls) -> "StackAddresses | None":
        try:
            return cls(**json.loads(cls.path().read_text()))
        except FileNotFoundError:
            return None

    def save(self) -> None:
        draft = self.path().with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(asdict(self)))
        draft.replace(self.path())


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
    from psycopg import ProgrammingError  # slow to import, and `agnus review` has no database
    from psycopg.conninfo import conninfo_to_dict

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
