"""The tools as the model is told of them, and its arguments as it really writes them."""

import json
import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from agnus.diffs.text import storable
from agnus.gateway import Tool
from reviews.pipeline.ground.readable import Side, Unreadable


def plain_path(written: str) -> str:
    return re.sub(r"^(\.?/)+|^\.$|/+$", "", written.strip(" `'\"").replace("\\", "/"))


Path = Annotated[str, Field(max_length=1000), AfterValidator(plain_path)]


class Arguments(BaseModel, coerce_numbers_to_str=True):
    tool: ClassVar[Tool]

    @classmethod
    def read(cls, written: str) -> Self:
        try:
            given = json.loads(written or "{}")
            # Models write null, or nothing, for what they mean to leave out.
            kept = {k: v for k, v in given.items() if v is not None and v != ""}
            return cls(**{k: storable(v) if isinstance(v, str) else v for k, v in kept.items()})
        except ValidationError as error:
            first = error.errors()[0]
            raise Unreadable(f"Bad argument {first['loc'][0]}: {first['msg']}.") from None
        except (ValueError, AttributeError, RecursionError):
            raise Unreadable("The arguments must be one JSON object. Call it again.") from None


def _tool(name: str, description: str, required: list[str], **properties: Any) -> Tool:
    parameters = {"type": "object", "properties": properties, "required": required}
    return Tool(name=name, description=description, parameters=parameters)


class ReadFile(Arguments):
    tool = _tool(
        "read_file",
        "Read a file with line numbers, at most 400 lines at a time.",
        ["path"],
        path={"type": "string", "description": "From the repository's root."},
        start_line={"type": "integer"},
        end_line={"type": "integer"},
        side={
            "type": "string",
            "enum": list(map(str, Side)),
            "description": "head (the default) is after the change, base before it.",
        },
    )
    path: Path
    start_line: int = Field(default=1, lt=10**9)
    end_line: int = Field(default=0, lt=10**9)
    side: Annotated[Side, BeforeValidator(lambda written: str(written).lower())] = Side.HEAD


class SearchFiles(Arguments):
    tool = _tool(
        "search",
        "Find the lines that match, in the code after the change.",
        ["pattern"],
        pattern={"type": "string", "description": "A regular expression (RE2), case-sensitive."},
        path={"type": "string", "description": "A folder, a file or a glob. Default: everywhere."},
    )
    pattern: str = Field(max_length=500)
    path: Path = ""


class ListFiles(Arguments):
    tool = _tool(
        "list_files",
        "List the files in a folder, or those that match a glob.",
        [],
        path={"type": "string", "description": "Default: the repository's root."},
    )
    path: Path = ""
