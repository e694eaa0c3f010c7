"""The definitions of one file, and the scopes that they open."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from tree_sitter import Node

from graftwork.code.facts import CLASS, CONSTANT, EXTENSION, FILE, FUNCTION, PROPERTY, PROTOTYPE, Term
from graftwork.code.languages.description import Lazy, text
from graftwork.code.reading.captures import Captures, Matches
from graftwork.code.reading.comments import Comments
from graftwork.code.reading.scopes import CLOSURE, NAMESPACE, Binding, Scope, Scopes

SCOPES = CLASS, FUNCTION, EXTENSION, NAMESPACE, CLOSURE
"""Where two patterns capture one node, the earlier of these wins."""
MOST_SIGNATURE = 300
OWNER_NAME = re.compile(r"(?:[&*(\s]|'\w+|mut |dyn )*(?:\w+(?:::|\.))*([\w$]*)")
GETTERS = "property", "Property", "lazy_attribute", "reify"
TEST_MARK = re.compile(r"(?:\w+::)?(?:test|rstest)|(?:Parameterized)?Test")

Opening = tuple[str, Captures]
"""The kind of a scope, and what the query captured of it."""


@dataclass(slots=True)
class Definition:
    kind: str
    key: str
    parent: str
    """The key of the definition around it, if there is one."""
    name: str
    qualname: str
    line: int
    end_line: int
    signature: str
    doc: str
    is_test: bool = False
    """It is marked as a test, as Rust's are among the code."""


@dataclass(slots=True)
class Draft:
    """A symbol while its file is being read."""

    kind: str
    key: str
    scope: Scope
    node: Node
    definition: Definition | None = None
    """An extension has none."""
    binding: Binding | None = None
    decorators: tuple[str, ...] = ()
    returns: list[Term] = field(default_factory=list)
    bases: tuple[Term, ...] = ()
    assigned: dict[str, list[Lazy]] = field(default_factory=dict)


