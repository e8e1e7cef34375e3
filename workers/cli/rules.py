"""`agnus rules`."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agnus.errors import BadInput
from agnus.vocabulary import counted
from workers.cli.shared import join

if TYPE_CHECKING:
    from rules.vault.values import Home

rules = typer.Typer(help="Move rules between markdown files and Agnus.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="DIR")]
OrganisationName = Annotated[
    str, typer.Option("--organisation", "--organization", help="Rules for all its repositories.")
]
RepositoryName = Annotated[str, typer.Option(help="Rules for this owner/name alone.")]


@rules.command()
def init() -> None:
    """Put a starter coding-standards page in this repository's .agnus/rules/."""
    from rules.library import STARTER
    from rules.vault import FOLDER

    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    target = root / FOLDER / STARTER.name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with STARTER.open("rb") as starter, target.open("xb") as copy:
            shutil.copyfileobj(starter, copy)
    except OSError as error:
        raise BadInput(f"Cannot create {error.filename}: {error.strerror}.") from error
    print(f"Wrote {target}. Edit it, and commit it to the default branch.")


@rules.command("import")
def import_(
    folder: Folder, organisation: OrganisationName = "", repository: RepositoryName = ""
) -> None:
    """Store the rules in a folder's markdown files. A changed rule gets a new version."""
    home = _join_and_find_home(organisation, repository)
    from rules.sync.transfer import import_rules

    done = import_rules(folder, home, author="agnus rules import")
    print(f"{done.created} created, {done.changed} changed, {done.unchanged} unchanged.")
    for problem in done.problems:
        print(problem, file=sys.stderr)
    if done.problems:
        raise BadInput("Some rules were not imported; see above.")


@rules.command()
def export(
    folder: Folder, organisation: OrganisationName = "", repository: RepositoryName = ""
) -> None:
    """Write stored rules to a folder, one file each. With no option, all of them."""
    home = _join_and_find_home(organisation, repository)
    from rules.sync.transfer import export_rules

    print(f"{counted(export_rules(folder, home), 'rule')} written to {folder}.")


def _join_and_find_home(organisation: str, repository: str) -> "Home | None":
    from rules.vault.values import Home

    if organisation and repository:
        raise BadInput("Give --organisation or --repository, not both.")
    join()
    home = Home(organisation=organisation, repository=repository)
    return home if organisation or repository else None
