"""Within one file: which binding a name means at a given place, and so which term an expression is."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from operator import attrgetter

from tree_sitter import Node

from graftwork.code.facts import (
    ATTRIBUTE,
    CLASS,
    CONSTANT,
    DEFINED,
    EXTENSION,
    FILE,
    FREE,
    FUNCTION,
    MODULE,
    NEAREST,
    SELF,
    UNKNOWN,
    Kind,
    Term,
    Terms,
)
from graftwork.code.languages.description import Language, Lazy

TOP = "top"
NAMESPACE = "namespace"
CLOSURE = "closure"
UNORDERED = {TOP, NAMESPACE, CLASS, EXTENSION}
"""The scopes whose names can be used before they are bound."""
RUN_AT_ONCE = {NAMESPACE, CONSTANT}
MOST_DEPTH = 60
"""An expression, with the variables that it reads, is followed this deep. Beyond that it is unknown."""
MOST_BINDINGS = 16
"""Of the assignments that may reach one use, the latest so many count."""
LONGEST_PLAIN_NAME = 100
PLAIN_NAME = re.compile(rb"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*")
WORKING = -1
"""The term of a binding while its value is being worked out."""

Span = tuple[int, int]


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
    block: Span | None = None
    hoisted: bool = False

    def held(self) -> Term:
        value = self.value
        if value is not None:
            self.value = None
            self.term = WORKING
            self.term = value()
        return UNKNOWN if self.term == WORKING else self.term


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
    """That class has members which are declared elsewhere."""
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
        self.language = language
        self.source = source
        self.terms = Terms()
        self.top = Scope(TOP, 0, 0, len(source) + 1)
        self.exports: dict[str, Lazy] = {}
        """What a statement exports under a name that is no variable of the file."""
        self.wildcards: list[Lazy] = [lambda: self.module(".")] if language.shares_folder else []
        self.noted: list[tuple[str, Term, Node]] = []
        """The sites that statements have found, such as imports: each one's kind, term and place."""
        self.imported: set[str] = set()
        self.static_imports: dict[str, Term] = {}
        """The class that holds each method which is imported with all of its overloads."""
        self.defined: dict[int, Term] = {}
        """By the id of a definition's node, for those that are also expressions."""
        self.in_type = False
        self.starts = [0]
        self.scopes = [self.top]
        """The scope that holds from each of `starts` on."""
        self._expressions: dict[Span, Term] = {}
        self._steps = _splitter(language)
        self._depth = 0

    def open(self, scope: Scope) -> None:
        """Add a scope. They must come in the order in which they start."""
        self.close_before(scope.start)
        scope.parent = self.scopes[-1]
        self.starts.append(scope.start)
        self.scopes.append(scope)

    def close_before(self, offset: int) -> None:
        while (last := self.scopes[-1]).end <= offset and last.parent:
            self.starts.append(last.end)
            self.scopes.append(last.parent)

    def sort_bindings(self) -> None:
        for scope in set(self.scopes):
            for bindings in scope.names.values():
                if len(bindings) > 1:
                    bindings.sort(key=attrgetter("since"))

    def release(self) -> None:
        """Bindings point back here. Without them the syntax tree is freed at once, and not by the collector."""
        self.exports = {}
        self.wildcards = []
        for scope in self.scopes:
            scope.names.clear()

    def at(self, offset: int) -> Scope:
        return self.scopes[bisect_right(self.starts, offset) - 1]

    def term(self, node: Node | None, at: int) -> Term:
        if node is None or self._depth > MOST_DEPTH:
            return UNKNOWN
        form = self.language.forms.get(node.type)
        if form is None:
            return self.defined.get(node.id, UNKNOWN)
        self._depth += 1
        term = form(self, node, at)
        self._depth -= 1
        return term

    def expression(self, node: Node | None, at: int) -> Term:
        """As `term`, for a callee or a name. It is quicker, and works each link of a chain of calls out only once."""
        if node is None or self.in_type:
            return self.term(node, at)
        span = node.byte_range
        term = self._expressions.get(span)
        if term is not None:
            return term
        start, end = span
        steps = self._steps(self.source[start:end]) if end - start < LONGEST_PLAIN_NAME else None
        if steps is None:
            term = self.term(node, at)
        else:
            term = self.look_up(steps[0], at)
            if term and steps[1]:
                term = self.terms.path(term, steps[1])
        self._expressions[span] = term
        return term

    def module(self, name: str) -> Term:
        return self.terms.make(MODULE, name)

    def define(self, position: int) -> Term:
        return self.terms.make(DEFINED, position)

    def note(self, kind: str, term: Term, place: Node) -> None:
        if term:
            self.noted.append((kind, term, place))

    def bring(self, name: str, statement: Node, term: Term, place: Node | None = None) -> None:
        """Note an import, and bind it to `name`. `place` is the part of the statement that names the term."""
        self.note(Kind.IMPORT, term, place or statement)
        self.bind_import(name, statement, term)

    def bind_import(self, name: str, statement: Node, term: Term) -> None:
        """`*` brings all of the term's names, and the empty name brings none."""
        if name == "*":
            self.wildcards.append(lambda: term)
        elif name:
            self.imported.add(name)
            binding = Binding(statement.end_byte, statement, None, term, self.language.block_scoped, hoisted=True)
            self.at(statement.start_byte).names.setdefault(name, []).append(binding)

    def targets(self, pattern: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
        """The leaves of a pattern, and what each of them gets."""
        found = []
        waiting = [(pattern, value, 0)]
        while waiting:
            node, value, depth = waiting.pop()
            unpack = self.language.patterns.get(node.type)
            if unpack is None:
                found.append((node, value))
            elif depth < MOST_BINDINGS:
                waiting += [(part, share, depth + 1) for part, share in unpack(self, node, value)]
        return found

    def enclosing_class(self, at: int) -> Term:
        scope = self.at(at)
        while not scope.subject and scope.parent:
            scope = scope.parent
        return scope.subject

    def receiver(self, at: int) -> Term:
        return self.terms.of(SELF, self.enclosing_class(at))

    def is_bound(self, name: str, at: int) -> bool:
        """Whether any scope around the place has this name, in whichever of its blocks."""
        return any(name in scope.names for scope in self.at(at).outwards())

    def is_in_body(self, at: int) -> bool:
        """Whether the place is among a function's statements."""
        scope = self.at(at)
        return scope.kind in (FUNCTION, CLOSURE) and scope.start < scope.body <= at

    def look_up(self, name: str, at: int) -> Term:
        scope: Scope | None = self.scopes[bisect_right(self.starts, at) - 1]
        later = False  # whether the use runs only once the scope that is being searched has finished
        heirs: tuple[Term, ...] = ()  # the classes that may inherit the name
        term = None
        while scope:
            if name in scope.names and (term := self._bound(scope, name, at, later)) is not None:
                break
            if at >= scope.body:
                later = later or scope.kind not in RUN_AT_ONCE
                if scope.has_bases and self.language.implicit_self:
                    heirs = (*heirs, scope.subject)
            scope = scope.parent
        if term is None:
            term = self._free(name)
        if not heirs:
            return term
        members = [self.terms.make(ATTRIBUTE, self.terms.make(SELF, heir), name) for heir in heirs]
        return self.terms.either([*members, term], NEAREST)

    def final(self, scope: Scope) -> dict[str, Term]:
        """What each name of a scope holds once it has run."""
        held = {}
        for name, bindings in scope.names.items():
            if len(bindings) == 1 and not bindings[0].confined:
                held[name] = bindings[0].held()
            elif reaching := self._reaching(scope, name, scope.end - 1, later=True):
                held[name] = self._value_of(reaching)
        return held

    def _free(self, name: str) -> Term:
        if self.static_imports and (holder := self.static_imports.get(name.partition("/")[0])):
            return self.terms.make(ATTRIBUTE, holder, name)
        if self.wildcards or self.language.includes or self.language.builtin(name):
            return self.terms.make(FREE, name)
        return UNKNOWN

    def _bound(self, scope: Scope, name: str, at: int, later: bool) -> Term | None:
        """None if no binding of the scope reaches the place."""
        bindings = scope.names[name]
        first = bindings[0]
        if scope.kind in (CLASS, EXTENSION) and not self._sees_member(scope, first, at, later):
            return None
        if len(bindings) > 1:
            reaching = self._reaching(scope, name, at, later)
            return self._value_of(reaching) if reaching else None
        if first.confined:
            start, end = first.block or self._block(scope, first)
            if not start <= at < end or first.term == WORKING:
                return None
        if first.since <= at or later or first.hoisted or scope.kind in UNORDERED:
            return first.held()
        return None

    def _value_of(self, bindings: Sequence[Binding]) -> Term:
        return self.terms.either([binding.held() for binding in bindings])

    def _sees_member(self, scope: Scope, member: Binding, at: int, later: bool) -> bool:
        """A class's names are seen by its methods only in some languages; its type parameters are seen in all."""
        if self.language.implicit_self or member.since < scope.body:
            return True
        return not later and not self.language.block_scoped and member.since <= at

    def _reaching(self, scope: Scope, name: str, at: int, later: bool) -> list[Binding]:
        """The bindings that may be in force at a place."""
        bindings = scope.names[name]
        if self.language.overloads and (scope.kind == CLASS or "/" in name):
            return bindings
        behind, ahead = self._around(scope, bindings, at, later)
        if not behind:
            is_early = not later and scope.kind not in UNORDERED
            return [binding for binding in ahead if binding.hoisted or not is_early][:MOST_BINDINGS]
        declaration = bindings[0]
        if declaration.declared and not declaration.confined and not behind[-1].declared:
            behind.append(declaration)
        return behind

    def _around(
        self, scope: Scope, bindings: list[Binding], at: int, later: bool
    ) -> tuple[list[Binding], list[Binding]]:
        """Latest first: those back to the last one that is sure to have run, and those that are yet to run."""
        behind: list[Binding] = []
        ahead: list[Binding] = []
        for binding in reversed(bindings):
            start, end = binding.block or self._block(scope, binding)
            if binding.term == WORKING or (binding.confined and not start <= at < end):
                continue
            has_finished = later and not binding.confined
            if binding.since > at and not has_finished:
                ahead.append(binding)
                continue
            behind.append(binding)
            is_sure = end >= scope.end if has_finished else at < end
            if is_sure or len(behind) == MOST_BINDINGS:
                break
        return behind, ahead

    def _block(self, scope: Scope, binding: Binding) -> Span:
        node = binding.node
        blocks = self.language.blocks
        while node is not None and node.type not in blocks and node.start_byte >= scope.start:
            node = node.parent
        if node is not None and node.start_byte > scope.body and node.type in blocks:
            binding.block = node.byte_range
        else:
            binding.block = scope.start, scope.end
        return binding.block


@cache
def _splitter(language: Language) -> Callable[[bytes], tuple[str, list[str]] | None]:
    @lru_cache(1 << 15)
    def steps_of(written: bytes) -> tuple[str, list[str]] | None:
        """The first name of `a.b.c` and the rest. None for any other expression, which a form must read."""
        if not language.plain_names or not PLAIN_NAME.fullmatch(written):
            return None
        steps = written.decode().split(".")
        return (steps[0], steps[1:]) if language.special_names.isdisjoint(steps) else None

    return steps_of
