"""One rule for each operation of a term: from the values of its operands to its own."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from graftwork.code import facts as op
from graftwork.code.facts import CLASS, EXTENSION, PROPERTY, Term
from graftwork.code.linking import members, outside
from graftwork.code.linking.values import (
    INSTANCES,
    OBJECTS,
    File,
    Value,
    Values,
    has_own,
    is_function,
    joined,
    symbol_of,
)

if TYPE_CHECKING:
    from graftwork.code.linking.resolver import Resolver

Row = Sequence[Any]
Rule = Callable[["Resolver", File, Row, Term], Values]
Step = Callable[["Resolver", Value, File], Values]
"""What an operation makes of one value of its operand."""

MOST_NESTING = 3
"""Of containers in containers."""


def _defined(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    return ((op.DEFINED, file, row[1]),)


def _module(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    return members.module(resolver, file, row[1])


def _free(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    return members.free(resolver, file, row[1])


def _attribute(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    name = row[2]
    holders = resolver.values(file, row[1])
    found = members.members(resolver, holders, name, file) if holders else ()
    if not found:
        return _undeclared(resolver, file, holders, name, term)
    for value in found:
        if _is_getter(value):
            return _read_properties(resolver, file, found, term)
    return found


def _undeclared(resolver: "Resolver", file: File, holders: Values, name: str, term: Term) -> Values:
    if members.is_callback_key(name):
        return ()
    for holder in holders:
        if members.declares(resolver, holder, name):
            return ()
    if file is resolver.root:
        resolver.undeclared.add(term)
    return members.from_outside_bases(resolver, holders, name, file) if holders else ()


def _is_getter(value: Value) -> bool:
    """Whether it is a property that was reached through a receiver."""
    return value[0] == op.DEFINED and len(value) == 4 and value[1].symbols[value[2]].kind == PROPERTY


def _read_properties(resolver: "Resolver", file: File, found: Values, term: Term) -> Values:
    if file is resolver.root:
        resolver.getters[term] = [value for value in found if _is_getter(value)]
    return joined([_returned(resolver, value, file) if _is_getter(value) else (value,) for value in found])


def _result(resolver: "Resolver", value: Value, file: File) -> Values:
    if value[0] == op.MODULE:
        return joined([_returned(resolver, callee, file) for callee in members.whole(resolver, value)])
    if value[0] in INSTANCES:
        return _special_method(resolver, value, "__call__", file)
    return _returned(resolver, value, file)


def _returned(resolver: "Resolver", callee: Value, asker: File) -> Values:
    kind = callee[0]
    if kind == op.OUTSIDE:
        return outside.result(callee, asker.language)
    if kind == op.RESULT:
        taken: Values = callee[1]
        return taken
    if kind != op.DEFINED:
        return ()
    symbol = symbol_of(callee)
    if symbol.kind in (CLASS, EXTENSION):
        return ((op.INSTANCE, callee[1], callee[2]),)
    returned = resolver.values(callee[1], symbol.value)
    if len(callee) == 3:
        return returned
    return tuple([callee[3] if value[0] == op.SELF else value for value in returned])


def _special_method(resolver: "Resolver", holder: Value, name: str, asker: File) -> Values:
    """What an instance's `__iter__` or the like returns."""
    if holder[0] not in INSTANCES:
        return ()
    return joined([_returned(resolver, method, asker) for method in members.member(resolver, holder, name, asker)])


def _instance(resolver: "Resolver", type: Value, file: File, nesting: int = 0) -> Values:
    kind = type[0]
    if kind == op.DEFINED:
        return ((op.INSTANCE, type[1], type[2]),)
    if kind == op.OUTSIDE:
        return outside.instance(type)
    if kind == op.TYPE:
        itself: Values = type[1]
        return itself
    if kind == op.MODULE:
        return tuple([(op.INSTANCE, *value[1:3]) for value in members.whole(resolver, type) if value[0] == op.DEFINED])
    if kind in (op.SEQUENCE, op.MAPPING, op.TUPLE) and nesting < MOST_NESTING:
        return ((kind, *[_instances(resolver, part, file, nesting + 1) for part in type[1:]]),)
    return (type,) if kind == op.RECORD else ()


def _instances(resolver: "Resolver", types: Values, file: File, nesting: int = 0) -> Values:
    return joined([_instance(resolver, type, file, nesting) for type in types])


def _any_of(resolver: "Resolver", kinds: Value, file: File) -> Values:
    return _instances(resolver, joined(kinds[1:]) if kinds[0] == op.TUPLE else (kinds,), file)


def _element(resolver: "Resolver", holder: Value, file: File) -> Values:
    if holder[0] in (op.SEQUENCE, op.MAPPING):
        return joined([holder[1]])
    if holder[0] == op.TUPLE:
        return joined(holder[1:])
    own = [value for value in _special_method(resolver, holder, "__iter__", file) if value[0] == op.SEQUENCE]
    return joined([container[1] for container in own or _base_containers(resolver, holder, file)])


