"""What a project's settings for ruff and flake8 declare. They are read as data, by us alone."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from agnus.diffs import Tree
from agnus.diffs.paths import stays_inside

RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")  # in ruff's order of precedence
FLAKE8_FILES = (".flake8", "setup.cfg", "tox.ini")
_CODE = re.compile(r"[A-Z]+\d*")
_LOWEST_VERSION = re.compile(r"(?:>=?|~=|==)\s*([23])(?:\.(\d{1,2}))?")
_TARGET = re.compile(r"py(3)(\d{1,2})")
_CHOICES = re.compile(r"\{([^{}]*)\}")
_LONGEST_CHAIN = 5  # of files that extend one another

Table = Mapping[str, Any]


def settings_paths(changed: Iterable[str]) -> list[str]:
    """Where the settings for these files may be. Most of the paths will not exist."""
    folders = {folder for path in changed if _may_be_python(path) for folder in _folders(path)}
    return sorted(posixpath.join(at, name) for at in folders for name in RUFF_FILES + FLAKE8_FILES)


@dataclass(frozen=True, kw_only=True)
class _Declared:
    """By one tool's settings."""

    folder: str
    builtins: Sequence[str]
    selected: Sequence[str]
    ignored: Sequence[str]
    per_file: Sequence[tuple[str, Sequence[str]]]  # a pattern, and the codes that it ignores
    target: str = ""

    def ignores(self, path: str, code: str) -> bool:
        if _closest(self.ignored, code) >= max(_closest(self.selected, code), 0):
            return True
        inside = path.removeprefix(f"{self.folder}/")
        patterns = (pattern for pattern, codes in self.per_file if _closest(codes, code) >= 0)
        return any(_matches(inside, pattern) for pattern in patterns)


class PythonSettings:
    """Of one revision. A file that cannot be read as settings is passed over."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._toml, self._ini = cache(self._read_toml), cache(self._read_ini)
        self._declared = cache(self._nearest)

    def is_builtin(self, path: str, name: str) -> bool:
        return any(name in each.builtins for each in self._declared(path))

    def ignores(self, path: str, code: str) -> bool:
        return any(each.ignores(path, code) for each in self._declared(path))

    def target(self, path: str) -> tuple[int, int] | None:
        """The oldest Python that the file must run on."""
        found = [_TARGET.fullmatch(each.target) for each in self._declared(path)]
        for folder in _folders(path):
            project = _table(self._toml(posixpath.join(folder, "pyproject.toml")), "project")
            options = _table(self._ini(posixpath.join(folder, "setup.cfg")), "options")
            for range_ in (project.get("requires-python"), options.get("python-requires")):
                found.append(_LOWEST_VERSION.search(str(range_)))
        return next(((int(each[1]), int(each[2] or 0)) for each in found if each), None)

    def _nearest(self, path: str) -> list[_Declared]:
        nearest = (next(tool(path), None) for tool in (self._ruff, self._flake8))
        return [each for each in nearest if each]

    def _ruff(self, path: str) -> Iterator[_Declared]:
        for folder in _folders(path):
            for name in RUFF_FILES:
                if chain := self._ruff_chain(posixpath.join(folder, name)):
                    tables = [each for table in chain for each in (table, _table(table, "lint"))]
                    yield _Declared(
                        folder=folder,
                        builtins=_words(tables, "builtins"),
                        selected=_words(tables, "select", "extend-select"),
                        ignored=_words(tables, "ignore", "extend-ignore"),
                        per_file=list(_ruff_per_file(tables)),
                        target=next(iter(_words(tables, "target-version")), ""),
                    )

    def _ruff_chain(self, path: str) -> list[Table]:
        """A file's settings, and those that it extends."""
        chain: list[Table] = []
        while stays_inside(path) and len(chain) < _LONGEST_CHAIN:
            table = self._toml(path)
            if posixpath.basename(path) == "pyproject.toml":
                table = _table(_table(table, "tool"), "ruff")
            if not table:
                break
            chain.append(table)
            if not isinstance(parent := table.get("extend"), str):
                break
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), parent))
        return chain

    def _flake8(self, path: str) -> Iterator[_Declared]:
        for folder in _folders(path):
            for name in FLAKE8_FILES:
                if table := _table(self._ini(posixpath.join(folder, name)), "flake8"):
                    yield _Declared(
                        folder=folder,
                        builtins=_words([table], "builtins"),
                        selected=_words([table], "select", "extend-select"),
                        ignored=_words([table], "ignore", "extend-ignore"),
                        per_file=list(_flake8_per_file(table.get("per-file-ignores", ""))),
                    )

    def _read_toml(self, path: str) -> Table:
        try:
            return tomllib.loads(self._tree.read(path) or "")
        except (ValueError, RecursionError):
            return {}

    def _read_ini(self, path: str) -> Table:
        parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
        try:
            parser.read_string(self._tree.read(path) or "")
        except configparser.Error:
            return {}
        return {
            section: {key.replace("_", "-"): value for key, value in parser.items(section)}
            for section in parser.sections()
        }


def _may_be_python(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in ("", ".py", ".pyi", ".pyw")


def _folders(path: str) -> list[str]:
    """The nearest first."""
    parts = path.split("/")[:-1] if stays_inside(path) else []
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def _table(table: Table, key: str) -> Table:
    return found if isinstance(found := table.get(key), dict) else {}


def _words(tables: Iterable[Table], *keys: str) -> list[str]:
    values = [table.get(key) for table in tables for key in keys]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [word for item in items if isinstance(item, str) for word in re.findall(r"\w+", item)]


def _ruff_per_file(tables: Iterable[Table]) -> Iterator[tuple[str, list[str]]]:
    for table in tables:
        for key in ("per-file-ignores", "extend-per-file-ignores"):
            patterns = _table(table, key)
            yield from ((pattern, _words([patterns], pattern)) for pattern in patterns)


def _flake8_per_file(text: str) -> Iterator[tuple[str, list[str]]]:
    """As in `a.py, b/*.py: F821, E501 c.py: F`."""
    codes: list[str] = []
    for word in re.findall(r"[^\s,:]+", text):
        if _CODE.fullmatch(word):
            codes.append(word)
        else:
            codes = [] if codes else codes  # patterns in a row share the list that follows
            yield word, codes


def _closest(prefixes: Iterable[str], code: str) -> int:
    """The length of the longest that covers the code, or -1. `F` covers `F821`, but not `FURB1`."""
    family = "PL" if code.startswith("PL") else code.rstrip("0123456789")
    stems = ("" if prefix == "ALL" else prefix for prefix in prefixes)
    covering = (s for s in stems if code.startswith(s) and (not s or s.startswith(family)))
    return max(map(len, covering), default=-1)


def _matches(path: str, pattern: str) -> bool:
    """As in both tools, `*` crosses folders, and a pattern may name the file alone."""
    glob = pattern.removeprefix("!").removeprefix("./")
    globs = [glob]
    if choices := _CHOICES.search(glob):
        globs = [glob.replace(choices[0], each, 1) for each in choices[1].split(",")]
    globs += [each.replace("**/", "") for each in globs]
    names = (path, posixpath.basename(path))
    return any(fnmatchcase(name, each) for name in names for each in globs) != (pattern[:1] == "!")
