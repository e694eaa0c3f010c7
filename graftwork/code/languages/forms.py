"""The shapes of expression, type and pattern that languages share. A child is given by its field, or by position."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from tree_sitter import Node

from graftwork.code.facts import (
    ATTRIBUTE,
    CONSTANT,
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
from graftwork.code.reading.scopes import TOP, Scopes

Child = str | int
Combine = Callable[[Terms, Sequence[Term]], Term]
MOST_PARTS = 32
"""Of a literal, only so many elements are looked at."""
MOST_ARGUMENTS = 12
"""Overloads are told apart by up to so many arguments. Any more count as so many."""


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
    if scopes.at(at).kind not in (TOP, CONSTANT):
        return result
    arguments = call.child_by_field_name("arguments")
    given = arguments and child(arguments, 0)
    if not given or (given.type != "identifier" and given.id not in scopes.defined):
        return result
    wrapped = scopes.term(given, at)
    return scopes.terms.make(WRAPS, result, wrapped) if wrapped else result


def overload_name(name: str, arguments: int) -> str:
    return f"{name}/{min(arguments, MOST_ARGUMENTS)}"


def overload_names(name: str, least: int, most: int | None) -> list[str]:
    """One for each number of arguments that a function takes, and `name/` for a reference that gives none."""
    counts = range(min(least, MOST_ARGUMENTS), MOST_ARGUMENTS + 1 if most is None else min(most, MOST_ARGUMENTS) + 1)
    return [f"{name}/", *(overload_name(name, count) for count in counts)]


def parameter_types(parameters: Sequence[Node]) -> str:
    """A shape that tells overloads apart: the last name of each one's type."""
    types = [field_text(parameter, "type").partition("<")[0] for parameter in parameters]
    return " ".join(type.rpartition(".")[2].rpartition(":")[2] for type in types)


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
