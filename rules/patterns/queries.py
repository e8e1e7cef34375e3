"""A rule's pattern, as a query that ast-grep runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

from ast_grep_py import Config, SgNode, SgRoot
from pydantic import BaseModel, ConfigDict

from agnus.config import read_yaml
from agnus.errors import BadInput

_FUNCTION = "void _() {\n%s;\n}\n"
_METHOD = f"class _ {{ {_FUNCTION} }}\n"
_SETTINGS = {
    "c": _FUNCTION,
    "cpp": _FUNCTION,
    "csharp": _METHOD,
    "css": "_ {\n%s\n}\n",
    "go": "func _() {\n%s\n}\n",
    "java": _METHOD,
    "php": "<?php\n%s;\n",
    "rust": "fn f() {\n%s\n}\n",
}


def in_setting(code: str, language: str) -> str:
    """On its own, Go's `time.Sleep(d)` parses as a conversion, and C's `gets(s)` as a type."""
    return _SETTINGS.get(language, "%s") % code


_RELATIONS = ("has", "inside", "follows", "precedes")
_KEYS = ("id", "language", "rule", "constraints", "utils", "pattern", "kind", "regex", "not")
_YAML = re.compile(rf"(#.*\n|---\n|\n)*({'|'.join((*_KEYS, *_RELATIONS))}|any|all):\s")
_QUOTED = re.compile(r"""(["'`/])(\\.|[^\\\n])*?\1""")
# In other grammars, an expression on its own is a syntax error and still a working pattern.
_PARSES_FRAGMENTS = ("python", "javascript", "typescript", "tsx")
# These read some pieces of code as one thing on their own, and as another within a file.
_MISREADS_FRAGMENTS = ("go", "c", "cpp", "css")
# What ast-grep puts for `$` where a grammar allows none in a name, and shows in its errors.
_STAND_INS = re.compile("[\u00b5\U00010000]")


class BadQuery(ValueError):
    """ast-grep refused the query."""


class _AnyKeys(BaseModel):
    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True, kw_only=True)
class Query:
    config: Config

    def may_match(self, lowered: str) -> bool:
        """False if this text, given in lower case, lacks a word. That saves parsing it."""
        return _may_match(self.config["rule"], self.config.get("utils"), lowered)

    def run(self, root: SgNode) -> list[SgNode]:
        try:
            return root.find_all(self.config)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # noqa: BLE001
            # It raises plain Exception, and a panic is not even that.
            causes = str(error).partition("\n\nStack backtrace")[0].rpartition("Caused by:")[2]
            cause = _STAND_INS.sub("$", re.split(r"\n +\d+: ", causes)[-1])
            raise BadQuery(" ".join(cause.split())[:300].rstrip(".")) from None


@lru_cache(maxsize=16_384)
def query_for(pattern: str, language: str) -> Query:
    config = _from_yaml(pattern) if _YAML.match(pattern) else {"rule": {"pattern": pattern}}
    if language in _MISREADS_FRAGMENTS:
        config = _repaired(config, language)
    return Query(config=cast(Config, config))


def check_pattern(pattern: str, language: str) -> None:
    """Raises ValueError, with the cause, unless the pattern can match code in this language."""
    try:
        query_for(pattern, language).run(parse("", language))
    except BadQuery as error:
        raise ValueError(f"The pattern does not compile for {language}: {error}") from None
    if language in _PARSES_FRAGMENTS and not _YAML.match(pattern):
        code = parse(pattern.replace("$", "_"), language)
        if any(node.kind() == "ERROR" for node in (code, *code.children())):
            raise ValueError(f"The pattern is not a whole {language} expression or statement")


def is_unclosed(pattern: str) -> bool:
    """Whether it is code with a bracket too few, which many grammars take without complaint."""
    code = "" if _YAML.match(pattern) else _QUOTED.sub("", pattern)
    return any(code.count(opening) > code.count(closing) for opening, closing in ("()", "[]", "{}"))


def parse(text: str, grammar: str) -> SgNode:
    return SgRoot(text, grammar).root()


def _from_yaml(pattern: str) -> dict[str, Any]:
    try:
        keys = read_yaml(pattern, _AnyKeys, name="In the pattern").model_dump()
    except BadInput as error:
        raise ValueError(str(error).rstrip(".")) from None
    beside: dict[str, Any] = {
        name: keys.pop(name) for name in ("constraints", "utils") if name in keys
    }
    # A util that reaches itself can overflow ast-grep's stack, which ends the whole process.
    if _refers_to_util(beside.get("utils")):
        raise ValueError("A rule under `utils` cannot use `matches`")
    return {"rule": keys.get("rule", keys), **beside}


def _repaired(rule: Any, language: str) -> Any:
    """Each piece of code in it also matches what that code means within a file."""
    if isinstance(rule, list):
        return [_repaired(each, language) for each in rule]
    if not isinstance(rule, dict):
        return rule
    rule = {key: _repaired(value, language) for key, value in rule.items()}
    code = rule.get("pattern")
    if not (isinstance(code, str) and (kind := _kind_in_setting(code.strip(), language))):
        return rule
    within = {"context": in_setting(code, language), "selector": kind}
    readings = [{"pattern": rule.pop("pattern")}, {"pattern": within}]
    return rule | {"all": [{"any": readings}, *_listed(rule.get("all"))]}


def _kind_in_setting(code: str, language: str) -> str | None:
    """Of the one node that it makes there, if a selector can pick that node out."""
    text = code.replace("$", "_")
    root = parse(in_setting(text, language), language)
    if root.find(kind="ERROR"):
        return None
    whole = [node for node in _descendants(root) if node.text() == text]
    if not whole:
        return None
    kind = whole[-1].kind()
    first = next(node for node in _descendants(root) if node.kind() == kind)
    return kind if first.range().start.line > 0 and first.text() == text else None


def _descendants(root: SgNode) -> Iterator[SgNode]:
    """The named ones, each before its children."""
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += (child for child in reversed(node.children()) if child.is_named())


def _refers_to_util(value: object) -> bool:
    if isinstance(value, dict):
        return "matches" in value or any(map(_refers_to_util, value.values()))
    return any(map(_refers_to_util, _listed(value)))


def _may_match(rule: object, utils: object, lowered: str) -> bool:
    if not isinstance(rule, dict):
        return True
    code = rule.get("pattern")
    if isinstance(code, str) and not all(word in lowered for word in _spelled_out(code)):
        return False
    name = rule.get("matches")
    util = utils.get(name) if isinstance(utils, dict) and isinstance(name, str) else None
    parts = (util, *map(rule.get, _RELATIONS), *_listed(rule.get("all")))
    options = _listed(rule.get("any"))
    return all(_may_match(part, utils, lowered) for part in parts) and (
        not options or any(_may_match(option, utils, lowered) for option in options)
    )


@lru_cache(maxsize=16_384)
def _spelled_out(code: str) -> frozenset[str]:
    return frozenset(word for word in re.findall(r"[\w$]+", code.lower()) if "$" not in word)


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []
