"""Telling a bug fix from other work, by its message and by what it changes."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from agnus.diffs import FileDiff, Line, LineKind
from reviews.audition.cases import NoCase
from reviews.audition.history import Commit
from reviews.pipeline.classify.classifier import PROSE_PATH, TEST_PATH

# Past these, most of what a fix touches is not the fault.
MAX_FILES = 4
MAX_LINES = 60
MAX_OF_A_REVERT = (50, 1500)  # which takes the whole change back


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({'|'.join(words.split())})(?![a-z])", re.IGNORECASE)


_FIX = _words(
    r"""(bug|hot)?fix(es|ing)? fixed(?!.(size|width|length|point))
    bug regression crash(es)? panic deadlock"""
)
_HARM = _words(r"bugs? regress\w* crash\w* panic\w* break(s|ing)? broke(n)?")
_LAYOUT = r"""lint\w* (re)?formatt(ing|er) reformat fmt gofmt prettier eslint ruff flake8 pylint
    golangci clippy satisfy whitespace indentation pre-commit"""
_CHORE = _words(
    rf"""{_LAYOUT} typos? spelling misspel\w* grammar wording docs? docstrings? documentation readme
    changelog comments tests? testing flaky e2e coverage ci deps dependenc(y|ies) bump mypy pyright
    typecheck\w* typings? types type.(errors?|hints?|checks?|annotations?) warnings unused naming
    styl(e|es|ing) css conflicts? review feedback nits? clean.?up refactor\w* translations? i18n
    tweaks? noise cleaner deprecated alignment ui.fix(es)? build.(break\w*|errors?|failures?)
    fix(e[sd])?\W+(the.)?(format|build|comment|imports?)$"""
)
_OTHER_KIND = re.compile(r"(feat|feature|chore|build|perf|add(ed|s)?)\b", re.IGNORECASE)
_TIDYING = _words(rf"{_LAYOUT} ^style ^(\S+:.)?(mov|renam)(e[sd]?|ing) ^revert ^reapply")

_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(\.[^/]+|(docs?|examples?|e2e|evals?|(__)?mocks?(__)?|locales?|i18n)/.*|Jenkinsfile"
    r"|go\.mod|Gemfile|pom\.xml|setup\.(py|cfg)|conftest\.py|mock_[^/]*|[^/]*Tests?\.\w+)$"
    r"|^\.|\.(json|toml|txt|csv|ini|gradle|patch)$"
)
_COMMENT = re.compile(r"""\s*(#(?!define|if)|//|/\*|\*(\s|/|$)|<!--|--\s|\{/\*|\"\"\"|''')""")
_IMPORT = re.compile(r"""\s*(import\b|from\s\S+\simport\b|use\s|\}\sfrom\s|(\w+\s)?"[\w./-]+"$)""")
_TRAILING_COMMENT = re.compile(r"""\s(#|//)\s[^"']*$""")
_SENTENCE = re.compile(r"""(["'])[A-Z]?[a-z]+,?( [A-Za-z][a-z]*[,.!?:]?)+ ?\1""")
_DEFINITION = re.compile(r"\s*(export |async |pub )*(def|func|function|fn|class|type|interface) ")
_MAX_LINE_READ = 500  # characters


def is_revert(title: str) -> bool:
    return bool(re.match(r"revert\b", title, re.IGNORECASE))


def may_be_a_fix(title: str) -> bool:
    return is_revert(title) or bool(_FIX.search(title))


def claims_a_fix(commit: Commit) -> bool:
    if not commit.parents or (len(commit.parents) > 1 and not commit.merges_pull_request):
        return False
    if is_revert(commit.title):  # many are changes of mind, which make a poor test of a reviewer
        return bool(_HARM.search(commit.message.partition("\n")[2]))
    return may_be_a_fix(commit.title)


def is_chore(commit: Commit) -> bool:
    title = re.sub(r"\s*\(#\d+\)", "", commit.title)
    return bool(_CHORE.search(title) or _OTHER_KIND.match(title))


def only_tidies(commit: Commit) -> bool:
    """Such a commit is the last to touch a line, but did not write it."""
    return bool(_TIDYING.search(commit.title))


def product_files(files: Sequence[FileDiff]) -> list[FileDiff]:
    signs = (PROSE_PATH, TEST_PATH, _NOT_THE_PRODUCT)
    return [file for file in files if not any(sign.search(file.path) for sign in signs)]


def suspect_lines(files: Sequence[FileDiff], *, of_a_revert: bool = False) -> dict[str, list[int]]:
    """By old path: the code that the fix changed, and the code beside what it only inserted."""
    if not files:
        raise NoCase("only tests, docs, CI, dependencies or ignored files")
    edited = [
        file for file in files if _gist(file, LineKind.REMOVED) != _gist(file, LineKind.ADDED)
    ]
    if not edited:
        raise NoCase("only comments, imports, wording or layout")
    size = sum(_is_code(ln) and ln.kind is not LineKind.CONTEXT for f in edited for ln in f.lines())
    most_files, most_lines = MAX_OF_A_REVERT if of_a_revert else (MAX_FILES, MAX_LINES)
    if len(edited) > most_files or size > most_lines:
        raise NoCase("too large to be one fix")
    return {
        file.old_path: numbers
        for file in edited
        if file.old_path and (numbers := sorted(set(_suspects(file))))
    }


def _suspects(file: FileDiff) -> Iterator[int]:
    for hunk in file.hunks:
        runs = [list(run) for _, run in groupby(hunk.lines, lambda ln: ln.kind is LineKind.CONTEXT)]
        for index, run in enumerate(runs):
            code = [line for line in run if line.kind is not LineKind.CONTEXT and _is_code(line)]
            kept = {_squeezed(line) for line in code if line.new}
            if removed := [line for line in code if line.old]:
                yield from (ln.old for ln in removed if ln.old and _squeezed(ln) not in kept)
            elif code and not _DEFINITION.match(code[0].text):  # that could stand anywhere
                above = reversed(runs[index - 1]) if index else ()
                below = runs[index + 1] if index + 1 < len(runs) else ()
                for side in (above, below):
                    yield from [line.old for line in side if line.old and _is_code(line)][:1]


def _is_code(line: Line) -> bool:
    text = line.text[:_MAX_LINE_READ]
    return any(map(str.isalnum, text)) and not _COMMENT.match(text) and not _IMPORT.match(text)


def _gist(file: FileDiff, kind: LineKind) -> str:
    """One side of the diff, less what a formatter or a proofreader would change."""
    lines = (line for line in file.lines() if line.kind in (kind, LineKind.CONTEXT))
    return "".join(
        _squeezed(line) for line in lines if _is_code(line) or not re.search(r"[\w#/*]", line.text)
    )


def _squeezed(line: Line) -> str:
    code = _SENTENCE.sub('""', _TRAILING_COMMENT.sub("", line.text[:_MAX_LINE_READ]))
    return re.sub(r"[\s,;]", "", code).replace("'", '"')
