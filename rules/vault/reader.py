"""One file, in either form."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from markdown_it.tree import SyntaxTreeNode as Node

from agnus.config import read_yaml
from agnus.errors import BadInput
from rules.values import MAX_ID, RuleContent, slug
from rules.vault.front_matter import FrontMatter
from rules.vault.pages import Page
from rules.vault.prose import Notes, blocks_of, is_caption, text_of
from rules.vault.values import Bullet, Entry, Problem, Reading

MAX_FILE_CHARACTERS = 300_000

_SHORT_FILE = 5000  # characters
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(---|\.\.\.)[ \t]*$", re.MULTILINE)
_FILLER_HEADINGS = ("rule", "statement")


def read_file(path: str, text: str) -> Reading:
    if len(text) > MAX_FILE_CHARACTERS:
        return Reading.broken(
            path, 0, f"Longer than the limit of {MAX_FILE_CHARACTERS:,} characters."
        )
    return (_short_files if len(text) < _SHORT_FILE else _long_files)(path, text)


def _read(path: str, saved: str) -> Reading:
    text = re.sub(r"\r\n?", "\n", saved).replace("\xa0", " ")
    if damage := re.search("[\0\ufffd\ud800-\udfff]", text):
        line = text.count("\n", 0, damage.start()) + 1
        return Reading.broken(path, line, "This is not plain text. Save the file as UTF-8.")
    if not (opening := _OPENING.match(text)):
        return _page(path, Page(blocks_of(text)), FrontMatter())
    start = opening[0].count("\n")
    if not (closing := _CLOSING.search(text, opening.end())):
        message = "The front matter is never closed. End it with a line of ---."
        return Reading.broken(path, start, message)
    try:
        keys = text[opening.end() : closing.start()]
        front = read_yaml(keys, FrontMatter, name="The front matter", first_line=start + 1)
    except BadInput as error:
        place = re.match(r"The front matter, line (\d+): (.*)", str(error), re.DOTALL)
        line, message = (int(place[1]), place[2]) if place else (start, str(error))
        return Reading.broken(path, line, message)
    body = text[closing.end() :]
    # Blank lines stand in for the front matter, so that line numbers stay true.
    blocks = blocks_of("\n" * text.count("\n", 0, closing.end()) + body) if body.strip() else []
    if not front.is_one_rule and (page := Page(blocks)).items:
        return _page(path, page, front)
    return _one_rule(path, blocks, front)


# Every review loads the vault. Two caches, so that many files need not mean much memory.
_short_files = lru_cache(maxsize=16_384)(_read)
_long_files = lru_cache(maxsize=256)(_read)


def _one_rule(path: str, blocks: list[Node], front: FrontMatter) -> Reading:
    fields = front.given()
    statement = front.statement or front.title or front.description
    notes = Notes()
    if front.description and front.description != statement:
        notes.rationale.append(front.description)
    for node in blocks:
        words = text_of(node) if node.type in ("heading", "paragraph") else ""
        if words.lower() in _FILLER_HEADINGS:
            continue
        if words and not statement and not is_caption(words):
            statement = words
        elif node.tag != "h1" and words != statement:
            notes.take(node)
    if not statement:
        return Reading.broken(
            path, 1, "There is no statement. Add `statement:`, or write it below."
        )
    try:
        content = RuleContent.checked(_merged(fields, notes.fields()) | {"statement": statement})
    except BadInput as error:
        return Reading.broken(path, 1, str(error))
    entry = Entry(
        id=slug(front.id or PurePosixPath(path).stem, MAX_ID),
        named=bool(front.id),
        content=content,
        version=content.digest(),
        path=path,
        home=front.home,
    )
    return Reading(entries=(entry,))


def _page(path: str, page: Page, front: FrontMatter) -> Reading:
    """A page's front matter holds for each of its rules."""
    shared, entries, problems = front.given(), [], []
    for item in page.items:
        line = item.statement_lines.start + 1
        try:
            content = RuleContent.checked(_merged(shared, item.fields()))
        except BadInput as error:
            problems.append(Problem(path=path, line=line, message=str(error)))
            continue
        entries.append(
            Entry(
                id=slug(item.id, MAX_ID) if item.id else slug(content.statement),
                named=bool(item.id),
                content=content,
                version=content.digest(),
                path=path,
                line=line,
                home=front.home,
                bullet=Bullet(
                    statement=item.statement_lines, parts=tuple(item.parts), lead=item.lead
                ),
            )
        )
    # Headings alone are what is left of a page whose last rule moved out.
    if not (entries or problems or page.only_headings):
        message = "There is no rule here. Write each as a bullet, or add front matter."
        problems.append(Problem(path=path, line=1, message=message, hides_rules=False))
    return Reading(entries=tuple(entries), problems=tuple(problems))


def _merged(front: dict[str, Any], body: dict[str, Any]) -> dict[str, Any]:
    fields = body | front
    for name in front.keys() & body.keys():
        if isinstance(front[name], tuple):
            fields[name] = front[name] + body[name]
        elif name == "rationale":
            fields[name] = f"{front[name]}\n{body[name]}"
    return fields
