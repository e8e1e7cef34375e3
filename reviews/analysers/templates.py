"""Telling a template, which becomes code only when it is rendered, from broken code."""

import re

from reviews.analysers.violations import Module

TEMPLATE = "it is a template"

_STRING = re.compile(r""""[^"]*"|'[^']*'|`[^`]*`""")
# Jinja and Django, ERB and EJS, Mustache, and autoconf. `={{` opens an object in JSX.
_TAG = re.compile(
    r"\{%.*%\}|\{%-? ?[a-z]+ |\{#.*#\}|<%|\{\{[#/^>]|(?<!=)\{\{-? *[\w.]+ *([|(\[].*)?-?\}\}"
    r"|@[A-Z][A-Z0-9_]+@"
)
_ANY_TAG = re.compile(r"\{[{%]|<%|\$\{?[A-Za-z_]|%\(\w+\)s")
_FOLDER = re.compile(r"(^|[/_.-])(templates?|tmpl|tpl|skeletons?|blueprints)[/_.-]", re.IGNORECASE)


def has_tag(line: str) -> bool:
    return bool(_TAG.search(_without_strings(line)))


def is_named_by_a_tag(module: Module) -> bool:
    """As in `{{cookiecutter.name}}/setup.py`."""
    return has_tag(module.path) and bool(_ANY_TAG.search(module.text))


def explains(module: Module, line: int) -> bool:
    """Whether a tag is the likely cause of a syntax error there, which can show a line late."""
    tag = _ANY_TAG if _FOLDER.search(module.path) else _TAG
    near = map(_without_strings, module.lines[max(line - 2, 0) : line])
    return any(tag.search(each) or _TAG.search(each) for each in near)


def _without_strings(line: str) -> str:
    return _STRING.sub('""', line[:500])
