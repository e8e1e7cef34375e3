"""The model's tools: `read_file`, `search` and `list_files`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath

from agnus.diffs.text import storable
from agnus.gateway import Investigation, ToolCall, ToolResult
from agnus.vocabulary import DataTag, counted
from reviews.core.batches import NUMBER_WIDTH, quoted
from reviews.core.result import Lookup
from reviews.pipeline.ask.search import MAX_MATCHES_IN_A_FILE, Search, run_together
from reviews.pipeline.ask.tool_arguments import Arguments, ListFiles, ReadFile, SearchFiles
from reviews.pipeline.classify import classifier
from reviews.pipeline.ground.prompt import PROMPTS
from reviews.pipeline.ground.readable import ReadableCode, Side, Unreadable, Withheld

MAX_CALLS_IN_A_TURN = 12
MAX_LINES_READ = 400
MAX_LISTED = 200
MAX_LINE_READ, MAX_LINE_FOUND = 1000, 200  # characters

_KINDS: dict[str, type[Arguments]] = {k.tool.name: k for k in (ReadFile, SearchFiles, ListFiles)}
_CUT = "Cut here for length. Ask for the rest, or for less."


@dataclass(frozen=True, kw_only=True)
class _Page:
    outcome: str  # its first line, and what the receipt says
    rows: Sequence[str] = ()
    tags: frozenset[DataTag] = frozenset()

    @property
    def size(self) -> int:
        return sum(len(row) + 1 for row in self.rows)

    def within(self, room: int) -> str:
        rows = [row for row in self.rows if (room := room - len(row) - 1) >= 0]
        return "\n".join([self.outcome, *rows, *([_CUT] if len(rows) < len(self.rows) else [])])


class Tools:
    """One for each review. Safe to share between threads."""

    tools = tuple(kind.tool for kind in _KINDS.values())

    def __init__(self, code: ReadableCode, mask: Callable[[str], str]) -> None:
        self._code, self._mask = code, mask
        self.lookups: list[Lookup] = []

    def for_rounds(
        self, rounds: int, unanswered: Callable[[], int] = lambda: 1
    ) -> Investigation | None:
        if rounds < 1:
            return None
        text = PROMPTS.get_template("tools.md").render(rounds=rounds).strip()
        return Investigation(toolbox=self, instructions=text, rounds=rounds, unanswered=unanswered)

    def run(self, calls: Sequence[ToolCall], room: int) -> list[ToolResult]:
        taken = calls[:MAX_CALLS_IN_A_TURN]
        begun = [self._begin(call) for call in taken]
        if searches := [each for each in begun if isinstance(each, Search)]:
            run_together(searches, self._likeliest_first, self._code)
        pages = [self._found(each) if isinstance(each, Search) else each for each in begun]
        self.lookups += map(self._lookup, taken, pages)
        room -= sum(len(page.outcome) + len(_CUT) for page in pages)
        shares = _shares([page.size for page in pages], room)
        # Once more, for paths and for what the model's own arguments put in a message.
        results = [
            ToolResult(text=self._mask(page.within(share)), tags=page.tags)
            for page, share in zip(pages, shares, strict=True)
        ]
        too_many = ToolResult(text=f"Not run: a turn has at most {MAX_CALLS_IN_A_TURN} calls.")
        return results + [too_many] * (len(calls) - len(taken))

    def _begin(self, call: ToolCall) -> _Page | Search:
        if call.name not in _KINDS:
            return _Page(outcome=f"There is no such tool. Use {', '.join(_KINDS)}.")
        try:
            match _KINDS[call.name].read(call.arguments):
                case ReadFile() as wanted:
                    return self._read(wanted)
                case SearchFiles(pattern=pattern, path=path):
                    return Search(pattern=pattern, paths=frozenset(self._under(path)))
                case listing:
                    assert isinstance(listing, ListFiles)
                    return self._list(listing.path)
        except Unreadable as problem:
            return _Page(outcome=str(problem))

    def _read(self, wanted: ReadFile) -> _Page:
        try:
            file = self._code.open(wanted.path, wanted.side)
        except Withheld:
            raise
        except Unreadable as problem:
            raise Unreadable(f"{problem} {self._hint(wanted.path, wanted.side)}".strip()) from None
        first, total = max(wanted.start_line, 1), len(file.lines)
        if first > total:
            raise Unreadable(f"The file has only {counted(total, 'line')}.")
        end = wanted.end_line if wanted.end_line >= first else total
        last = min(end, total, first + MAX_LINES_READ - 1)
        more = f" Go on with start_line {last + 1}." if last < min(end, total) else ""
        return _Page(
            outcome=f"Lines {first}-{last} of {total}.{more}",
            rows=[_row(n, file.lines[n - 1], MAX_LINE_READ) for n in range(first, last + 1)],
            tags=file.tags,
        )

    def _found(self, search: Search) -> _Page:
        rows = []
        for path, hits in search.hits.items():
            shown = hits.numbers[:MAX_MATCHES_IN_A_FILE]
            more = len(hits.numbers) - len(shown)
            rows.append(f"## {quoted(path)}" + (f" (and {more} more in it)" if more else ""))
            rows += [_row(n, hits.file.lines[n - 1].strip(), MAX_LINE_FOUND) for n in shown]
        total = sum(len(hits.numbers) for hits in search.hits.values())
        said = {
            f"{counted(total, 'matching line')} in {counted(len(search.hits), 'file')}.": True,
            "RE2 refuses this pattern, so it was taken as plain text.": search.as_plain_text,
            "There may be more: narrow the pattern or the path.": search.is_full,
            "Time ran out before all files were read: give a path.": search.out_of_time,
            self._caveat: True,
        }
        outcome = " ".join(text for text, holds in said.items() if text and holds)
        tags = frozenset().union(*(hits.file.tags for hits in search.hits.values()))
        return _Page(outcome=outcome, rows=rows, tags=tags)

    def _list(self, folder: str) -> _Page:
        paths = self._under(folder)
        rows = list(map(quoted, paths))
        if len(paths) > MAX_LISTED:
            prefix = f"{folder}/" if paths[0].startswith(f"{folder}/") else ""
            tops = Counter(
                prefix + "".join(p.removeprefix(prefix).partition("/")[:2]) for p in paths
            )
            rows = [
                quoted(top) + (f" ({counted(count, 'file')})" if top.endswith("/") else "")
                for top, count in tops.items()
            ]
        more = f" The first {MAX_LISTED} entries follow." if len(rows) > MAX_LISTED else ""
        outcome = f"{counted(len(paths), 'file')}.{more} {self._caveat}".strip()
        return _Page(outcome=outcome, rows=[f"- {row}" for row in rows[:MAX_LISTED]])

    def _under(self, path: str) -> list[str]:
        paths = self._code.paths()
        found = [each for each in paths if not path or f"{each}/".startswith(f"{path}/")]
        if not found and re.search(r"[*?]", path):
            glob = re.sub(r"\*\*/?", "*", path)
            found = [each for each in paths if fnmatchcase(each, glob)]
        if not found and path:
            if not (self._code.allows(path) and self._code.allows(f"{path}/-")):
                raise Withheld
            raise Unreadable(f"No file is at or under that path. {self._hint(path)}".strip())
        return found

    def _hint(self, path: str, side: Side = Side.HEAD) -> str:
        paths = self._code.paths(side)
        if any(each.startswith(f"{path}/") for each in paths):
            return "It is a folder: use list_files."
        if side is Side.HEAD and path in self._code.paths(Side.BASE) and path not in paths:
            return 'The change removes it: read it with side "base".'
        name = f"/{PurePosixPath(path).name.lower()}"
        alike = [
            quoted(each) for each in paths if each != path and f"/{each}".lower().endswith(name)
        ]
        return f"Did you mean {' or '.join(alike[:5])}?" if alike else self._caveat

    def _lookup(self, call: ToolCall, page: _Page) -> Lookup:
        tool, target = (
            self._mask(storable(text[:2000]))[:300] for text in (call.name, call.arguments)
        )
        return Lookup(tool=tool, target=target, outcome=self._mask(page.outcome)[:300])

    @cached_property
    def _caveat(self) -> str:
        return self._code.caveat

    @cached_property
    def _likeliest_first(self) -> list[str]:
        """A search shows only so many matches: the team's own code, near the change, goes first."""
        near = {folder for path in self._code.changed for folder in _folders(path)}

        def distance(path: str) -> tuple[bool, bool, bool, int]:
            shared = len(near.intersection(_folders(path)))
            is_prose, is_test = (
                classifier.PROSE_PATH.search(path),
                classifier.TEST_PATH.search(path),
            )
            return bool(classifier.NOT_BY_HAND.search(path)), bool(is_prose), bool(is_test), -shared

        return sorted(self._code.paths(), key=distance)


def _folders(path: str) -> Iterable[str]:
    return accumulate(path.split("/")[:-1], "{}/{}".format)


def _row(number: int, line: str, limit: int) -> str:
    """It starts with our own prefix, so that code cannot pose as anything else."""
    if len(line) > limit:
        # Between words: half of an address would no longer be recognised and tokenised.
        line = re.sub(r"(?<![\w.%+@-])[\w.%+@-]*$", "", line[:limit]) + " […]"
    return f"{number:>{NUMBER_WIDTH}}  {line}"


def _shares(sizes: Sequence[int], room: int) -> list[int]:
    """Equal shares, of which what a small result leaves goes to the larger ones."""
    shares = [0] * len(sizes)
    for done, number in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[number] = min(sizes[number], room // (len(sizes) - done))
        room -= shares[number]
    return shares
