"""Finding a vault's files, and giving each rule in them one id."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from agnus.diffs import Tree, decode
from agnus.errors import BadInput
from rules.matches import flaw_of
from rules.values import Standard, in_scope
from rules.vault.values import Entry, Problem, Reading, Vault

FOLDER = ".agnus/rules"
MAX_FILES = 10_000
MAX_RULES = 10_000
MAX_CHARACTERS = 20_000_000
MAX_FILE_BYTES = 2 * 1024 * 1024

_MARKDOWN = (".md", ".markdown", ".mdc", ".mdx")
_UNREADABLE = "Cannot be read. It must be a regular file of at most 2 MB."


def load_vault(tree: Tree, extra_paths: Sequence[str] = ()) -> Vault:
    pages = [path for path in tree.paths() if path.lower().endswith(_MARKDOWN)]
    paths = {path for path in pages if path.lower().startswith(f"{FOLDER}/") and _holds_rules(path)}
    wanted = tuple(pattern.lower() for pattern in extra_paths)
    unmatched = []
    for pattern in (each for each in extra_paths if not each.startswith("!")):
        found = [path for path in pages if in_scope((pattern.lower(),), path.lower())]
        # A file named in full needs no markdown ending, and a tree may not list all it can read.
        if not found and tree.read(exact := pattern.lstrip("/")) is not None:
            found = [exact]
        if not found:
            message = "Named in rules.paths, but no markdown file matches."
            unmatched.append(Problem(path=pattern, line=0, message=message, hides_rules=False))
        paths.update(path for path in found if in_scope(wanted, path.lower()))
    reading = _read_all(sorted(paths), tree.read)
    return assemble(reading.entries, [*unmatched, *reading.problems])


def load_folder(path: str | Path) -> Vault:
    reading = read_folder(Path(path))
    return assemble(reading.entries, reading.problems)


def read_folder(folder: Path) -> Reading:
    """Hidden folders, such as an editor's trash, are left out, but for `.agnus`."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")

    def read(name: str) -> str | None:
        file = folder / name
        try:
            fit = file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_FILE_BYTES
            return decode(file.read_bytes()) if fit else None
        except OSError:
            return None

    files = (file for file in folder.rglob("*") if file.name.lower().endswith(_MARKDOWN))
    names = (file.relative_to(folder).as_posix() for file in files if not file.is_dir())
    shown = (name for name in names if not re.search(r"(^|/)\.(?!agnus/)", name))
    return _read_all(sorted(filter(_holds_rules, shown)), read)


def assemble(entries: Sequence[Entry], problems: Iterable[Problem] = ()) -> Vault:
    named, clashes = settle_ids(entries)
    standards = tuple(
        Standard(id=id, version=entry.version, content=entry.content, path=entry.path)
        for id, entry in named.items()
    )
    flaws = (
        Problem(path=entry.path, line=entry.line, message=flaw, hides_rules=False)
        for entry in named.values()
        if entry.content.pattern and (flaw := flaw_of(entry.content))
    )
    return Vault(standards=standards, problems=(*problems, *clashes, *flaws))


def settle_ids(entries: Sequence[Entry]) -> tuple[dict[str, Entry], list[Problem]]:
    """An id that a file gives comes before one that was worked out."""
    taken: dict[str, Entry] = {}
    clashes = []
    for entry in sorted(entries, key=lambda entry: not entry.named):
        first = taken.setdefault(entry.id, entry)
        if first is not entry and entry.named:
            message = f"The id {entry.id} is already used in {first.path}, line {first.line}."
            clashes.append(Problem(path=entry.path, line=entry.line, message=message))
        elif first.version != entry.version:
            taken.setdefault(entry.spare_id, entry)
    return dict(sorted(taken.items(), key=lambda item: (item[1].path, item[1].line))), clashes


def _holds_rules(path: str) -> bool:
    return not path.lower().rpartition("/")[2].startswith("readme.")


def _read_all(paths: Sequence[str], read: Callable[[str], str | None]) -> Reading:
    if not paths:
        return Reading()
    # Most repositories have no vault, and need not wait for a markdown parser to load.
    from rules.vault.reader import read_file

    entries: list[Entry] = []
    problems: list[Problem] = []
    limits = f"{MAX_FILES:,} files, {MAX_RULES:,} rules or {MAX_CHARACTERS:,} characters"
    files = rules = characters = 0

    def is_past_a_limit() -> bool:
        return files > MAX_FILES or rules > MAX_RULES or characters > MAX_CHARACTERS

    for path in paths:
        files += 1
        reading = Reading.broken(path, 0, _UNREADABLE)
        if not is_past_a_limit() and (text := read(path)) is not None:
            reading = read_file(path, text)
            rules, characters = rules + len(reading.entries), characters + len(text)
        if is_past_a_limit():
            reading = Reading.broken(path, 0, f"The vault is past {limits}.")
        entries += reading.entries
        problems += reading.problems
    return Reading(entries=tuple(entries), problems=tuple(problems))
