"""Writing the part of a tree that a tool needs to a folder."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from agnus.config.analysers import CommandAnalyser
from agnus.config.patterns import matches
from agnus.diffs import Tree
from agnus.diffs.paths import stays_inside
from reviews.analysers.violations import AnalyserFailed, Module

# The files that a tool never sees, since they could steer it or run inside it.
_FOLDER = re.compile(
    r"\..*|node_modules|bower_components|site-packages|__pycache__|.*\.(dist|egg)-info"
)
_FILE = re.compile(
    r"""\..* | .*\.config\.[a-z]+ | .*\.(pth|pyc|pyd|so|node)
    | [tj]sconfig.*\.json | (package|deno|biome|tslint|pyrightconfig)\.(jsonc?|ya?ml)
    | (pyproject|ruff|ty|pyrefly|pylintrc)\.toml | pylintrc | (setup|pyvenv)\.cfg | (mypy|tox)\.ini
    | (site|user)customize\.py""",
    re.VERBOSE,
)
_UNUSABLE = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
_STANDARD_MODULES = {
    *map(str.casefold, sys.stdlib_module_names),
    "mypy_extensions",
    "typing_extensions",
}
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 800


def why_stripped(path: str, command: Sequence[str]) -> str | None:
    if not stays_inside(path) or _UNUSABLE.search(path) or _is_too_long(path):
        return "its name cannot be passed to a tool"
    *folders, name = path.casefold().split("/")
    if _FILE.fullmatch(name) or any(map(_FOLDER.fullmatch, folders)):
        return "tool configuration, hidden files and installed packages are left out"
    if _shadows_a_module(path.casefold(), command):
        return "it would shadow a module of the tool"
    return None


def _is_too_long(path: str) -> bool:
    raw = path.encode()
    return len(raw) > MAX_PATH_BYTES or max(map(len, raw.split(b"/"))) > MAX_NAME_BYTES


def _shadows_a_module(path: str, command: Sequence[str]) -> bool:
    if not path.endswith(".py"):
        return False
    module = path.removesuffix(".py").removesuffix("/__init__")
    tools = {name.casefold().partition(".")[0] for flag, name in pairwise(command) if flag == "-m"}
    return module in _STANDARD_MODULES or module.partition("/")[0] in tools


MAX_FILES = 20_000
MAX_BYTES = 256 * 2**20


def wanted_paths(analyser: CommandAnalyser, tree: Tree, changed: Iterable[str]) -> list[str]:
    """The changed files, and others only if the tool can look at them."""
    paths = set(changed)
    if analyser.looks_beyond_the_change:
        paths |= {
            path
            for path in tree.paths()
            if matches(analyser.files, path) or matches(analyser.context, path)
        }
    kept = sorted(path for path in paths if not why_stripped(path, analyser.command))
    if len(kept) > MAX_FILES:
        raise AnalyserFailed(
            f"{analyser.name} would need {len(kept):,} files; the limit is {MAX_FILES:,}."
        )
    return kept


def export(tree: Tree, paths: Iterable[str], folder: Path) -> Iterator[str]:
    """Yields each path once it is written, as a plain file that cannot be executed."""
    size = 0
    for path in paths:
        if (text := tree.read(path)) is None:
            continue
        content = Module(path=path, text=text).encoded()
        if (size := size + len(content)) > MAX_BYTES:
            raise AnalyserFailed(f"The files to analyse are over {MAX_BYTES >> 20} MB in all.")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
        yield path
