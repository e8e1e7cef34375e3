"""`agnus connect`."""

from enum import StrEnum
from typing import Annotated

import typer

from agnus.environment import setting
from agnus.forges.values import ForgeKind


class ModeName(StrEnum):
    OFF = "off"
    SILENT = "silent"
    ADVISORY = "advisory"
    BLOCKING = "blocking"


def connect(
    url: Annotated[str, typer.Argument(help="The address of a repository or an organisation.")],
    forge: Annotated[ForgeKind, typer.Option(case_sensitive=False, help="For Forgejo: gitea.")],
    mode: Annotated[ModeName | None, typer.Option(case_sensitive=False)] = None,
    app_id: Annotated[str, typer.Option(help="A GitHub App, in place of a token.")] = "",
    private_key: Annotated[
        typer.FileText | None, typer.Option(help="The App's PEM file.", errors="replace")
    ] = None,
    base_url: Annotated[str, typer.Option(help="For a forge served under a folder.")] = "",
) -> None:
    """Register a repository or organisation and install its webhook. Reads AGNUS_FORGE_TOKEN."""
    from workers.runtime.startup import join_installation

    join_installation()
    from django.conf import settings

    from agnus.repositories import connect as connecting

    connection = connecting.connect(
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
