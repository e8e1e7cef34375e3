"""`agnus key` and `agnus password`."""

import secrets
from enum import StrEnum
from typing import Annotated

import typer

from agnus.errors import BadInput

keys = typer.Typer(help="Manage API keys.", no_args_is_help=True)


class RoleName(StrEnum):
    HOOK = "hook"
    CURATOR = "curator"
    ADMIN = "admin"


@keys.command()
def create(
    name: str,
    role: Annotated[RoleName, typer.Option(case_sensitive=False)] = RoleName.HOOK,
    repository: Annotated[
        list[str] | None, typer.Option(help="Limit the key to this owner/name. Repeatable.")
    ] = None,
) -> None:
    """Print a new API key, and nothing else."""
    from workers.runtime.startup import join_installation

    join_installation()
    from agnus.repositories.keys import create_key

    print(create_key(name, role, repository or []))


def password(user: Annotated[str, typer.Argument()] = "admin") -> None:
    """Give an admin user a new password, and print it."""
    from workers.runtime.startup import join_installation

    join_installation()
    from django.contrib.auth.models import User

    from agnus import audit

    if not (account := User.objects.filter(username=user).first()):
        raise BadInput(f"There is no user named {user}.")
    chosen = secrets.token_urlsafe(12)
    account.set_password(chosen)
    account.save(update_fields=["password"])
    audit.record("password_changed", actor=audit.COMMAND_LINE, subject=user)
    print(chosen)
