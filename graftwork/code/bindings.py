"""Enters a file's parameters, variables and fields in their scopes. What each holds is worked out only if asked."""

from functools import partial

from tree_sitter import Node

from graftwork.code.captures import Captures, Matches
from graftwork.code.facts import ANY_OF, CLASS, ELEMENT, ENTERED, FIRST, INDEX, INSTANCE, RESULT, SELF, UNKNOWN, Term
from graftwork.code.languages.description import Lazy, text
from graftwork.code.outline import Outline
from graftwork.code.scopes import TOP, Binding, Scope, Scopes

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
    receivers = {node.start_byte for node in matches.nodes("receiver")}
    others: list[tuple[Node, Lazy]] = []
    for role in "bind", "assign", "field":
        # Where two patterns bind one name, the one that knows more comes last, and so wins.
        for captures in sorted(matches.of[role], key=len):
            pattern = captures[role][0]
            scope = scopes.at(at := pattern.start_byte)
            if at in receivers:
                scope.names[text(pattern)] = [Binding(scope.body, None, None, _receiver(scopes, outline, scope))]
            elif role == "assign" or "value" not in captures or captures["value"][0].id not in scopes.defined:
                others += _enter(scopes, scope, role, captures)
    scopes.sort_bindings()
    for target, value in others:
        if subject := _owner_of(scopes, target):
            outline.classes[subject].assigned.setdefault(text(target.child(2)), []).append(value)


def _enter(scopes: Scopes, scope: Scope, role: str, captures: Captures) -> list[tuple[Node, Lazy]]:
    """Returns the targets that are not variables."""
    pattern, block = captures[role][0], None
    if role == "field":
        scope = next((outer for outer in scope.outwards() if outer.kind == CLASS), scope)
    confined = scopes.language.block_scoped and role == "bind" and scope.kind != CLASS
    if within := captures["clause"][0].parent if "clause" in captures else captures.get("within", (None,))[0]:
        since, block, confined = within.start_byte, within.byte_range, True
    elif "alias" in captures:
        since = pattern.start_byte
    else:  # after its own value, and for a parameter, after the other defaults too
        last = captures.get("value") or captures.get("each") or captures[role]
        since = max(last[0].end_byte, scope.body)
    value, declared, others = partial(_value, scopes, captures), "type" in captures or "kinds" in captures, []
    for node, share in scopes.targets(pattern, value):
        if node.child_count:
            others.append((node, share))
        elif (name := text(node)) in scope.names or role != "assign":
            binding = Binding(
                since, None if role == "field" else node, share, UNKNOWN, confined, declared, False, block
            )
            scope.names.setdefault(name, []).append(binding)
            if scope.kind in (TOP, CLASS) and "value" in captures:
                scope.assigned.append(node)
    return others


def _value(scopes: Scopes, captures: Captures) -> Term:
    if len(captures) == 1:
        return UNKNOWN
    if (handed := captures.get("handed")) and scopes.language.handed:
        return scopes.language.handed(scopes, handed[0], handed[0].start_byte)
    terms = []
    for name, operation in SOURCES.items():
        if name in captures:
            term = scopes.term(node := captures[name][0], node.start_byte)
            terms.append(scopes.terms.of(operation, term) if operation else term)
    return scopes.terms.either(terms, FIRST)


def _receiver(scopes: Scopes, outline: Outline, scope: Scope) -> Term:
    if not scope.parent or scope.parent.kind != CLASS:
        return UNKNOWN
    decorators = outline.drafts[scope.symbol].decorators
    if "classmethod" in decorators or scope.qualname.rpartition(".")[2] in CLASS_METHODS:
        return scope.parent.subject
    return UNKNOWN if "staticmethod" in decorators else scopes.terms.of(SELF, scope.parent.subject)


def _owner_of(scopes: Scopes, target: Node) -> Term:
    """The class that `self.x = ...` gives a member. So does the same on `cls`, or on an instance just made by it."""
    if target.child_count != 3 or not (subject := scopes.enclosing_class(target.start_byte)):
        return UNKNOWN
    holder, dot, _ = target.children
    selves = subject, scopes.terms.of(SELF, subject), scopes.terms.of(RESULT, subject)
    is_own = dot.type == "." and not holder.child_count and scopes.term(holder, target.start_byte) in selves
    return subject if is_own else UNKNOWN
