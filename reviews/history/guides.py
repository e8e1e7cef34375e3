"""The files in which a repository tells people and agents how to write its code."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from agnus.config import ReviewSettings
from agnus.config.patterns import matches
from agnus.diffs import FileDiff, Tree
from reviews.pipeline.context import Snippet, SnippetKind

MAX_GUIDES = 20

_PROSE = r"(\.(md|markdown|mdx|rst|txt|adoc))?"
_FOR_THE_REPOSITORY = re.compile(
    r"((\.github|\.gitea|\.claude|docs?)/)?"
    r"(contributing|hacking|conventions|style[\w-]*|(code|coding)[_-]?(style|standard|guide|conv)\w*"
    rf"|agents|claude|copilot-instructions){_PROSE}"
    r"|\.github/instructions/.+\.md",
    re.IGNORECASE,
)
_FOR_ITS_FOLDER = re.compile(
    r"((?:[^/]+/)*?)((agents|claude|gemini|contributing)\.md|\.(cursor|windsurf|cline)rules"
    r"|\.((cursor|windsurf|claude)/rules|clinerules)/.+\.mdc?)",
    re.IGNORECASE,
)
_NOT_OURS = re.compile(r"(^|/)(node_modules|_?vendor(ed)?|third[_-]party|site-packages)/")
# Editors limit a rule file to some paths. Their front matter is often not valid YAML.
_FRONT_MATTER = re.compile(r"---\s*\n(.{0,2000}?)\n---", re.DOTALL)
_GLOBS = re.compile(r"^(?:globs|applyTo|paths):(.*(?:\n\s*- .*)*)", re.MULTILINE)
_GLOB = re.compile(r"""(?:[^\s,'"\[\]{}]|\{[^{}]*\})+""")


def guide_folder(path: str) -> str | None:
    """The folder that a guide speaks for, as `app/` or `` for all. None for any other file."""
    if _NOT_OURS.search(path):
        return None
    if _FOR_THE_REPOSITORY.fullmatch(path):
        return ""
    nested = _FOR_ITS_FOLDER.fullmatch(path)
    return nested[1] if nested else None


def guides_for(files: Sequence[FileDiff], base: Tree, settings: ReviewSettings) -> list[Snippet]:
    """The nearest to the changed files first. Those for people come last: most of one is setup."""
    if not settings.context.guides:
        return []
    changed = [file.path for file in files]
    folders = {
        path: folder
        for path in base.paths()
        if (folder := guide_folder(path)) is not None
        and any(each.startswith(folder) for each in changed)
        and not (settings.ignores(path) or matches(settings.rules.paths, path))
    }
    nearest = sorted(folders, key=lambda p: (-folders[p].count("/"), "contrib" in p.lower(), p))
    guides: dict[str, Snippet] = {}  # by text, as CLAUDE.md is often a copy of AGENTS.md
    for path in nearest:
        text = (base.read(path) or "").replace("\r\n", "\n").strip()
        within = [each.removeprefix(folders[path]) for each in changed]
        if text and _applies(text, within):
            guides.setdefault(
                text, Snippet(kind=SnippetKind.GUIDE, source=path, path=path, text=text)
            )
        if len(guides) == MAX_GUIDES:
            break
    return list(guides.values())


def _applies(text: str, paths: Sequence[str]) -> bool:
    front = _FRONT_MATTER.match(text)
    listed = _GLOBS.search(front[1]) if front else None
    if not (front and listed) or re.search(r"alwaysApply:\s*true", front[1]):
        return True
    globs = [each for word in _GLOB.findall(listed[1]) if word != "-" for each in _spelt_out(word)]
    return not globs or any(fnmatchcase(path, glob) for glob in globs for path in paths)


def _spelt_out(glob: str) -> Iterator[str]:
    """For fnmatch, whose `*` crosses folders. A folder's name covers what is in it."""
    glob = re.sub(r"\*\*/?", "*", glob.removeprefix("./").lstrip("/"))
    choice = re.search(r"\{([^{}]*)\}", glob)
    for option in choice[1].split(",") if choice else [""]:
        one = glob.replace(choice[0], option.strip()) if choice else glob
        one = re.sub(r"\{[^{}]*\}", "*", one)
        yield from (one, f"{one.rstrip('/')}/*")
