"""The definitions of one file, and the scopes that they open."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from graftwork.code.captures import Captures, Matches
from graftwork.code.comments import Comments
from graftwork.code.facts import CLASS, EXTENSION, FILE, FUNCTION, PROPERTY, Term
from graftwork.code.languages.description import Lazy, text
from graftwork.code.scopes import CLOSURE, NAMESPACE, Binding, Scope, Scopes

SCOPES = CLASS, FUNCTION, EXTENSION, NAMESPACE, CLOSURE
"""Where two patterns capture one node, the earlier of these wins."""
MOST_SIGNATURE = 300
OWNER_NAME = re.compile(r"(?:[&*(\s]|'\w+|mut |dyn )*(?:\w+(?:::|\.))*([\w$]*)")
GETTER = re.compile(r"(?:property|Property|lazy_attribute|reify)$")
TEST_MARK = re.compile(r"(?:\w+::)?(?:test|rstest)|Test")


class Definition(NamedTuple):
    label: str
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
    binding: Binding | None = None
    definition: int = 0
    decorators: list[str] = field(default_factory=list)
    returns: list[Term] = field(default_factory=list)
    bases: list[Term] = field(default_factory=list)
    assigned: dict[str, list[Lazy]] = field(default_factory=dict)


class Outline:
    def __init__(self, scopes: Scopes, matches: Matches) -> None:
        self.scopes, self.matches, self.language, self.source = scopes, matches, scopes.language, scopes.source
        self.definitions: list[Definition] = []
        self.drafts: list[Draft] = []
        self.classes: dict[Term, Draft] = {}
        self.names_at: list[tuple[int, int]] = []
        """The offset of each definition's name, and its position among the drafts."""
        self._comments = None if self.language.docstring else Comments(matches.nodes("comment"), self.source)
        self._repeats = Counter[str]()
        self._owners: dict[str, Scope] = {}
        self._open_scopes()
        self.decorators = self._decorate()
        self.doc = self._comments.opening() if self._comments else self._doc(matches.root, 0)

    def marked_tests(self) -> list[int]:
        """The positions of the drafts that are marked as tests."""
        functions = [(position, draft) for position, draft in enumerate(self.drafts) if draft.kind == FUNCTION]
        return [position for position, draft in functions if self.definitions[draft.definition].is_test]

    def _doc(self, body: Node | None, row: int) -> str:
        if self._comments:
            return self._comments.above(row)
        return self.language.docstring(body) if body and self.language.docstring else ""

    def _open_scopes(self) -> None:
        merged: dict[tuple[int, int], tuple[str, Captures]] = {}
        for kind in SCOPES:
            for captures in self.matches.of[kind]:
                start, end = captures[kind][0].byte_range
                merged.setdefault((start, -end), (kind, captures))[1].update(captures)
        for (start, end), (kind, captures) in sorted(merged.items()):
            node = captures[kind][0]
            body = node.child_by_field_name("body")
            scope = Scope(kind, start, body.start_byte if body else start, -end)
            self.scopes.open(scope)
            outer = scope.parent or self.scopes.top
            scope.symbol, scope.qualname = outer.symbol, outer.qualname
            if kind == EXTENSION:
                self._extend(scope, captures["owner"][0])
            elif kind in (CLASS, FUNCTION) and text(captures["name"][0]):
                self._define(scope, outer, node, body, captures)
            elif kind == NAMESPACE:
                self._name_namespace(scope, outer, text(captures["name"][0]))
        self.scopes.close_before(len(self.source))

    def _name_namespace(self, scope: Scope, outer: Scope, name: str) -> None:
        value = Binding(scope.start, None, lambda: self.scopes.terms.record(self.scopes.final(scope)), hoisted=True)
        outer.names.setdefault(name, []).append(value)

    def _extend(self, scope: Scope, owner: Node) -> None:
        name = _owner_name(owner)
        scope.qualname = f"{scope.qualname}.{name}".lstrip(".")
        scope.subject = self.scopes.define(len(self.drafts))
        self.drafts.append(Draft(EXTENSION, name, scope, owner))
        self.classes[scope.subject] = self.drafts[-1]

    def _define(self, scope: Scope, outer: Scope, node: Node, body: Node | None, captures: Captures) -> None:
        holder, name_node = outer, captures["name"][0]
        if owner := captures.get("owner"):
            if (owner_name := _owner_name(owner[0])) not in self._owners:
                self._owners[owner_name] = Scope(EXTENSION, 0, 0, self.scopes.top.end, qualname=outer.qualname)
                self._extend(self._owners[owner_name], owner[0])
            holder = self._owners[owner_name]
            scope.subject = holder.subject
        name, position = text(name_node), len(self.drafts)
        scope.symbol, scope.qualname = position, f"{holder.qualname}.{name}" if holder.qualname else name
        self._repeats[scope.qualname] += 1
        key = scope.qualname if (count := self._repeats[scope.qualname]) == 1 else f"{scope.qualname}#{count}"
        draft = Draft(PROPERTY if "property" in captures else scope.kind, key, scope, node)
        draft.definition = len(self.definitions)
        self.drafts.append(draft)
        self.names_at.append((name_node.start_byte, position))
        term = self.scopes.defined[node.id] = self.scopes.define(position)
        if scope.kind == CLASS:
            scope.subject, self.classes[term] = term, draft
        if "unbound" not in captures:
            confined = self.language.block_scoped and holder.kind in (FUNCTION, CLOSURE)
            draft.binding = Binding(scope.end, node, None, term, confined, hoisted=self.language.block_scoped)
            overloads = self.language.overloads
            for bound in overloads(name, node) if overloads and scope.kind == FUNCTION else [name]:
                holder.names.setdefault(bound, []).append(draft.binding)
        first = node if scope.start <= name_node.start_byte else name_node
        head = self.source[first.start_byte : scope.body if body else scope.end][: MOST_SIGNATURE * 3]
        head = head if body else head.partition(b"{")[0].partition(b"\n\n")[0]
        signature = " ".join(head.decode(errors="ignore").split()).rstrip(":;{ ")[:MOST_SIGNATURE]
        row = first.start_point[0]
        end_row, end_column = node.end_point
        self.definitions.append(
            Definition(
                "Class" if scope.kind == CLASS else "Function",
                key,
                self.drafts[outer.symbol].key if outer.symbol != FILE else "",
                name,
                scope.qualname,
                row + 1,
                max(row + 1, end_row + (end_column > 0)),
                signature,
                self._doc(body, row),
            )
        )

    def _decorate(self) -> list[tuple[int, Node]]:
        """A decorator belongs to the definition whose name comes next."""
        self.names_at.sort()
        decorators = []
        for node in self.matches.nodes("decorator"):
            if (index := bisect_left(self.names_at, (node.start_byte, 0))) < len(self.names_at):
                position, name = self.names_at[index][1], text(node)
                draft = self.drafts[position]
                decorators.append((position, node))
                draft.decorators.append(name)
                if draft.kind == FUNCTION and GETTER.search(name):
                    draft.kind = PROPERTY
                elif TEST_MARK.fullmatch(name):
                    self.definitions[draft.definition] = self.definitions[draft.definition]._replace(is_test=True)
                elif name.endswith((".setter", ".deleter")) and draft.scope.parent:
                    for bindings in draft.scope.parent.names.values():
                        if draft.binding in bindings[1:]:
                            bindings.remove(draft.binding)
        return decorators


def _owner_name(owner: Node) -> str:
    named = OWNER_NAME.match(text(owner))
    return (named and named[1]) or "_"
