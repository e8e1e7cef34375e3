"""Who calls a symbol."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from posixpath import commonprefix

from reviews.context.graph.codebase import Codebase
from reviews.context.graph.languages import language_of
from reviews.context.graph.modules import family_of
from reviews.context.graph.outline import Definition, Symbol
from reviews.context.graph.resolver import Resolver

MAX_FILES_PER_SYMBOL = 40
MAX_CALLS_PER_FILE = 50

_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+")
_SHORTEST_RARE_NAME = 10
# One class in a repository may well define these, while most calls go to the language's own.
_STANDARD = re.compile(
    r"__|assert|(add|remove)EventListener|querySelector|[gs]etAttribute|getElement|getMessage"
    r"|to(Lower|Upper|Locale|ISO)|(Unm|M)arshal|(start|end)sWith|contains(Key|Value)|WriteString"
    r"|WriteHeader|(read|write)_(text|bytes)|total_seconds|add_argument|\w+Child$"
)


@dataclass(frozen=True, kw_only=True)
class Call:
    path: str
    line: int
    within: Definition | None  # None at the top of a file

    @property
    def caller(self) -> Symbol:
        return Symbol(self.path, self.within.name if self.within else "")


class Callers:
    def __init__(self, code: Codebase, resolver: Resolver) -> None:
        self._code = code
        self._resolver = resolver

    def of(self, symbols: Sequence[Symbol], *, max_files: int) -> Mapping[Symbol, list[Call]]:
        """Nearest files first. `max_files` is spent on the symbols in their order."""
        words = {word for symbol in symbols for word in _called_as(symbol).name.split(".")[-2:]}
        naming = self._code.naming(words) if words else {}
        chosen: set[str] = set()
        plans = []
        for symbol in symbols:
            likely = _likely_files(_called_as(symbol), naming)
            files = []
            for path in likely[:MAX_FILES_PER_SYMBOL]:
                if path in chosen or path == symbol.path or len(chosen) < max_files:
                    chosen.add(path)
                    files.append(path)
            plans.append((symbol, files, len(files) == len(likely)))
        self._code.load(chosen)
        return {
            symbol: list(self._calls(symbol, files, whole and self._is_rare(symbol, files)))
            for symbol, files, whole in plans
        }

    def _calls(self, symbol: Symbol, files: Sequence[str], rare: bool) -> Iterator[Call]:
        resolver, called = self._resolver, _called_as(symbol)
        short = called.name.rpartition(".")[2]
        is_default = any(
            each.name == short and not each.module
            for each in self._code.outline(symbol.path).imports
        )
        for path in files:
            outline = self._code.outline(path)
            aliases = [i.alias for i in outline.imports if i.name == short or is_default]
            names = {short, symbol.name.rpartition(".")[2], *aliases}
            lines = {
                line
                for name in names
                for receiver, line in outline.calls.get(name, ())[:MAX_CALLS_PER_FILE]
                if resolver.target(path, receiver, name, line) in (symbol, called)
                or (rare and name == short and resolver.is_opaque(path, receiver, line))
            }
            for line in sorted(lines):
                call = Call(path=path, line=line, within=next(iter(outline.enclosing(line)), None))
                if call.caller != symbol:
                    yield call

    def _is_rare(self, symbol: Symbol, files: Sequence[str]) -> bool:
        """A method whose name alone identifies it: long, compound, and defined nowhere else."""
        owner, _, name = symbol.name.rpartition(".")
        if not owner or len(name) < _SHORTEST_RARE_NAME or len(_WORD.findall(name)) < 2:
            return False
        holder = self._resolver.definition(Symbol(symbol.path, owner))
        if (
            _STANDARD.match(name)
            or _called_as(symbol) != symbol
            or (holder and not holder.is_class)
        ):
            return False
        return not any(
            each.name.endswith(name) and each.short_name == name and (path, each.name) != symbol
            for path in files
            for each in self._code.outline(path).definitions
        )


def _called_as(symbol: Symbol) -> Symbol:
    """A constructor is called by the name of its class."""
    owner, _, name = symbol.name.rpartition(".")
    language = language_of(symbol.path)
    constructor = (language and language.constructor) or owner.rpartition(".")[2]
    is_constructor = owner and name == constructor and family_of(symbol.path) != "go"
    return Symbol(symbol.path, owner) if is_constructor else symbol


def _likely_files(symbol: Symbol, naming: Mapping[str, Collection[str]]) -> list[str]:
    *owners, name = symbol.name.split(".")
    with_owner = set(naming.get(owners[-1], ())) if owners else set()
    family = family_of(symbol.path)
    others = {path for path in naming.get(name, ()) if family_of(path) == family} - {symbol.path}

    def rank(path: str) -> tuple[bool, int, str]:
        return path not in with_owner, -len(commonprefix([path, symbol.path])), path

    return [symbol.path, *sorted(others, key=rank)]
