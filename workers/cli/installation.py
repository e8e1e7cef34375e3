"""The operator's commands for an installation that is running."""

import secrets
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agnus.environment import setting, tools_folder
from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from workers.cli.shared import join

if TYPE_CHECKING:
    from workers.doctor.checks import Check

RoleName = Literal["hook", "curator", "admin"]
ModeName = Literal["off", "silent", "advisory", "blocking"]

keys = typer.Typer(help="Manage API keys.", no_args_is_help=True)


def connect(
    url: Annotated[str, typer.Argument(help="The address of a repository, organisation or group.")],
    forge: Annotated[ForgeKind, typer.Option(case_sensitive=False, help="For Forgejo: gitea.")],
    mode: Annotated[ModeName | None, typer.Option(case_sensitive=False)] = None,
    app_id: Annotated[str, typer.Option(help="A GitHub App, in place of a token.")] = "",
    private_key: Annotated[
        typer.FileText | None, typer.Option(help="The App's PEM file.", errors="replace")
    ] = None,
    base_url: Annotated[str, typer.Option(help="For a forge served under a folder.")] = "",
) -> None:
    """Register a repository or organisation and install its webhook. Reads AGNUS_FORGE_TOKEN."""
    join()
    from django.conf import settings

    import agnus.repositories.connect

    connection = agnus.repositories.connect.connect(
        url,
        kind=forge,
        token="" if app_id else setting("AGNUS_FORGE_TOKEN") or "",
        app_id=app_id,
        private_key=private_key.read() if private_key else "",
        webhook_secret=setting("AGNUS_WEBHOOK_SECRET") or "",
        base_url=base_url,
        mode=mode or "",
    )
    count = connection.repositories.count()
    noun = "repository" if count == 1 else "repositories"
    print(f"Connected {connection} as {connection.account}: {count} {noun}.")
    print(f"The forge must be able to reach {settings.AGNUS_BASE_URL}/api/webhooks/{forge}")


def fetch_tools() -> None:
    """Download the linters that reviews would fetch on first use. Reads AGNUS_TOOLS_DIR."""
    from reviews.analysers.programs import TOOLS

    folder = tools_folder()
    for tool, programs in TOOLS.items():
        if not programs.installed(folder):
            print(f"Installing {tool} from conda-forge...", flush=True)
        print(f"{tool} is in {programs.install(folder)}.")


def doctor(
    exercise: Annotated[
        str | None,
        typer.Option(
            metavar="REPOSITORY",
            help="Take a scratch pull request through a review there. Reads AGNUS_AUTHOR_TOKEN.",
        ),
    ] = None,
) -> None:
    """Check the database, the queue, each forge and each model, and say how to fix each."""
    healthy = True
    for check in _checks(exercise):
        mark = "warn" if check.warning else "ok" if check.passed else "FAIL"
        print(f"{mark:<5}{check.subject}: {check.message}", flush=True)
        healthy &= check.passed
    raise typer.Exit(0 if healthy else 1)


def _checks(repository: str | None) -> Iterator["Check"]:
    from workers.doctor.checks import diagnose

    if repository is None:
        return diagnose()
    if not (token := setting("AGNUS_AUTHOR_TOKEN")):
        raise BadInput(
            "--exercise needs AGNUS_AUTHOR_TOKEN: the token of a person who may push to the "
            "repository, to play the pull request's author."
        )
    join()
    from workers.doctor.exercise import exercise

    return exercise(repository.strip(), token)


def run(job: Annotated[str, typer.Argument(help="A wrong name lists the jobs.")]) -> None:
    """Run a scheduled job now, and wait for it. Exits 1 if it fails."""
    join()
    from workers.schedule import run_now

    finished = run_now(job)
    failed = finished.state != finished.State.DONE
    typer.echo(finished.last_error if failed else finished.outcome, err=failed)
    raise typer.Exit(failed)


@keys.command()
def create(
    name: str,
    role: Annotated[RoleName, typer.Option(case_sensitive=False)] = "hook",
    repository: Annotated[
        list[str] | None, typer.Option(help="Limit the key to this owner/name. Repeatable.")
    ] = None,
) -> None:
    """Print a new API key, and nothing else."""
    join()
    from agnus.repositories.keys import create_key

    print(create_key(name, role, repository or []))


@keys.command("list")
def list_keys() -> None:
    """Show each key's prefix, role, state, name and repositories."""
    join()
    from agnus.models import ApiKey

    for key in ApiKey.objects.prefetch_related("repositories").order_by("pk"):
        state = "revoked" if key.revoked else "live"
        name = "".join(filter(str.isprintable, key.name))
        print(f"{key.prefix}  {key.role:<7}  {state:<7}  {name}  ({key.scope})")


@keys.command()
def revoke(key: Annotated[str, typer.Argument(help="Its prefix, or its name.")]) -> None:
    """Revoke a key. This is final."""
    join()
    from agnus.repositories.keys import revoke_key

    revoked = revoke_key(key)
    print(f"Revoked {revoked.prefix}.")


def password(user: Annotated[str, typer.Argument()] = "admin") -> None:
    """Give an admin user a new password, and print it."""
    join()
    from django.contrib.auth.models import User

    from agnus import audit

    if not (account := User.objects.filter(username=user).first()):
        raise BadInput(f"There is no user named {user}.")
    chosen = secrets.token_urlsafe(12)
    account.set_password(chosen)
    account.save(update_fields=["password"])
    audit.record("password_changed", actor=audit.COMMAND_LINE, subject=user)
    print(chosen)


def erase(
    repository: Annotated[str | None, typer.Option(metavar="OWNER/NAME")] = None,
    person: Annotated[str | None, typer.Option(metavar="LOGIN")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Erase all that is stored of a repository or of a person. This cannot be undone."""
    if (repository is None) == (person is None):
        raise BadInput("Give either --repository OWNER/NAME or --person LOGIN.")
    join()
    if repository is not None:
        _erase_repository(repository, yes)
    elif person is not None:
        _erase_person(person, yes)


def _erase_repository(name: str, yes: bool) -> None:
    from agnus.audit import COMMAND_LINE
    from agnus.models import Repository
    from agnus.repositories.erase import erase_repository
    from workers.retention import remove_stray_mirrors

    repository = Repository.named(name.strip())
    if not yes:
        typer.confirm(f"Erase {repository}, with its reviews, rules and feedback?", abort=True)
    _show(f"Erased {repository}. Rows deleted:", erase_repository(repository, actor=COMMAND_LINE))
    print(f"Mirrors removed here: {remove_stray_mirrors()}. Other workers remove their own.")
    if repository.connection:
        print("Its webhooks are refused until you connect it again by its own address.")


def _erase_person(given: str, yes: bool) -> None:
    from agnus.audit import COMMAND_LINE
    from workers.erasure import checked_login, erase_person, occurrences

    login = checked_login(given)
    if not yes:
        typer.confirm(f"Erase {login}: their name, their words and their admin user?", abort=True)
    if erased := erase_person(login, actor=COMMAND_LINE):
        _show(f"Erased {login}. Rows changed or deleted:", erased)
    else:
        print(f"Nothing is stored under the name {login}.")
    if left := occurrences(login):
        _show("The word is still in these columns, such as in code or a repository's name:", left)


def _show(heading: str, counts: Counter[str]) -> None:
    print(heading, *(f"  {name}: {count}" for name, count in sorted(counts.items())), sep="\n")
