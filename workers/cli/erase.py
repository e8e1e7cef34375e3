"""`agnus erase`."""

from collections import Counter
from typing import Annotated

import typer

from agnus.errors import BadInput


def erase(
    repository: Annotated[str | None, typer.Option(metavar="OWNER/NAME")] = None,
    person: Annotated[str | None, typer.Option(metavar="LOGIN")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Erase all that is stored of a repository or of a person. This cannot be undone."""
    if (repository is None) == (person is None):
        raise BadInput("Give either --repository OWNER/NAME or --person LOGIN.")
    from workers.runtime.startup import join_installation

    join_installation()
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
