"""From one file's text to its definitions and facts. `languages.description` lists the captures that this reads."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node, Parser, QueryCursor

from graftwork.pipeline.code.comments import Comments
from graftwork.pipeline.code.facts import (
    ANY_OF,
    CLASS,
    ELEMENT,
    ENTERED,
    EXTENSION,
    FILE,
    FIRST,
    FUNCTION,
    INDEX,
    INSTANCE,
    PROPERTY,
    RESULT,
    SELF,
    SEQUENCE,
    UNKNOWN,
    Facts,
    Symbol,
    Term,
)
from graftwork.pipeline.code.languages.description import Language, Lazy, text
from graftwork.pipeline.code.scopes import CLOSURE, NAMESPACE, Binding, Scope, Scopes

Captures = dict[str, list[Node]]
SCOPES = CLASS, FUNCTION, EXTENSION, NAMESPACE, CLOSURE
BINDERS = "bind", "assign", "field"
ROLES: tuple[str, ...] = (
    *SCOPES,
    *BINDERS,
    "receiver",
    "call",
    "invocation",
    "use",
    "return",
    "yield",
    "base",
    "decorator",
)
ROLES += "comment", "statement"
SOURCES = {
    "type": INSTANCE,
    "kinds": ANY_OF,
    "each": ELEMENT,
    "item": INDEX,
    "entered": ENTERED,
    "value": None,
    "alias": None,
}
"""The captures that a binding's value may come from, best first, and the operation on each."""
MOST_NESTING = 200
"""Syntax deeper than this is passed over, which keeps the query's time linear."""
MOST_SIGNATURE = 300
OWNER_NAME = re.compile(r"(?:[&*(\s]|'\w+|mut |dyn )*(?:\w+(?:::|\.))*([\w$]*)")
GETTER = re.compile(r"(?:property|Property|lazy_attribute|reify)$")
TEST_MARK = re.compile(r"(?:\w+::)?(?:test|rstest)|Test")
CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}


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


class Extracted(NamedTuple):
    doc: str
    definitions: list[Definition]
    facts: Facts


@dataclass(slots=True)
class _Draft:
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


def extract(language: Language, source: bytes) -> Extracted:
    if language.noise:
        source = re.sub(language.noise, lambda noise: b" " * len(noise[0]), source)
    return _Extraction(language, source).run()


