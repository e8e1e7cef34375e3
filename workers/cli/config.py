"""`agnus config`."""

from pathlib import Path
from typing import Annotated

import typer

config = typer.Typer(help="Check a configuration file, or print its schema.", no_args_is_help=True)

Repository = Annotated[
    bool, typer.Option("--repository", help="A repository's .agnus.yml, not the operator's file.")
]


@config.command()
def check(
    file: Annotated[str | None, typer.Argument(help="By default, AGNUS_CONFIG.")] = None,
    repository: Repository = False,
) -> None:
    """Say what is wrong with a file, and what in it has no effect."""
    from agnus.config import ReviewSettings, load_operator_config, read_yaml
    from agnus.config.loader import file_text
    from agnus.config.review import FILE_NAMES
    from agnus.environment import setting
    from agnus.errors import BadInput
    from rules.library import built_in

    if repository or (file and Path(file).name in FILE_NAMES):
        file = file or next((name for name in FILE_NAMES if Path(name).exists()), FILE_NAMES[0])
        settings = read_yaml(file_text(file, called=file), ReviewSettings, name=file)
    elif file := file or setting("AGNUS_CONFIG"):
        operators = load_operator_config(file)
        settings = operators.defaults
        for warning in operators.warnings:
            print(f"warning: {warning}")
    else:
        raise BadInput("Name a file to check, or set AGNUS_CONFIG.")
    built_in(settings.rules.enable, settings.rules.disable)  # refuses any other name
    print(f"{file} is valid.")


@config.command()
def schema(repository: Repository = False) -> None:
    """Print the JSON Schema of the operator's file."""
    from agnus.config import OperatorConfig, ReviewSettings
    from agnus.config.sections import json_schema

    print(json_schema(ReviewSettings if repository else OperatorConfig), end="")
