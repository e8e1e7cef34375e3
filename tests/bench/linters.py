"""What the linters block in working code: `python -m tests.bench.linters FOLDER...`.

Each file under the folders is reviewed as if it were new, with no project settings. Workflows
count only in a folder's own `.github/workflows`.
"""

import argparse
from collections import Counter
from pathlib import Path

from agnus.diffs import Change, Diff, FileDiff, Hunk, Line, LineKind, TextTree, decode, split_lines
from reviews.analysers.javascript import check_javascript
from reviews.analysers.python.ruff import check_python
from reviews.analysers.shell import check_shell
from reviews.analysers.workflows import check_workflows

BATCH = 300  # files in one change
LINTERS = {
    "ruff": check_python,
    "javascript": check_javascript,
    "shell": check_shell,
    "workflows": check_workflows,
}


def text_files(folder):
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                if b"\0" not in (start := file.read(8000)):
                    yield path.relative_to(folder).as_posix(), decode(start + file.read())


def as_new(texts):
    def added(path):
        numbered = enumerate(split_lines(texts[path]), 1)
        lines = tuple(Line(kind=LineKind.ADDED, text=text, old=None, new=n) for n, text in numbered)
        hunks = (Hunk(old_start=0, new_start=1, lines=lines),) if lines else ()
        return FileDiff(path=path, old_path=None, hunks=hunks)

    diff = Diff(files=tuple(map(added, texts)))
    return Change(diff=diff, before=TextTree({}), after=TextTree(texts))


def changes(folder):
    texts = {}
    for path, text in text_files(folder):
        texts[path] = text
        if len(texts) == BATCH:
            yield as_new(texts)
            texts = {}
    yield as_new(texts)


def measure(folder, names, *, warnings):
    totals = {name: Counter() for name in names}
    for change in changes(folder):
        for name, total in totals.items():
            analysis = LINTERS[name](change)
            blockers = [each for each in analysis.findings if each.blocks]
            total["checked"] += len(analysis.checked)
            total["unchecked"] += len(analysis.unchecked)
            total["in another language"] += len(analysis.foreign)
            total["warnings"] += len(analysis.findings) - len(blockers)
            total["blockers"] += len(blockers)
            total["blocked files"] += len({each.file for each in blockers})
            for each in analysis.findings if warnings else blockers:
                print(each.severity, each.place, each.rule_id, each.description, flush=True)
            for path, why in (*analysis.unchecked, *analysis.foreign) if warnings else ():
                print("not checked", path, why)
    for name, total in totals.items():
        if total.total():
            print(f"{folder}, {name}:", ", ".join(f"{key} {n:,}" for key, n in total.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--warnings", action="store_true", help="print them too, and skipped files")
    parser.add_argument("--linter", action="append", choices=LINTERS, help="default: all")
    options = parser.parse_args()
    for folder in options.folders:
        measure(folder, options.linter or LINTERS, warnings=options.warnings)


if __name__ == "__main__":
    main()
