"""The languages that a pattern can be written for, and the files that each covers."""

from posixpath import splitext
from typing import NamedTuple


class Grammar(NamedTuple):
    extensions: str
    # The kinds of node that are shown whole around a change. The code graph has its own.
    functions: str = ""


_TABLE = {
    "bash": Grammar("sh bash", "function_definition"),
    "c": Grammar("c h", "function_definition"),
    "cpp": Grammar("cpp cc cxx hpp hh hxx", "function_definition"),
    "csharp": Grammar(
        "cs",
        "method_declaration constructor_declaration property_declaration local_function_statement",
    ),
    "css": Grammar("css"),
    "elixir": Grammar("ex exs"),
    "go": Grammar("go"),
    "hcl": Grammar("tf tfvars hcl", "block"),
    "html": Grammar("html htm"),
    "java": Grammar("java"),
    "javascript": Grammar("js jsx mjs cjs"),
    "json": Grammar("json"),
    "kotlin": Grammar("kt kts", "function_declaration secondary_constructor anonymous_initializer"),
    "lua": Grammar("lua", "function_declaration"),
    "php": Grammar("php", "function_definition method_declaration"),
    "python": Grammar("py pyi"),
    "ruby": Grammar("rb rake", "method singleton_method"),
    "rust": Grammar("rs", "function_item"),
    "scala": Grammar("scala", "function_definition"),
    "swift": Grammar("swift", "function_declaration init_declaration computed_property"),
    "tsx": Grammar("tsx"),
    "typescript": Grammar("ts mts cts"),
    "yaml": Grammar("yml yaml", "block_sequence_item"),  # such as a workflow's step
}
LANGUAGES = tuple(_TABLE)
_GRAMMARS = {end: name for name, each in _TABLE.items() for end in each.extensions.split()}
_SPELLINGS = _GRAMMARS | {
    "c++": "cpp",
    "c#": "csharp",
    "golang": "go",
    "shell": "bash",
    "terraform": "hcl",
}
# Code in the first language is also code in these.
_SUPERSETS = {"javascript": ("typescript", "tsx"), "typescript": ("tsx",)}


def language_named(written: str) -> str:
    name = written.strip().lower()
    name = _SPELLINGS.get(name, name)
    if name and name not in LANGUAGES:
        raise ValueError(f"Unknown language. Choose from {', '.join(LANGUAGES)}")
    return name


def grammar_of(path: str) -> str | None:
    return _GRAMMARS.get(splitext(path)[1][1:].lower())


def function_kinds(grammar: str) -> list[str]:
    return _TABLE[grammar].functions.split()


def applies(language: str, grammar: str) -> bool:
    return grammar == language or grammar in _SUPERSETS.get(language, ())
