"""Code that tests read as data, and that may be broken on purpose."""

import posixpath
import re

from agnus.diffs import Tree
from reviews.analysers.violations import Module

_KEPT_AS_DATA = re.compile(
    r"(^|/)(test[_-]?data|__(test)?fixtures__|__snapshots__)/"
    r"|(^|/)_*(tests?|testing|specs?)_*/(.*[/_-])?"
    r"((fixtures?|data|cases|samples|resources|inputs?|corpus)/|bad|broken|invalid|malformed"
    r"|syntax_?error)",
    re.IGNORECASE,
)
_NAMED_AS_A_TEST = re.compile(r"^(test_|conftest\.|__init__\.)|(_test|\.test|\.spec)\.\w+$")
_AMONG_TESTS = re.compile(r"(^|/)(tests?/|test_[^/]*$)|_test\.\w+$")
_USES_A_FRAMEWORK = re.compile(
    r"^(import|from) (pytest|unittest|factory|django\.test)\b|^(describe|it|test)\(", re.MULTILINE
)


def is_test_code(module: Module) -> bool:
    return bool(_AMONG_TESTS.search(module.path))


def is_specimen(module: Module, tree: Tree) -> bool:
    """A test is none, wherever it lies, and nor is a module that tests can import."""
    folder, name = posixpath.split(module.path)
    if not (place := _KEPT_AS_DATA.search(module.path)):
        return False
    if _NAMED_AS_A_TEST.search(name) or _USES_A_FRAMEWORK.search(module.text):
        return False
    by_its_name = place.end() > len(folder) + 1
    return by_its_name or tree.read(f"{folder}/__init__.py") is None
