"""Which definition a call means. Where that is in doubt, none."""

from collections.abc import Collection, Iterator

from reviews.context.graph.codebase import Codebase
from reviews.context.graph.languages.javascript import DEFAULT_EXPORT
from reviews.context.graph.modules import Modules, family_of, folder_of
from reviews.context.graph.outline import (
    EVERYTHING,
    SELF,
    SUPER,
    UNKNOWN,
    Definition,
    Import,
    Symbol,
)

MAX_HOPS = 40  # through imports and superclasses


class Resolver:
    """`removed` symbols are found where nothing has taken their place, to show who misses them."""

    def __init__(self, code: Codebase, removed: Collection[Symbol] = ()) -> None:
        self._code = code
        self._removed = frozenset(removed)
        paths = {*code.paths, *(symbol.path for symbol in removed)}
        self._modules = Modules(paths, code.change.after.read)
        self._members: dict[tuple[Symbol, str], Symbol | None] = {}
        self._hops = 0

    def target(self, path: str, receiver: str, name: str, line: int) -> Symbol | None:
        if receiver == UNKNOWN:
            return None
        scopes = self._code.outline(path).enclosing(line)
        if receiver in (SELF, SUPER):
            owner = next((Symbol(path, each.name) for each in scopes if each.is_class), None)
            return owner and (self._member if receiver == SELF else self._inherited)(owner, name)
        found = self._lookup(path, f"{receiver}.{name}" if receiver else name, scopes)
        if found and not found.name:  # a required module, called as a function
            return self._member(found, DEFAULT_EXPORT)
        return found

    def is_opaque(self, path: str, receiver: str, line: int) -> bool:
        """Whether the receiver could be anything, rather than a known class or a library."""
        if receiver in ("", SELF, SUPER, UNKNOWN):
            return receiver == UNKNOWN
        outline, head = self._code.outline(path), receiver.partition(".")[0]
        found = self._lookup(path, receiver, outline.enclosing(line))
        if found:
            definition = self.definition(found)
            return bool(definition and not definition.is_class)
        sources = [each.module for each in outline.imports if each.alias == head]
        return head in outline.defined or any(self._modules.find(path, m) for m in sources)

    def definition(self, symbol: Symbol) -> Definition | None:
        return self._code.outline(symbol.path).defined.get(symbol.name)

    def _lookup(self, path: str, dotted: str, scopes: Collection[Definition]) -> Symbol | None:
        head, *rest = dotted.split(".")
        found = self._nearby(path, head, scopes) or self._member(Symbol(path, ""), head)
        for name in rest:
            found = found and self._member(found, name)
        return found

    def _nearby(self, path: str, name: str, scopes: Collection[Definition]) -> Symbol | None:
        for scope in scopes:
            if not scope.is_class:
                if self.definition(inner := Symbol(path, f"{scope.name}.{name}")):
                    return inner
            elif family_of(path) == "java":  # where `this.` goes without saying
                if name == scope.short_name:
                    return Symbol(path, scope.name)
                if member := self._member(Symbol(path, scope.name), name):
                    return member
        return None

    def _member(self, owner: Symbol, name: str) -> Symbol | None:
        key = (owner, name)
        if key not in self._members and self._hops < MAX_HOPS:
            self._members[key] = None  # ends a cycle of imports or of superclasses
            self._hops += 1
            self._members[key] = self._search(owner, name)
            self._hops -= 1
        return self._members.get(key)

    def _search(self, owner: Symbol, name: str) -> Symbol | None:
        qualified = f"{owner.name}.{name}" if owner.name else name
        paths = [owner.path]
        if family_of(owner.path) == "go":
            paths += self._modules.go_package(owner.path)
            self._code.load(paths)
        places = [Symbol(path, qualified) for path in paths]
        return (
            next(filter(self.definition, places), None)
            or (self._inherited(owner, name) if owner.name else self._imported(owner.path, name))
            or next((place for place in places if place in self._removed), None)
        )

    def _inherited(self, owner: Symbol, name: str) -> Symbol | None:
        if not (definition := self.definition(owner)):
            return None
        scopes = self._code.outline(owner.path).enclosing(definition.line)
        outer = [each for each in scopes if each is not definition]
        bases = (self._lookup(owner.path, base, outer) for base in definition.bases)
        return next(filter(None, (base and self._member(base, name) for base in bases)), None)

    def _imported(self, path: str, name: str) -> Symbol | None:
        imports = self._code.outline(path).imports
        if named := [each for each in imports if each.alias == name]:
            return next(filter(None, (self._follow(path, each) for each in named)), None)
        return next(filter(None, self._unnamed(path, name)), None)

    def _unnamed(self, path: str, name: str) -> Iterator[Symbol | None]:
        for each in self._code.outline(path).imports:
            if each.alias == EVERYTHING:
                yield self._follow(path, Import(name, each.module, name))
        if path.endswith("__init__.py"):
            yield self._follow(path, Import(name, f".{name}"))
        elif family_of(path) == "java":
            sibling = f"{folder_of(path)}{name}.java"
            if sibling != path and sibling in self._code.paths:
                yield self._member(Symbol(sibling, ""), name)

    def _follow(self, path: str, imported: Import) -> Symbol | None:
        _, module, name = imported
        source = self._modules.find(path, module) if module else path
        if not name:
            return Symbol(source, "") if source and module else None
        family = family_of(path)
        if family == "java":
            if source:  # a static import, or a nested class
                owner = Symbol(source, module.rpartition(".")[2])
                return self._member(owner, name)
            source = self._modules.find(path, f"{module}.{name}")
        found = self._member(Symbol(source, ""), name) if source else None
        if not found and family == "python":
            return self._follow(path, Import(name, f"{module.removesuffix('.')}.{name}"))
        return found
