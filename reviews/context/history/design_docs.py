"""The sections of a repository's design docs that speak of the changed code."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from agnus.diffs import Tree
from reviews.context.history.scope import Scope
from reviews.core.request import Snippet, SnippetKind

MAX_DOCS = 40

_DESIGN = re.compile(
    r"(^|[/_-])(design|architecture|adrs?|rfcs?|decisions?)([/_.-]|$)", re.IGNORECASE
)
_HEADING = re.compile(r"^(?=#{1,4} )", re.MULTILINE)


def design_sections(base: Tree, scope: Scope) -> Iterator[tuple[int, Snippet]]:
    """Each with its closeness to the change."""
    pages = [path for path in base.paths() if path.lower().endswith((".md", ".rst"))]
    # The root's README is about everything, and so about nothing in particular.
    beside = [path for path in pages if "/" in path and scope.closeness(path) >= 2]
    general = [path for path in pages if _DESIGN.search(path) and path not in beside]
    names = {*scope.paths, *(PurePosixPath(path).name for path in scope.paths)}
    names |= {f"{module}/" for module in scope.modules if module}
    for path in [*beside, *general][:MAX_DOCS]:
        for section in _HEADING.split("" if path in scope.paths else base.read(path) or ""):
            named = any(name in section for name in names)
            if (named or path in beside) and "\n" in section.strip():
                snippet = Snippet(kind=SnippetKind.DESIGN_DOC, source=path, path=path, text=section)
                yield 2 + named, snippet
