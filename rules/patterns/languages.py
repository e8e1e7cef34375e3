"""The languages that a pattern can be written for, and the files that each covers."""

from posixpath import splitext

_EXTENSIONS = {
    "bash": "sh bash",
    "c": "c h",
    "cpp": "cpp cc cxx hpp hh",
    "csharp": "cs",
    "css": "css",
    "elixir": "ex exs",
    "go": "go",
    "html": "html htm",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "yaml": "yml yaml",
}
LANGUAGES = tuple(_EXTENSIONS)
_GRAMMARS = {end: name for name, ends in _EXTENSIONS.items() for end in ends.split()}
_SPELLINGS = _GRAMMARS | {"c++": "cpp", "c#": "csharp", "golang": "go", "shell": "bash"}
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


def applies(language: str, grammar: str) -> bool:
    return grammar == language or grammar in _SUPERSETS.get(language, ())
