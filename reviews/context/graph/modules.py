"""Which files an import means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property

from reviews.context.graph.languages import language_of

MAX_GO_MODULES = 100
MAX_GO_PACKAGE_FILES = 200

_SCRIPT_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
_GO_MODULE = re.compile(r'^module[ \t]+"?([^\s"]+)', re.MULTILINE)


def family_of(path: str) -> str:
    language = language_of(path)
    return language.family if language else ""


def folder_of(path: str) -> str:
    """Ends with a slash, unless it is the root."""
    return path[: path.rfind("/") + 1]


class Modules:
    def __init__(self, paths: Collection[str], read: Callable[[str], str | None]) -> None:
        self._paths = paths
        self._read = read

    def find(self, importer: str, module: str) -> str | None:
        """The module's file; in Go, one of its package."""
        finders = {"python": self._python, "go": self._go, "java": self._java}
        candidates = finders.get(family_of(importer), self._script)(importer, module)
        return next((path for path in candidates if path in self._paths), None)

    def go_package(self, path: str) -> list[str]:
        return self._go_packages.get(folder_of(path), [])[:MAX_GO_PACKAGE_FILES]

    def _python(self, importer: str, module: str) -> Iterator[str]:
        name, above = module.lstrip("."), _ancestors(importer)
        if dots := len(module) - len(name):
            roots = above[dots - 1 : dots]
        else:
            near = [folder for folder in above if f"{folder}__init__.py" not in self._paths]
            roots = [*near, "", "src/", *self._python_roots.get(name.partition(".")[0], ())]
        for root in roots:
            stem = root + name.replace(".", "/")
            yield posixpath.join(stem, "__init__.py")
            yield f"{stem}.py"

    def _script(self, importer: str, module: str) -> Iterator[str]:
        if module.startswith("."):
            stems = [folder_of(importer) + module]
        elif module.startswith(("@/", "~/")):  # by custom, the project's own sources
            stems = [
                f"{up}{src}{module[2:]}" for up in _ancestors(importer) for src in ("src/", "")
            ]
        else:
            return
        for stem in map(posixpath.normpath, stems):
            yield stem
            # TypeScript imports `a.ts` as `a.js`.
            for start in (re.sub(r"\.[cm]?jsx?$", "", stem), posixpath.normpath(f"{stem}/index")):
                yield from (start + ending for ending in _SCRIPT_ENDINGS)

    def _go(self, importer: str, module: str) -> Iterator[str]:
        for name, folder in self._go_modules:
            if f"{module}/".startswith(f"{name}/"):
                yield from self._go_packages.get(folder + f"{module}/"[len(name) + 1 :], ())

    def _java(self, importer: str, module: str) -> Iterator[str]:
        ending = f"/{module.replace('.', '/')}.java"
        alike = self._java_files.get(ending.rpartition("/")[2], [])
        found = [path for path in alike if f"/{path}".endswith(ending)]
        yield from sorted(found, key=lambda path: -len(posixpath.commonprefix([path, importer])))

    @cached_property
    def _python_roots(self) -> Mapping[str, list[str]]:
        """For each top-level package, the folders that hold one of that name."""
        roots = defaultdict(list)
        for path in sorted(path for path in self._paths if path.endswith("/__init__.py")):
            package = path.removesuffix("/__init__.py")
            if f"{folder_of(package)}__init__.py" not in self._paths:
                roots[package.rpartition("/")[2]].append(folder_of(package))
        return roots

    @cached_property
    def _go_packages(self) -> Mapping[str, list[str]]:
        return self._grouped(".go", folder_of)

    @cached_property
    def _java_files(self) -> Mapping[str, list[str]]:
        return self._grouped(".java", posixpath.basename)

    @cached_property
    def _go_modules(self) -> list[tuple[str, str]]:
        files = sorted(path for path in self._paths if f"/{path}".endswith("/go.mod"))
        named = [(_GO_MODULE.search(self._read(p) or ""), p) for p in files[:MAX_GO_MODULES]]
        return sorted(((name[1], folder_of(path)) for name, path in named if name), reverse=True)

    def _grouped(self, ending: str, key: Callable[[str], str]) -> Mapping[str, list[str]]:
        groups = defaultdict(list)
        for path in sorted(path for path in self._paths if path.endswith(ending)):
            groups[key(path)].append(path)
        return groups


def _ancestors(path: str) -> list[str]:
    """Nearest first, down to the root."""
    return [*(path[: at + 1] for at in range(len(path) - 1, -1, -1) if path[at] == "/"), ""]
