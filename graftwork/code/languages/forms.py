"""The shapes of expression, type and pattern that languages share. A child is given by its field, or by position."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from tree_sitter import Node

from graftwork.code.facts import (
    ATTRIBUTE,
    INSTANCE,
    MAPPING,
    PART,
    SEQUENCE,
    SUPER,
    TUPLE,
    TYPE,
    UNKNOWN,
    WRAPS,
    Term,
    Terms,
)
from graftwork.code.languages.description import Form, Lazy, Pattern, field_text, parts, text
from graftwork.code.scopes import Scopes

Child = str | int
Combine = Callable[[Terms, Sequence[Term]], Term]
MOST_PARTS = 32
"""Of a literal, only so many elements are looked at."""


def child(node: Node, which: Child) -> Node | None:
    if isinstance(which, str):
        return node.child_by_field_name(which)
    children = parts(node)
    return children[which] if -len(children) <= which < len(children) else None


def name(scopes: Scopes, node: Node, at: int) -> Term:
    return scopes.look_up(text(node), at)


def this(scopes: Scopes, node: Node, at: int) -> Term:
    return scopes.receiver(at)


def parent(scopes: Scopes, node: Node, at: int) -> Term:
    return scopes.terms.of(SUPER, scopes.enclosing_class(at))


def inner(which: Child = 0) -> Form:
    return lambda scopes, node, at: scopes.term(child(node, which), at)


def wrap(operation: int, which: Child = 0) -> Form:
    return lambda scopes, node, at: scopes.terms.of(operation, scopes.term(child(node, which), at))


def attribute(holder: Child, member: Child) -> Form:
    def form(scopes: Scopes, node: Node, at: int) -> Term:
        base = scopes.term(child(node, holder), at)
        return base and scopes.terms.make(ATTRIBUTE, base, text(child(node, member)))

    return form


def combined(combine: Combine, *which: Child) -> Form:
    """Of the given children, or of all."""

    def form(scopes: Scopes, node: Node, at: int) -> Term:
        children = [child(node, one) for one in which] if which else parts(node)[:MOST_PARTS]
        return combine(scopes.terms, [scopes.term(one, at) for one in children])

    return form


def either(terms: Terms, of: Sequence[Term]) -> Term:
    return terms.either(of)


def first(terms: Terms, of: Sequence[Term]) -> Term:
    return of[0] if of else UNKNOWN


def sequence(terms: Terms, of: Sequence[Term]) -> Term:
    return terms.of(SEQUENCE, terms.either(of))


def mapping(terms: Terms, of: Sequence[Term]) -> Term:
    return terms.group(MAPPING, of[:2]) if len(of) > 1 else UNKNOWN


def fixed(terms: Terms, of: Sequence[Term]) -> Term:
    return terms.group(TUPLE, of)


def one_or_fixed(terms: Terms, of: Sequence[Term]) -> Term:
    return of[0] if len(of) == 1 else fixed(terms, of)


def class_itself(terms: Terms, of: Sequence[Term]) -> Term:
    return terms.of(TYPE, first(terms, of))


def instance(terms: Terms, of: Sequence[Term]) -> Term:
    return terms.of(INSTANCE, first(terms, of))


def table(names: Mapping[Combine, str]) -> dict[str, Combine]:
    return {name: combine for combine, listed in names.items() for name in listed.split()}


def last_name(node: Node | None) -> str:
    return text(node).rpartition(".")[2].rpartition(":")[2]


def generic(head: Child, arguments: Child, standard: Mapping[str, Combine]) -> Form:
    """A type with arguments. Those of the standard library are seen through; any other stands for itself."""

    def form(scopes: Scopes, node: Node, at: int) -> Term:
        if combine := standard.get(last_name(child(node, head))):
            given = [one for one in parts(child(node, arguments)) if one.type != "lifetime"]
            return combine(scopes.terms, [scopes.term(one, at) for one in given])
        return scopes.term(child(node, head), at)

    return form


def wrapping(scopes: Scopes, call: Node, at: int, result: Term) -> Term:
    """At the top of a file, a call that is given a function is taken to return a wrapper of it."""
    arguments = call.child_by_field_name("arguments") if scopes.at(at) is scopes.top else None
    given = arguments and child(arguments, 0)
    wrapped = scopes.term(given, at) if given and (given.type == "identifier" or given.id in scopes.defined) else None
    return scopes.terms.make(WRAPS, result, wrapped) if wrapped else result


def derived(scopes: Scopes, value: Lazy, operation: int, operand: int | str) -> Lazy:
    return lambda: scopes.terms.of(operation, value(), operand)


def unpack(scopes: Scopes, node: Node, value: Lazy) -> Iterator[tuple[Node, Lazy]]:
    """A pattern whose parts are taken by position."""
    for position, part in enumerate(parts(node)):
        yield part, derived(scopes, value, PART, position)


def through(which: Child = 0) -> Pattern:
    """A pattern that hands the whole value to one child."""
    return lambda scopes, node, value: [(part, value)] if (part := child(node, which)) else []


def opaque(scopes: Scopes, node: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
    """A pattern whose names hide outer ones, though what they hold is unknown."""
    return [(part, lambda: UNKNOWN) for part in parts(node)]


def by_name(key: str, target: str) -> Pattern:
    """A pattern whose parts are taken by name: `{a, b: c}`."""

    def pattern(scopes: Scopes, node: Node, value: Lazy) -> Iterator[tuple[Node, Lazy]]:
        for part in parts(node):
            member = field_text(part, key) or field_text(part, "left") or text(part)
            yield child(part, target) or child(part, key) or part, derived(scopes, value, ATTRIBUTE, member)

    return pattern
