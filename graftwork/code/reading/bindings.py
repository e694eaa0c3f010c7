"""Enters a file's parameters, variables and fields in their scopes. What each holds is worked out only if asked."""

from functools import partial

from tree_sitter import Node

from graftwork.code.facts import ANY_OF, CLASS, ELEMENT, ENTERED, FIRST, INDEX, INSTANCE, RESULT, SELF, UNKNOWN, Term
from graftwork.code.languages.description import Lazy, text
from graftwork.code.reading.captures import Captures, Matches
from graftwork.code.reading.outline import Outline
from graftwork.code.reading.scopes import TOP, Binding, Scope, Scopes, Span

SOURCES = {
    "type": INSTANCE,
    "kinds": ANY_OF,
    "each": ELEMENT,
    "item": INDEX,
    "entered": ENTERED,
    "value": 0,
    "alias": 0,
}
"""The captures that a binding's value may come from, best first, and the operation on each, if any."""
CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}


def bind(scopes: Scopes, matches: Matches, outline: Outline) -> None:
    binder = _Binder(scopes, outline)
    receivers = {node.start_byte for node in matches.nodes("receiver")}
    for role in "bind", "assign", "field":
        # Where two patterns bind one name, the one that knows more comes last, and so wins.
        for captures in sorted(matches.of[role], key=len):
            pattern = captures[role][0]
            start, end = pattern.byte_range
            scope = scopes.at(start)
            if start in receivers:
                binder.enter_receiver(scope, scopes.source[start:end].decode())
            elif role == "assign" or "value" not in captures or captures["value"][0].id not in scopes.defined:
                binder.enter(scope, role, captures)
    scopes.sort_bindings()
    binder.enter_members()


class _Binder:
    def __init__(self, scopes: Scopes, outline: Outline) -> None:
        self.scopes = scopes
        self.outline = outline
        self._members: list[tuple[Node, Lazy]] = []
        """The targets that are not variables."""

    def enter(self, scope: Scope, role: str, captures: Captures) -> None:
        pattern = captures[role][0]
        if role == "field":
            scope = next((outer for outer in scope.outwards() if outer.kind == CLASS), scope)
        since, block = _reach(scope, pattern, captures)
        confined = block is not None or (self.scopes.language.block_scoped and role == "bind" and scope.kind != CLASS)
        declared = "type" in captures or "kinds" in captures
        for name, node, value in self._variables(pattern, captures):
            if role == "assign" and name not in scope.names:
                continue
            binding = Binding(since, None if role == "field" else node, value, UNKNOWN, confined, declared, block)
            scope.names.setdefault(name, []).append(binding)
            if scope.kind in (TOP, CLASS) and "value" in captures:
                self._assign(scope, node, binding)

    def enter_receiver(self, method: Scope, name: str) -> None:
        method.names[name] = [Binding(method.body, None, None, self._receiver(method))]

    def enter_members(self) -> None:
        for target, value in self._members:
            if subject := self._owner_of(target):
                self.outline.classes[subject].assigned.setdefault(text(target.child(2)), []).append(value)

    def _variables(self, pattern: Node, captures: Captures) -> list[tuple[str, Node, Lazy | None]]:
        if not pattern.child_count:
            return [(text(pattern), pattern, partial(_value, self.scopes, captures) if len(captures) > 1 else None)]
        variables: list[tuple[str, Node, Lazy | None]] = []
        for node, share in self.scopes.targets(pattern, partial(_value, self.scopes, captures)):
            if node.child_count:
                self._members.append((node, share))
            else:
                variables.append((text(node), node, share))
        return variables

    def _assign(self, scope: Scope, name: Node, binding: Binding) -> None:
        """A constant that is a symbol stands both for itself and for what it holds."""
        scope.assigned.append(name)
        constant = self.outline.constants.get(name.start_byte)
        value = binding.value
        if constant and value:
            terms = self.scopes.terms
            binding.value = lambda: terms.either([constant, value()])

    def _receiver(self, method: Scope) -> Term:
        holder = method.parent
        if not holder or holder.kind != CLASS:
            return UNKNOWN
        decorators = self.outline.drafts[method.symbol].decorators
        if "classmethod" in decorators or method.qualname.rpartition(".")[2] in CLASS_METHODS:
            return holder.subject
        return UNKNOWN if "staticmethod" in decorators else self.scopes.terms.of(SELF, holder.subject)

    def _owner_of(self, target: Node) -> Term:
        """The class that `self.x = ...` gives a member. So does the same on `cls`, or on an instance made by it."""
        scopes = self.scopes
        subject = scopes.enclosing_class(target.start_byte)
        if not subject or target.child_count != 3:
            return UNKNOWN
        holder, dot, _ = target.children
        if dot.type != "." or holder.child_count:
            return UNKNOWN
        selves = subject, scopes.terms.of(SELF, subject), scopes.terms.of(RESULT, subject)
        return subject if scopes.term(holder, target.start_byte) in selves else UNKNOWN


def _reach(scope: Scope, pattern: Node, captures: Captures) -> tuple[int, Span | None]:
    """The offset from which a binding holds, and the only block that sees it, if the query names one."""
    within = None
    if "clause" in captures:
        within = captures["clause"][0].parent
    elif "within" in captures:
        within = captures["within"][0]
    if within:
        return within.start_byte, within.byte_range
    if "alias" in captures:
        return pattern.start_byte, None
    # After its own value, and for a parameter, after the other defaults too.
    source = captures.get("value") or captures.get("each")
    end = source[0].end_byte if source else pattern.end_byte
    return (end if end > scope.body else scope.body), None


def _value(scopes: Scopes, captures: Captures) -> Term:
    if "handed" in captures and scopes.language.handed:
        parameter = captures["handed"][0]
        return scopes.language.handed(scopes, parameter, parameter.start_byte)
    terms = []
    for name, operation in SOURCES.items():
        if name in captures:
            node = captures[name][0]
            term = scopes.term(node, node.start_byte)
            terms.append(scopes.terms.of(operation, term) if operation else term)
    return scopes.terms.either(terms, FIRST)