class _Extraction:
    def __init__(self, language: Language, source: bytes) -> None:
        self.language, self.source = language, source
        self.scopes = Scopes(language, source)
        self.terms = self.scopes.terms
        self.root = Parser(language.syntax).parse(source).root_node
        self.found = _captures(language, self.root)
        self.comments = None if language.docstring else Comments(self._nodes("comment"), source)
        self.drafts: list[_Draft] = []
        self.definitions: list[Definition] = []
        self.repeats = Counter[str]()
        self.owners: dict[str, Scope] = {}
        self.classes: dict[Term, _Draft] = {}
        self.names_at: list[tuple[int, int]] = []
        """The offset of each definition's name, and its position."""
        self.namespaces: list[Scope] = []
        self.uses: dict[tuple[int, Term], None] = {}

    def run(self) -> Extracted:
        self._open_scopes()
        decorators = self._decorate()
        for node in self._nodes("statement"):
            self.language.statements[node.type](self.scopes, node)
        assigned = self._bind()
        for scope in (self.scopes.top, *self.namespaces, *(draft.scope for draft in self.drafts)):
            for bindings in scope.names.values():
                if len(bindings) > 1:
                    bindings.sort(key=attrgetter("since"))
        for node, value in assigned:
            self._assign_member(node, value)
        self._describe_symbols()
        calls = self._link(decorators)
        symbols = [self._symbol(draft) for draft in self.drafts]
        exports = self.scopes.final(self.scopes.top) | {name: value() for name, value in self.scopes.exports.items()}
        if self.language.shares_folder:
            exports = {name: term for name, term in exports.items() if name not in self.scopes.imported}
        wildcards = [value() for value in self.scopes.wildcards]
        uses = [use for use in self.uses if use[1] and use not in calls]
        imports = list(dict.fromkeys(self.scopes.imports))
        facts = Facts(list(self.terms.positions), symbols, exports, wildcards, imports, list(calls), uses)
        doc = self.comments.opening() if self.comments else self._doc(self.root, 0)
        return Extracted(doc, self.definitions, facts)

    def _nodes(self, role: str) -> list[Node]:
        return [captures[role][0] for captures in self.found[role]]

    def _doc(self, body: Node | None, row: int) -> str:
        if self.comments:
            return self.comments.above(row)
        return self.language.docstring(body) if body and self.language.docstring else ""

    # Scopes and definitions

    def _open_scopes(self) -> None:
        merged: dict[tuple[int, int], tuple[str, Captures]] = {}
        for kind in SCOPES:
            for captures in self.found[kind]:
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
            else:
                self.namespaces.append(scope)
                if kind == NAMESPACE:
                    self._name_namespace(scope, outer, text(captures["name"][0]))
        self.scopes.close_before(len(self.source))

    def _name_namespace(self, scope: Scope, outer: Scope, name: str) -> None:
        value = Binding(scope.start, None, lambda: self.terms.record(self.scopes.final(scope)), hoisted=True)
        outer.names.setdefault(name, []).append(value)

    def _extend(self, scope: Scope, owner: Node) -> None:
        name = _owner_name(owner)
        scope.qualname = f"{scope.qualname}.{name}".lstrip(".")
        scope.subject = self.scopes.define(len(self.drafts))
        self.drafts.append(_Draft(EXTENSION, name, scope, owner))
        self.classes[scope.subject] = self.drafts[-1]

    def _define(self, scope: Scope, outer: Scope, node: Node, body: Node | None, captures: Captures) -> None:
        holder, name_node = outer, captures["name"][0]
        if owner := captures.get("owner"):
            if (owner_name := _owner_name(owner[0])) not in self.owners:
                self.owners[owner_name] = Scope(EXTENSION, 0, 0, self.scopes.top.end, qualname=outer.qualname)
                self._extend(self.owners[owner_name], owner[0])
            holder = self.owners[owner_name]
            scope.subject = holder.subject
        name, position = text(name_node), len(self.drafts)
        scope.symbol, scope.qualname = position, f"{holder.qualname}.{name}" if holder.qualname else name
        self.repeats[scope.qualname] += 1
        key = scope.qualname if (count := self.repeats[scope.qualname]) == 1 else f"{scope.qualname}#{count}"
        draft = _Draft(PROPERTY if "property" in captures else scope.kind, key, scope, node)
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
        for node in self._nodes("decorator"):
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

    # Bindings

    def _bind(self) -> list[tuple[Node, Lazy]]:
        """Bind every variable. Returns the other targets of assignments, which may be members of `self`."""
        scopes, others = self.scopes, []
        receivers = {node.start_byte for node in self._nodes("receiver")}
        for role in BINDERS:
            # Where two patterns bind one name, the one that knows more comes last, and so wins.
            for captures in sorted(self.found[role], key=len):
                pattern = captures[role][0]
                scope = scopes.at(at := pattern.start_byte)
                if at in receivers:
                    scope.names[text(pattern)] = [Binding(scope.body, None, None, self._receiver(scope))]
                    continue
                if role == "field":
                    scope = next((outer for outer in scope.outwards() if outer.kind == CLASS), scope)
                if "value" in captures and captures["value"][0].id in scopes.defined and role != "assign":
                    continue  # the definition has bound the name
                since, value = self._source(pattern, captures)
                block, confined = None, role == "bind" and self.language.block_scoped and scope.kind != CLASS
                if within := _within(captures):
                    block, confined = within.byte_range, True
                    since = block[0]
                elif at < scope.body and "alias" not in captures:  # a parameter is not seen by the other defaults
                    since = scope.body
                declared = "type" in captures or "kinds" in captures
                for node, share in scopes.targets(pattern, value):
                    if not (name := scopes.name_of(node)):
                        others.append((node, share))
                    elif role != "assign" or name in scope.names:
                        anchor = None if role == "field" else node
                        binding = Binding(since, anchor, share, UNKNOWN, confined, declared, block=block)
                        scope.names.setdefault(name, []).append(binding)
        return others

    def _receiver(self, scope: Scope) -> Term:
        draft = self.drafts[scope.symbol]
        if "staticmethod" in draft.decorators or not scope.parent or scope.parent.kind != CLASS:
            return UNKNOWN
        if "classmethod" in draft.decorators or scope.qualname.rpartition(".")[2] in CLASS_METHODS:
            return scope.parent.subject
        return self.terms.of(SELF, scope.parent.subject)

    def _source(self, pattern: Node, captures: Captures) -> tuple[int, Lazy]:
        """Where a binding starts to hold, and what it holds."""
        if (handed := captures.get("handed")) and (read := self.language.handed):
            return pattern.end_byte, lambda: read(self.scopes, handed[0], pattern.start_byte)
        given = [(captures[name][0], operation) for name, operation in SOURCES.items() if name in captures]

        def value() -> Term:
            terms = [(self.scopes.term(node, node.start_byte), operation) for node, operation in given]
            return self.terms.either([self.terms.of(op, term) if op else term for term, op in terms], FIRST)

        since = max(pattern.end_byte, given[-1][0].end_byte) if given else pattern.end_byte
        return pattern.start_byte if "alias" in captures else since, value

    def _assign_member(self, target: Node, value: Lazy) -> None:
        """`self.x = ...`, and the same on the class or on an instance that one of its own methods has just made."""
        if target.child_count != 3 or not (subject := self.scopes.enclosing_class(target.start_byte)):
            return
        holder, dot, member = target.children
        selves = subject, self.terms.of(SELF, subject), self.terms.of(RESULT, subject)
        if dot.type == "." and holder.child_count == 0 and self.scopes.term(holder, target.start_byte) in selves:
            self.classes[subject].assigned.setdefault(text(member), []).append(value)

    # What symbols are, and what they call

    def _describe_symbols(self) -> None:
        scopes = self.scopes
        for node in self._nodes("base"):
            scope = scopes.at(node.start_byte)
            if scope.subject in self.classes and (base := scopes.term(node, min(node.start_byte, scope.start))):
                self.classes[scope.subject].bases.append(base)
                scope.has_bases = True
        for role in "return", "yield":
            for node in self._nodes(role):
                scope = scopes.at(node.start_byte)
                if scope.kind == FUNCTION and scope.symbol != FILE:
                    term = scopes.term(node, node.start_byte)
                    self.drafts[scope.symbol].returns.append(self.terms.of(SEQUENCE, term) if role == "yield" else term)

    def _link(self, decorators: list[tuple[int, Node]]) -> dict[tuple[int, Term], None]:
        scopes, calls, chains = self.scopes, dict[tuple[int, Term], None](), set()
        decorated = {node.start_byte: position for position, node in decorators}
        for position, node in decorators:
            self.uses[position, scopes.term(node, node.start_byte)] = None
        for node in self._nodes("call"):
            chains.add(at := node.start_byte)
            if term := scopes.term(node, at):
                calls[decorated[at] if at in decorated else scopes.at(at).symbol, term] = None
        for node in self._nodes("invocation"):
            if self.language.callee and (term := self.language.callee(scopes, node, node.start_byte)):
                calls[scopes.at(node.start_byte).symbol, term] = None
        # Only a name that is defined or imported is worth following, and of `a.b.c` only the whole.
        named = {name.encode() for name in (*scopes.top.names, *(definition.name for definition in self.definitions))}
        named |= {name.encode() for name in scopes.imported}
        chains |= {at for at, _ in self.names_at}
        for node in self._nodes("use"):
            if (at := node.start_byte) in chains or at in decorated:
                continue
            if node.child_count:
                chains.add(at)
            elif not (node.text in named or scopes.wildcards):
                continue
            if term := scopes.term(node, at):
                self.uses[scopes.at(at).symbol, term] = None
        return calls

    def _instance(self, type: Node | None) -> Term:
        return self.terms.of(INSTANCE, self.scopes.term(type, type.start_byte)) if type else UNKNOWN

    def _symbol(self, draft: _Draft) -> Symbol:
        scopes = self.scopes
        if draft.kind in (FUNCTION, PROPERTY):
            declared = self._instance(draft.node.child_by_field_name(self.language.return_field))
            value = self.terms.either([declared, self.terms.either(draft.returns)], FIRST)
            hands = {key: self._instance(type) for key, type in draft.scope.hands.items()}
            return Symbol(draft.kind, draft.key, value, (), hands)
        members = scopes.final(draft.scope)
        for name, values in draft.assigned.items():
            members[name] = self.terms.either([members.get(name, UNKNOWN), *(value() for value in values)])
        owner = scopes.term(draft.node, draft.node.start_byte) if draft.kind == EXTENSION else UNKNOWN
        return Symbol(draft.kind, draft.key, owner, draft.bases, members)


def _captures(language: Language, root: Node) -> dict[str, list[Captures]]:
    """The query's matches, by their main capture."""
    cursor = QueryCursor(language.compiled, match_limit=4096)
    cursor.set_max_start_depth(MOST_NESTING)
    found: dict[str, list[Captures]] = defaultdict(list)
    lists: dict[int, list[Captures]] = {}
    for pattern, captures in cursor.matches(root):
        if pattern not in lists:
            lists[pattern] = found[next(role for role in ROLES if role in captures)]
        lists[pattern].append(captures)
    return found


def _within(captures: Captures) -> Node | None:
    if "clause" in captures:
        return captures["clause"][0].parent
    return captures["within"][0] if "within" in captures else None


def _owner_name(owner: Node) -> str:
    named = OWNER_NAME.match(text(owner))
    return (named and named[1]) or "_"