def _base_containers(resolver: "Resolver", holder: Value, file: File) -> Values:
    """The typed lists and maps that an object's class is built on."""
    if holder[0] not in OBJECTS:
        return ()
    bases = joined([resolver.values(holder[1], base) for base in symbol_of(holder).bases])
    return _instances(resolver, tuple([base for base in bases if base[0] in (op.SEQUENCE, op.MAPPING)]), file)


def _index(resolver: "Resolver", holder: Value, file: File) -> Values:
    kind = holder[0]
    if kind == op.DEFINED:  # a generic class or function, given its types
        return (holder,)
    if kind == op.OUTSIDE:
        return outside.indexed(holder)
    if kind in INSTANCES:
        own = _special_method(resolver, holder, "__getitem__", file)
        return own or joined([container[-1] for container in _base_containers(resolver, holder, file)])
    return joined([holder[2]]) if kind == op.MAPPING else _element(resolver, holder, file)


def _entered(resolver: "Resolver", holder: Value, file: File) -> Values:
    if holder[0] == op.SEQUENCE:  # a generator that serves as a context manager
        return _element(resolver, holder, file)
    if holder[0] == op.OUTSIDE:
        return outside.entered(holder)
    return _special_method(resolver, holder, "__enter__", file) or _special_method(resolver, holder, "__aenter__", file)


def _part(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    position = row[2]
    found: list[Value] = []
    for value in resolver.values(file, row[1]):
        if value[0] == op.SEQUENCE:
            found += value[1]
        elif value[0] == op.TUPLE and position + 1 < len(value):
            found += value[position + 1]
    return tuple(found)


def _wraps(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    result = resolver.values(file, row[1])
    if any(value[0] in INSTANCES for value in result):
        return result
    wrapped = tuple(filter(is_function, resolver.values(file, row[2])))
    return wrapped + tuple([value for value in result if value[0] == op.OUTSIDE]) if wrapped else result


def _described(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    generics = resolver.values(file, row[1])
    for generic in generics:
        if generic[0] == op.DEFINED and members.declares(resolver, generic, "__get__"):
            return resolver.values(file, row[2])
    return joined([_index(resolver, generic, file) for generic in generics])


def _container(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    parts = [resolver.values(file, part) for part in row[1:]]
    return ((row[0], *parts),) if any(parts) else ()


def _record(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    return ((op.RECORD, file, row),)


def _either(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    return joined([resolver.values(file, option) for option in row[1:]])


def _first(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    """What is traced into the project wins over an outside name, and a sure name over a guess."""
    best: Values = ()
    for option in row[1:]:
        values = resolver.values(file, option)
        if has_own(values):
            return values
        if values and (not best or (_is_guess(best) and not _is_guess(values))):
            best = values
    return best


def _is_guess(values: Values) -> bool:
    return values[0][0] == op.OUTSIDE and not values[0][2]


def _nearest(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
    """An outside class or module might have any member, so among outside names the one that is spelled out wins."""
    best: Values = ()
    for option in row[1:]:
        values = resolver.values(file, option)
        if has_own(values):
            return values
        best = values or best
    return best


def _for_each(step: Step) -> Rule:
    def rule(resolver: "Resolver", file: File, row: Row, term: Term) -> Values:
        values = resolver.values(file, row[1])
        if len(values) == 1:
            return step(resolver, values[0], file)
        return joined([step(resolver, value, file) for value in values]) if values else ()

    return rule


def _as(kind: int) -> Rule:
    return _for_each(lambda resolver, value, file: ((kind, value[1], value[2]),) if value[0] in OBJECTS else ())


RULES: dict[int, Rule] = {
    op.DEFINED: _defined,
    op.MODULE: _module,
    op.FREE: _free,
    op.ATTRIBUTE: _attribute,
    op.RESULT: _for_each(_result),
    op.INSTANCE: _for_each(_instance),
    op.ANY_OF: _for_each(_any_of),
    op.SELF: _as(op.SELF),
    op.SUPER: _as(op.SUPER),
    op.CLASS_OF: _as(op.DEFINED),
    op.INDEX: _for_each(_index),
    op.ELEMENT: _for_each(_element),
    op.ENTERED: _for_each(_entered),
    op.PART: _part,
    op.WRAPS: _wraps,
    op.DESCRIBED: _described,
    op.TYPE: _container,
    op.SEQUENCE: _container,
    op.MAPPING: _container,
    op.TUPLE: _container,
    op.RECORD: _record,
    op.EITHER: _either,
    op.FIRST: _first,
    op.NEAREST: _nearest,
}
