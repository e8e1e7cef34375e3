"""A program that the operator runs on each change. A repository's own file cannot define one."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field, field_validator

from agnus.config.patterns import PathPattern
from agnus.config.sections import Section
from agnus.vocabulary import Category, Severity

FILES = "{files}"  # the changed files that match `files`
ALL_FILES = "{all_files}"  # all that match, so that untouched callers are checked too
# Not `shell` and `workflows`: operators' files held those names first, and theirs take the place.
BUILT_IN = ("javascript", "patterns", "ruff", "secrets")

Argument = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class OutputFormat(StrEnum):
    TSC = "tsc"
    ESLINT = "eslint"
    MYPY = "mypy"
    PYRIGHT = "pyright"
    SARIF = "sarif"
    GENERIC = "generic"  # file:line: message


class CommandAnalyser(Section):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=60)
    command: tuple[Argument, ...] = Field(min_length=1)  # no shell reads it
    files: tuple[PathPattern, ...] = Field(min_length=1)  # it runs when one of these changes
    # Other files that it needs, changed or not, such as the modules that a type checker follows.
    context: tuple[PathPattern, ...] = ()
    format: OutputFormat = OutputFormat.GENERIC
    timeout: float = Field(default=120, gt=0, le=900)  # seconds, for both sides of the change
    severity: Severity = Severity.WARNING  # of the tool's errors; its warnings never block
    category: Category = Category.LOGIC
    ignore: tuple[str, ...] = ()  # the tool's own codes
    environment: dict[Variable, Argument] = {}

    @property
    def looks_beyond_the_change(self) -> bool:
        return bool(self.context) or FILES not in self.command or ALL_FILES in self.command

    @field_validator("name")
    @classmethod
    def _not_built_in(cls, name: str) -> str:
        if name.lower() in BUILT_IN:
            raise ValueError(f"{name!r} is the name of a built-in analyser")
        return name

    @field_validator("command", mode="before")
    @classmethod
    def _is_a_list(cls, command: object) -> object:
        if isinstance(command, str):
            raise ValueError('No shell reads the command. Write it as a list: [mypy, "{files}"]')
        return command

    @field_validator("command")
    @classmethod
    def _runs_nothing_of_the_change(cls, command: tuple[str, ...]) -> tuple[str, ...]:
        program = command[0]
        if program in ("", FILES, ALL_FILES) or ("/" in program and not program.startswith("/")):
            raise ValueError(f"The program {program!r} must be on the PATH, or an absolute path")
        for placeholder in (FILES, ALL_FILES):
            if any(placeholder in argument and argument != placeholder for argument in command):
                raise ValueError(f"{placeholder} must be an argument of its own")
        return command
