"""The places in one file where something is called, named or imported."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from graftwork.code.facts import CLASS, CONSTANT, FUNCTION, PROPERTY, UNKNOWN, Kind, Site, Term
from graftwork.code.languages.description import text
from graftwork.code.reading.captures import Matches
from graftwork.code.reading.outline import Outline
from graftwork.code.reading.scopes import Scope, Scopes, Span

STEPS = b".", b"::", b"?."
NOT_STEPS = b"..", b".(", b".class", b"::<"
LONGEST_CHAIN = 160
"""Of `a.b.c`, only so many bytes at the end are searched for members."""


def sites_of(scopes: Scopes, matches: Matches, outline: Outline) -> list[Site]:
    found = _Sites(scopes, matches, outline)
    found.add_noted()
    found.add_calls()
    found.add_keywords()
    found.add_decorators_and_bases()
    found.add_mentions()
    found.add_members()
    return [(*key, places) for key, places in found.places.items()]


class _Sites:
    def __init__(self, scopes: Scopes, matches: Matches, outline: Outline) -> None:
        self.scopes = scopes
        self.matches = matches
        self.outline = outline
        self.places: dict[tuple[str, Term, str], list[int]] = defaultdict(list)
        self._entered: set[Span] = set()
        self._symbols = [scope.symbol for scope in scopes.scopes]
        self._decorated = {node.start_byte: position for position, node in outline.decorators}

    def add_noted(self) -> None:
        for kind, term, node in self.scopes.noted:
            self.places[kind, term, ""] += self._symbol_at(node.start_byte), node.start_point[0] + 1

    def add_calls(self) -> None:
        # Innermost first, so that each link of a chain finds the one before it worked out.
        self._add_expressions(Kind.CALL, reversed(self.matches.nodes("call")))
        self._add_expressions(Kind.NEW, self.matches.nodes("new"))
        self._add_expressions(Kind.MACRO, self.matches.nodes("macro"))
        read_callee = self.scopes.language.callee
        if read_callee is None:
            return
        for captures in self.matches.of["invocation"]:
            node = captures["invocation"][0]
            name = captures["name"][0] if "name" in captures else node
            self._entered.add(name.byte_range)
            self._add(Kind.CALL, read_callee(self.scopes, node, node.start_byte), node.start_byte, name)

    def add_keywords(self) -> None:
        for captures in self.matches.of["keyword"]:
            keyword = captures["keyword"][0]
            callee = captures["callee"][0]
            start, end = callee.byte_range
            term = self.scopes.expression(callee, start)
            name = text(keyword)
            if not term:
                members = self._members(start, end)
                if not members:
                    continue
                name = f"{members[0]}.{name}"
            self.places[Kind.KEYWORD, term, name] += self._symbol_at(start), keyword.start_point[0] + 1

    def add_decorators_and_bases(self) -> None:
        self._add_expressions(Kind.DECORATOR, [node for _, node in self.outline.decorators])
        for node in self.matches.nodes("base"):
            self._entered.add(node.byte_range)
            term = self.scopes.term(node, self.scopes.at(node.start_byte).start)
            self._add(Kind.BASE, term, node.start_byte, node)

    def add_mentions(self) -> None:
        """Of `a.b.c`, only the whole counts."""
        source = self.scopes.source
        defining = {start for start, _ in self.outline.names_at}
        defining.update(node.start_byte for kind, _, node in self.scopes.noted if kind == Kind.IMPORT)
        wanted = []
        for node in (*self.matches.nodes("use"), *self._followed_names()):
            start, end = span = node.byte_range
            if span in self._entered or start in defining:
                continue
            if not source.startswith(STEPS, end) or source.startswith(NOT_STEPS, end):
                wanted.append(node)
        self._add_expressions(Kind.ATTRIBUTE, wanted)

    def add_members(self) -> None:
        """What the file and its classes define may be a setting or a hook that a framework looks for."""
        self._add_assigned(self.scopes.top)
        for draft in self.outline.drafts:
            scope = draft.scope
            if draft.kind == CLASS:
                self._add_assigned(scope)
            elif draft.kind == CONSTANT and scope.start == scope.end:  # one part of a value, and so a user of it
                self.places[Kind.ATTRIBUTE, self.scopes.term(draft.node, scope.start), ""] += (
                    scope.symbol,
                    draft.node.start_point[0] + 1,
                )
            elif draft.kind in (FUNCTION, PROPERTY) and draft.definition and scope.parent and scope.parent.has_bases:
                name = draft.definition.name
                if not name.startswith("test"):
                    self.places[Kind.OVERRIDE, scope.parent.subject, name] += scope.symbol, draft.definition.line

    def _followed_names(self) -> list[Node]:
        """The bare names that may be more than a local variable."""
        scopes = self.scopes
        names = {*scopes.top.names, *scopes.imported, *(definition.name for definition in self.outline.definitions)}
        source = scopes.source
        found = self.matches.of["bare"]
        is_open = bool(scopes.wildcards)  # then any name may come from another file
        if is_open:
            names = set().union(*(scope.names for scope in set(scopes.scopes))) - names
        listed = {name.encode() for name in names}
        if not is_open:
            listed |= scopes.language.followed_builtins
        followed = []
        for captures in found:
            node = captures["bare"][0]
            start, end = node.byte_range
            if (source[start:end] in listed) != is_open:
                followed.append(node)
        return followed

    def _add_assigned(self, scope: Scope) -> None:
        subject = scope.subject if scope.has_bases else UNKNOWN
        for node in scope.assigned:
            self.places[Kind.ASSIGNMENT, subject, text(node)] += scope.symbol, node.start_point[0] + 1

    def _add_expressions(self, kind: str, nodes: Iterable[Node]) -> None:
        """Most of a file's sites pass through here, so `_add` is written out."""
        expression = self.scopes.expression
        starts = self.scopes.starts
        symbols = self._symbols
        for node in nodes:
            span = node.byte_range
            start = span[0]
            self._entered.add(span)
            term = expression(node, start)
            if term and start not in self._decorated:
                self.places[kind, term, ""] += symbols[bisect_right(starts, start) - 1], node.end_point[0] + 1
            else:
                self._add(kind, term, start, node)

    def _add(self, kind: str, term: Term, start: int, last: Node) -> None:
        """A chain that spans lines is placed at its last name."""
        if term:
            self.places[kind, term, ""] += self._symbol_at(start), last.end_point[0] + 1
            return
        for name in self._members(start, last.end_byte):
            self.places[kind, UNKNOWN, name] += self._symbol_at(start), last.end_point[0] + 1
            kind = Kind.ATTRIBUTE

    def _symbol_at(self, start: int) -> int:
        """A decorator belongs to what it decorates."""
        if start in self._decorated:
            return self._decorated[start]
        return self._symbols[bisect_right(self.scopes.starts, start) - 1]

    def _members(self, start: int, end: int) -> list[str]:
        """The names after the dots at the end of an expression, last first."""
        if end - start > LONGEST_CHAIN:
            start = end - LONGEST_CHAIN
        names = []
        for step in self.scopes.source[start:end].decode(errors="ignore").split(".")[:0:-1]:
            name = step.strip(" \t\n?!")
            if not name.replace("$", "_").isidentifier():
                break
            names.append(name)
        return names
