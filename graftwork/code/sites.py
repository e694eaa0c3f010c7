"""The places in one file where something is called, named or imported."""

from collections.abc import Iterator

from tree_sitter import Node

from graftwork.code.captures import Matches
from graftwork.code.facts import CLASS, FILE, FUNCTION, PROPERTY, UNKNOWN, Kind, Site, Term
from graftwork.code.languages.description import text
from graftwork.code.outline import Outline
from graftwork.code.scopes import Scope, Scopes

STEPS = b".", b"::", b"?."
NOT_STEPS = b"..", b".(", b".class", b"::<"
LONGEST_CHAIN = 160
"""Of `a.b.c`, only so many bytes at the end are searched for members."""


def sites_of(scopes: Scopes, matches: Matches, outline: Outline) -> list[Site]:
    found = _Sites(scopes, matches, outline)
    found.add_imports()
    found.add_calls()
    found.add_keywords()
    found.add_decorators_and_bases()
    found.add_mentions()
    found.add_members()
    return [Site(*key, places) for key, places in found.places.items()]


class _Sites:
    def __init__(self, scopes: Scopes, matches: Matches, outline: Outline) -> None:
        self.scopes = scopes
        self.matches = matches
        self.outline = outline
        self.places: dict[tuple[str, Term, str], list[int]] = {}
        self._terms: dict[tuple[int, int], Term] = {}
        """The term of each expression that has been entered, by its range."""
        self._decorated = {node.start_byte: position for position, node in outline.decorators}

    def add_imports(self) -> None:
        for kind, term, node in self.scopes.imports:
            self._add(kind, term, "", self.scopes.at(node.start_byte).symbol, node.start_point[0])

    def add_calls(self) -> None:
        scopes = self.scopes
        for kind in Kind.CALL, Kind.NEW, Kind.MACRO:
            for node in self.matches.nodes(kind):
                self._add_expression(kind, node, scopes.term(node, node.start_byte))
        read_callee = scopes.language.callee
        if read_callee is None:
            return
        for captures in self.matches.of["invocation"]:
            node = captures["invocation"][0]
            term = read_callee(scopes, node, node.start_byte)
            self._add_expression(Kind.CALL, node, term, captures.get("name", [node])[0])

    def add_keywords(self) -> None:
        for captures in self.matches.of["keyword"]:
            keyword = captures["keyword"][0]
            callee = captures["callee"][0]
            start, end = span = callee.byte_range
            term = self._terms.get(span)
            if term is None:
                term = self.scopes.term(callee, start)
            name = text(keyword)
            if not term:
                method = next(self._members(start, end), "")
                if not method:
                    continue
                name = f"{method}.{name}"
            self._add(Kind.KEYWORD, term, name, self._symbol_at(start), keyword.start_point[0])

    def add_decorators_and_bases(self) -> None:
        for _, node in self.outline.decorators:
            self._add_expression(Kind.DECORATOR, node, self.scopes.term(node, node.start_byte))
        for node in self.matches.nodes("base"):
            scope = self.scopes.at(node.start_byte)
            self._add_expression(Kind.BASE, node, self.scopes.term(node, scope.start))

    def add_mentions(self) -> None:
        """Only a name that is defined or imported is worth following, and of `a.b.c` only the whole."""
        scopes = self.scopes
        source = scopes.source
        names = [*scopes.top.names, *scopes.imported, *(definition.name for definition in self.outline.definitions)]
        named = {name.encode() for name in names}
        follows_all = bool(scopes.wildcards)
        defining = {start for start, _ in self.outline.names_at}
        for node in self.matches.nodes("use"):
            start, end = span = node.byte_range
            if span in self._terms or start in defining or _is_holder(source, end):
                continue
            written = source[start:end]
            if follows_all or written in named or node.child_count or written[:1].isupper():
                self._add_expression(Kind.ATTRIBUTE, node, scopes.term(node, start))

    def add_members(self) -> None:
        """What the file and its classes define may be a setting or a hook that a framework looks for."""
        self._add_assigned(self.scopes.top)
        for draft in self.outline.drafts:
            holder = draft.scope.parent
            if draft.kind == CLASS:
                self._add_assigned(draft.scope)
            elif draft.kind in (FUNCTION, PROPERTY) and holder and holder.has_bases:
                definition = self.outline.definitions[draft.definition]
                self._add(Kind.OVERRIDE, holder.subject, definition.name, draft.scope.symbol, definition.line - 1)

    def _add_assigned(self, scope: Scope) -> None:
        subject = scope.subject if scope.has_bases else UNKNOWN
        for node in scope.assigned:
            self._add(Kind.ASSIGNMENT, subject, text(node), scope.symbol, node.start_point[0])

    def _add_expression(self, kind: str, node: Node, term: Term, last: Node | None = None) -> None:
        """A chain that spans lines is placed at its last name."""
        last = last or node
        start = node.start_byte
        self._terms[node.byte_range] = term
        symbol = self._symbol_at(start)
        row = last.end_point[0]
        if term:
            self._add(kind, term, "", symbol, row)
            return
        for name in self._members(start, last.end_byte):
            self._add(kind, UNKNOWN, name, symbol, row)
            kind = Kind.ATTRIBUTE

    def _add(self, kind: str, term: Term, name: str, symbol: int, row: int) -> None:
        self.places.setdefault((kind, term, name), []).extend((symbol, row + 1))

    def _symbol_at(self, start: int) -> int:
        """A decorator belongs to what it decorates."""
        decorated = self._decorated.get(start, FILE)
        return self.scopes.at(start).symbol if decorated == FILE else decorated

    def _members(self, start: int, end: int) -> Iterator[str]:
        """The names after the dots at the end of an expression, last first."""
        written = self.scopes.source[max(start, end - LONGEST_CHAIN) : end].decode(errors="ignore")
        for step in written.split(".")[:0:-1]:
            name = step.strip().rstrip("?!")
            if not name.replace("$", "_").isidentifier():
                return
            yield name


def _is_holder(source: bytes, end: int) -> bool:
    """Whether the expression that ends here is only the start of a longer name."""
    return source.startswith(STEPS, end) and not source.startswith(NOT_STEPS, end)
