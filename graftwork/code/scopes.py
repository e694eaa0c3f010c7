"""Within one file: which binding a name means at a given place, and so which term an expression is."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from tree_sitter import Node

from graftwork.code.facts import (
    ATTRIBUTE,
    CLASS,
    DEFINED,
    EXTENSION,
    FILE,
    FREE,
    MODULE,
    NEAREST,
    SELF,
    UNKNOWN,
    Kind,
    Term,
    Terms,
)
from graftwork.code.languages.description import Language, Lazy

TOP, NAMESPACE, CLOSURE = "top", "namespace", "closure"
UNORDERED = TOP, NAMESPACE, CLASS, EXTENSION
MOST_DEPTH = 60
"""An expression, with the variables that it reads, is followed this deep. Beyond that it is unknown."""
MOST_BINDINGS = 16
"""Of the assignments that may reach one use, the latest so many count."""
WORKING = -1


@dataclass(slots=True, eq=False)
class Binding:
    since: int
    node: Node | None
    """Something in the block where the binding is sure to hold; None for the whole scope."""
    value: Lazy | None
    term: Term = UNKNOWN
    confined: bool = False
    """It cannot be seen outside that block."""
    declared: bool = False
    """Its type also holds for what is assigned later."""
    hoisted: bool = False
    block: tuple[int, int] | None = None


@dataclass(slots=True, eq=False)
class Scope:
    kind: str
    start: int
    body: int
    end: int
    parent: "Scope | None" = None
    symbol: int = FILE
    """The definition that the code in it belongs to."""
    qualname: str = ""
    subject: Term = UNKNOWN
    """The class that `self` is an instance of."""
    has_bases: bool = False
    names: dict[str, list[Binding]] = field(default_factory=dict)
    hands: dict[str, Node | None] = field(default_factory=dict)
    """The types that a function hands to its callbacks, by `callback_key`."""
    assigned: list[Node] = field(default_factory=list)
    """In a file or class, the names that are given a value."""

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Scopes:
    def __init__(self, language: Language, source: bytes) -> None:
        self.language, self.source, self.terms = language, source, Terms()
        self.top = Scope(TOP, 0, 0, len(source) + 1)
        self.exports: dict[str, Lazy] = {}
        """What a statement exports under a name that is no variable of the file."""
        self.wildcards: list[Lazy] = [lambda: self.module(".")] if language.shares_folder else []
        self.imports: list[tuple[str, Term, Node]] = []
        """The kind of each import's site, what it names, and where."""
        self.static_imports: dict[str, Term] = {}
        """The class that holds each method which is imported with all of its overloads."""
        self.imported: set[str] = set()
        self.defined: dict[int, Term] = {}
        """By the id of a definition's node, for those that are also expressions."""
        self.in_type = False
        self._starts, self._scopes = [0], [self.top]
        self._forms, self._depth = language.forms, 0

    def open(self, scope: Scope) -> None:
        """Add a scope. They must come in the order in which they start."""
        self.close_before(scope.start)
        scope.parent = self._scopes[-1]
        self._starts.append(scope.start)
        self._scopes.append(scope)

    def close_before(self, offset: int) -> None:
        while (last := self._scopes[-1]).end <= offset and last.parent:
            self._starts.append(last.end)
            self._scopes.append(last.parent)

    def sort_bindings(self) -> None:
        for scope in set(self._scopes):
            for bindings in scope.names.values():
                if len(bindings) > 1:
                    bindings.sort(key=attrgetter("since"))

    def release(self) -> None:
        """Bindings point back here. Without them the syntax tree is freed at once, and not by the collector."""
        self.exports, self.wildcards = {}, []
        for scope in self._scopes:
            scope.names.clear()

    def at(self, offset: int) -> Scope:
        return self._scopes[bisect_right(self._starts, offset) - 1]

    def term(self, node: Node | None, at: int) -> Term:
        if node is None or self._depth > MOST_DEPTH:
            return UNKNOWN
        if (form := self._forms.get(node.type)) is None:
            return self.defined.get(node.id, UNKNOWN)
        self._depth += 1
        term = form(self, node, at)
        self._depth -= 1
        return term

    def module(self, name: str) -> Term:
        return self.terms.make(MODULE, name)

    def bring(self, name: str, node: Node, term: Term, kind: str = Kind.IMPORT, place: Node | None = None) -> None:
        """Record an import, and bind it to `name`, unless that is empty. `*` brings all of the term's names.

        `node` is the statement, and `place` the part of it that names the term. With no `kind`, nothing is recorded.
        """
        if kind and term:
            self.imports.append((kind, term, place or node))
        if name == "*":
            self.wildcards.append(lambda: term)
        elif name:
            self.imported.add(name)
            binding = Binding(node.end_byte, node, None, term, self.language.block_scoped, hoisted=True)
            self.at(node.start_byte).names.setdefault(name, []).append(binding)

    def targets(self, pattern: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
        """The leaves of a pattern, and what each of them gets."""
        if not pattern.child_count:
            return [(pattern, value)]
        found, waiting = [], [(pattern, value, 0)]
        while waiting:
            node, value, depth = waiting.pop()
            if (unpack := self.language.patterns.get(node.type)) is None:
                found.append((node, value))
            elif depth < MOST_BINDINGS:
                waiting += [(part, share, depth + 1) for part, share in unpack(self, node, value)]
        return found

    def enclosing_class(self, at: int) -> Term:
        return next((scope.subject for scope in self.at(at).outwards() if scope.subject), UNKNOWN)

    def receiver(self, at: int) -> Term:
        return self.terms.of(SELF, self.enclosing_class(at))

    def look_up(self, name: str, at: int) -> Term:
        scope: Scope | None = self._scopes[bisect_right(self._starts, at) - 1]
        later = False  # whether the use runs only once the scope that is being searched has finished
        inherited: list[Term] = []
        while scope:
            bindings = scope.names.get(name)
            if bindings and scope.kind in (CLASS, EXTENSION) and not self._sees_members(scope, at, later, bindings):
                bindings = None
            if bindings and (reaching := self._reaching(scope, bindings, at, later)):
                term = self.value_of(reaching)
                return self.terms.either([*inherited, term], NEAREST) if inherited else term
            if at >= scope.body:
                later = later or scope.kind != NAMESPACE
                if scope.has_bases and self.language.implicit_self:
                    inherited.append(self.terms.of(ATTRIBUTE, self.terms.of(SELF, scope.subject), name))
            scope = scope.parent
        free = self._free(name)
        return self.terms.either([*inherited, free], NEAREST) if inherited else free

    def _free(self, name: str) -> Term:
        if self.static_imports and (holder := self.static_imports.get(name.partition("/")[0])):
            return self.terms.make(ATTRIBUTE, holder, name)
        if self.wildcards or self.language.builtin(name):
            return self.terms.make(FREE, name)
        return UNKNOWN

    def final(self, scope: Scope) -> dict[str, Term]:
        """What each name of a scope holds once it has run."""
        return {
            name: self.value_of(reaching)
            for name, bindings in scope.names.items()
            if (reaching := self._reaching(scope, bindings, scope.end - 1, True))
        }

    def value_of(self, bindings: Sequence[Binding]) -> Term:
        for binding in bindings:
            if (value := binding.value) is not None:
                binding.value, binding.term = None, WORKING
                binding.term = value()
        if len(bindings) == 1:
            return max(bindings[0].term, UNKNOWN)
        return self.terms.either([max(binding.term, UNKNOWN) for binding in bindings])

    def define(self, position: int) -> Term:
        return self.terms.make(DEFINED, position)

    def _sees_members(self, scope: Scope, at: int, later: bool, bindings: list[Binding]) -> bool:
        """A class's names are seen by its methods only in some languages; its type parameters are seen in all."""
        if self.language.implicit_self or bindings[0].since < scope.body:
            return True
        return not later and not self.language.block_scoped and bindings[0].since <= at

    def _reaching(self, scope: Scope, bindings: list[Binding], at: int, later: bool) -> list[Binding]:
        """The bindings that may be in force: the last one that is sure to have run, and those that may have since."""
        if len(bindings) == 1 and not (only := bindings[0]).confined:
            return bindings if only.since <= at or later or only.hoisted or scope.kind in UNORDERED else []
        if scope.kind == CLASS and self.language.overloads:
            return bindings
        found: list[Binding] = []
        ahead = []
        for binding in reversed(bindings):
            if binding.term == WORKING:
                continue
            start, end = binding.block or self._block(scope, binding)
            if binding.confined and not start <= at < end:
                continue
            if binding.since > at and (binding.confined or not later):
                ahead.append(binding)
                continue
            found.append(binding)
            if len(found) == MOST_BINDINGS or (end >= scope.end if later and not binding.confined else at < end):
                break
        if found:
            declared = bindings[0].declared and not bindings[0].confined and not found[-1].declared
            return [*found, bindings[0]] if declared else found
        return [binding for binding in ahead if later or binding.hoisted or scope.kind in UNORDERED][:MOST_BINDINGS]

    def _block(self, scope: Scope, binding: Binding) -> tuple[int, int]:
        node, blocks = binding.node, self.language.blocks
        while node is not None and node.type not in blocks and node.start_byte >= scope.start:
            node = node.parent
        is_nested = node is not None and node.start_byte > scope.body and node.type in blocks
        binding.block = node.byte_range if node and is_nested else (scope.start, scope.end)
        return binding.block