class Outline:
    def __init__(self, scopes: Scopes, matches: Matches) -> None:
        self.scopes = scopes
        self.matches = matches
        self.language = scopes.language
        self.definitions: list[Definition] = []
        self.drafts: list[Draft] = []
        self.classes: dict[Term, Draft] = {}
        self.constants: dict[int, Term] = {}
        """By the offset of each one's name."""
        self.names_at: list[tuple[int, int]] = []
        """The offset of each definition's name, and its position among the drafts."""
        self._comments = None if self.language.docstring else Comments(matches.nodes("comment"), scopes.source)
        self._repeats: dict[str, int] = {}
        self._owners: dict[str, Scope] = {}
        self._open_scopes()
        self.decorators = self._decorate()
        self.doc = self._comments.opening() if self._comments else self._doc(matches.root, 0)

    def marked_tests(self) -> list[int]:
        """The positions of the drafts that are marked as tests."""
        return [position for position, draft in enumerate(self.drafts) if draft.definition and draft.definition.is_test]

    def _doc(self, body: Node | None, row: int) -> str:
        if self._comments:
            return self._comments.above(row)
        return self.language.docstring(body) if body and self.language.docstring else ""

    def _openings(self) -> dict[tuple[int, int], Opening]:
        """By start and negated end, so that they sort with the outer ones first."""
        openings: dict[tuple[int, int], Opening] = {}
        for kind in SCOPES:
            for captures in self.matches.of[kind]:
                start, end = captures[kind][0].byte_range
                if (start, -end) in openings:
                    openings[start, -end][1].update(captures)
                else:
                    openings[start, -end] = kind, captures
        if self.language.constants:
            named = {captures["name"][0].start_byte for _, captures in openings.values() if "name" in captures}
            for name, value, (start, end) in self.language.constants(self.matches.root):
                if name.start_byte not in named:
                    openings[start, -end] = CONSTANT, {CONSTANT: [value], "name": [name]}
        return openings

    def _open_scopes(self) -> None:
        redundant = self._redundant_prototypes()
        for (start, end), (kind, captures) in sorted(self._openings().items()):
            if "prototype" in captures and self._is_statement(start):
                continue
            node = captures[kind][0]
            body = node.child_by_field_name("body")
            scope = Scope(kind, start, body.start_byte if body else start, -end)
            self.scopes.open(scope)
            outer = scope.parent or self.scopes.top
            scope.symbol = outer.symbol
            scope.qualname = outer.qualname
            if kind == EXTENSION:
                self._extend(scope, captures["owner"][0])
            elif kind == NAMESPACE:
                self._name_namespace(scope, outer, text(captures["name"][0]))
            elif start in redundant and outer.kind != CLASS:
                scope.kind = CLOSURE
            elif kind != CLOSURE and (name := _name(captures["name"][0])):
                self._define(scope, outer, name, body, captures)
        self.scopes.close_before(len(self.scopes.source))

    def _is_statement(self, start: int) -> bool:
        """In a function, what looks like a prototype is a variable: `Lock lock(mutex);`."""
        self.scopes.close_before(start)
        return self.scopes.is_in_body(start)

    def _redundant_prototypes(self) -> set[int]:
        """Where the file declares a function that it goes on to define."""
        functions = self.matches.of[FUNCTION]
        prototypes = [captures for captures in functions if "prototype" in captures]
        if not prototypes:
            return set()
        defined = {text(found["name"][0]) for found in functions if found.keys() == {FUNCTION, "name"}}
        return {found[FUNCTION][0].start_byte for found in prototypes if text(found["name"][0]) in defined}

    def _name_namespace(self, scope: Scope, outer: Scope, name: str) -> None:
        value = Binding(scope.start, None, lambda: self.scopes.terms.record(self.scopes.final(scope)), hoisted=True)
        outer.names.setdefault(name, []).append(value)

    def _extend(self, scope: Scope, owner: Node) -> None:
        name = _owner_name(owner)
        scope.qualname = f"{scope.qualname}.{name}".lstrip(".")
        scope.subject = self.scopes.define(len(self.drafts))
        self.drafts.append(Draft(EXTENSION, name, scope, owner))
        self.classes[scope.subject] = self.drafts[-1]

    def _extension_for(self, method: Scope, outer: Scope, owner: Node) -> Scope:
        """The one extension that holds all of the file's methods of a class that is declared apart from them."""
        name = _owner_name(owner)
        if name not in self._owners:
            self._owners[name] = Scope(EXTENSION, 0, 0, self.scopes.top.end, qualname=outer.qualname)
            self._extend(self._owners[name], owner)
        method.subject = self._owners[name].subject
        method.has_bases = self.language.implicit_self
        return self._owners[name]

    def _define(self, scope: Scope, outer: Scope, name: str, body: Node | None, captures: Captures) -> None:
        holder = self._extension_for(scope, outer, captures["owner"][0]) if "owner" in captures else outer
        name_node = captures["name"][0]
        scope.symbol = len(self.drafts)
        scope.qualname = f"{holder.qualname}.{name}" if holder.qualname else name
        draft = Draft(_kind(scope, captures), self._key(scope.qualname), scope, captures[scope.kind][0])
        draft.definition = self._definition(draft, name, name_node, body)
        self.drafts.append(draft)
        self.definitions.append(draft.definition)
        self.names_at.append((name_node.start_byte, scope.symbol))
        term = self.scopes.define(scope.symbol)
        if scope.kind == CONSTANT:
            self.constants[name_node.start_byte] = term
            return
        self.scopes.defined[draft.node.id] = term
        if scope.kind == CLASS:
            scope.subject = term
            self.classes[term] = draft
        if "unbound" not in captures:
            self._bind(draft, holder, name, term)

    def _key(self, qualname: str) -> str:
        count = self._repeats[qualname] = self._repeats.get(qualname, 0) + 1
        return qualname if count == 1 else f"{qualname}#{count}"

    def _bind(self, draft: Draft, holder: Scope, name: str, term: Term) -> None:
        language = self.language
        confined = language.block_scoped and holder.kind in (FUNCTION, CLOSURE)
        draft.binding = Binding(draft.scope.end, draft.node, None, term, confined, hoisted=language.block_scoped)
        names = language.overloads(name, draft.node) if language.overloads and draft.kind != CLASS else [name]
        for bound in names:
            holder.names.setdefault(bound, []).append(draft.binding)

    def _definition(self, draft: Draft, name: str, name_node: Node, body: Node | None) -> Definition:
        scope = draft.scope
        outer = scope.parent or self.scopes.top
        first = draft.node if scope.start <= name_node.start_byte < scope.end else name_node
        row = first.start_point[0]
        end_row, end_column = (draft.node if scope.start < scope.end else name_node).end_point
        start = first.start_byte
        head = self.scopes.source[start : min(scope.body if body else scope.end, start + 3 * MOST_SIGNATURE)]
        if not body:
            head = head.partition(b"{")[0].partition(b"\n\n")[0]
        return Definition(
            draft.kind,
            draft.key,
            self.drafts[outer.symbol].key if outer.symbol != FILE else "",
            name,
            scope.qualname,
            row + 1,
            max(row + 1, end_row + (end_column > 0)),
            " ".join(head.decode(errors="ignore").split()).rstrip(":;{ ")[:MOST_SIGNATURE] or name,
            self._doc(body, row),
        )

    def _decorate(self) -> list[tuple[int, Node]]:
        """A decorator belongs to the definition whose name comes next. Returns each with that one's position."""
        self.names_at.sort()
        decorators = []
        for node in self.matches.nodes("decorator"):
            index = bisect_left(self.names_at, (node.start_byte, 0))
            if index < len(self.names_at):
                position = self.names_at[index][1]
                decorators.append((position, node))
                _apply_decorator(self.drafts[position], text(node))
        return decorators


def _name(node: Node) -> str:
    """On one line, and for a specialised template, without its arguments."""
    written = text(node)
    if written.isidentifier():
        return written
    return " ".join((written if written.startswith("operator") else written.partition("<")[0]).split())


def _kind(scope: Scope, captures: Captures) -> str:
    if "property" in captures:
        return PROPERTY
    return PROTOTYPE if "prototype" in captures else scope.kind


def _apply_decorator(draft: Draft, name: str) -> None:
    draft.decorators += (name,)
    if draft.kind == FUNCTION and name.endswith(GETTERS):
        draft.kind = PROPERTY
    elif draft.definition and TEST_MARK.fullmatch(name):
        draft.definition.is_test = True
    elif name.endswith((".setter", ".deleter")) and draft.scope.parent:  # the name stays the getter's
        for bindings in draft.scope.parent.names.values():
            if draft.binding in bindings[1:]:
                bindings.remove(draft.binding)


def _owner_name(owner: Node) -> str:
    named = OWNER_NAME.match(text(owner))
    return (named and named[1]) or "_"
