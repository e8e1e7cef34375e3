"""The files in which a repository tells people and agents how to write its code."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from agnus.config import ReviewSettings
from agnus.config.patterns import matches
from agnus.diffs import FileDiff, Tree
from reviews.core.request import Snippet, SnippetKind

MAX_GUIDES = 20
MAX_UNABRIDGED = 2000  # characters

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
_SECTIONS = re.compile(r"^(?:```.*?^```|(#{1,6}) ([^\n]*))", re.MULTILINE | re.DOTALL)
_ON_CODE = re.compile(
    r"style|convention|standard|rule|review|secur|cod(e|ing) guide", re.IGNORECASE
)
_ON_WORKFLOW = re.compile(
    r"\b(set ?up|install|getting started|prerequisite|(development|local) environment|commands"
    r"|building|running|table of contents|licen[cs]e|conduct|thank|community|question|branching"
    r"|report|suggest|feature request|pull request|pr\b|workflow|releas|translations|contribute)",
    re.IGNORECASE,
)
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
            text = _on_code(text) if len(text) > MAX_UNABRIDGED else text
            guide = Snippet(kind=SnippetKind.GUIDE, source=path, path=path, text=text)
            guides.setdefault(text, guide)
        if len(guides) == MAX_GUIDES:
            break
    return list(guides.values())


def _on_code(text: str) -> str:
    """Without the sections on setup and workflow, which would crowd out the conventions."""
    headings = [each for each in _SECTIONS.finditer(text) if each[1]]
    starts = [*(each.start() for each in headings), len(text)]
    kept, above = [text[: starts[0]]], [(0, True)]  # each level's heading, and if it is kept
    for heading, end in zip(headings, starts[1:], strict=True):
        level, title = len(heading[1]), heading[2]
        above = [each for each in above if each[0] < level]
        is_workflow = level > 1 and _ON_WORKFLOW.search(title)
        is_kept = bool(_ON_CODE.search(title)) or (above[-1][1] and not is_workflow)
        above.append((level, is_kept))
        kept += [text[heading.start() : end]] * is_kept
    return "".join(kept).strip()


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
