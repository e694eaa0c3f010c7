"""What a term may be, once it is traced across files."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from graftwork.code import facts as op
from graftwork.code.facts import CALLABLE, Facts, Symbol, Term, symbol_id
from graftwork.code.languages.description import Language

Value = tuple[Any, ...]
"""A kind, which is the operation that makes such a value, and then:

DEFINED, INSTANCE, SELF, SUPER   the file and the symbol's position (for a method, also the receiver)
MODULE                           the path of a file or folder
SEQUENCE, TYPE                   values
RESULT                           a container's method: the values that it returns, and that it hands to a callback
MAPPING, TUPLE                   values for each part
RECORD                           the file and the term's row
OUTSIDE                          a name, whether that is sure, and whether it is an instance of what is so named
"""
Values = tuple[Value, ...]
Place = tuple["File", int]
"""A symbol, by its file and its position there."""

MOST_VALUES = 32
INSTANCES = op.INSTANCE, op.SELF
OBJECTS = op.DEFINED, *INSTANCES
CONTAINERS = op.SEQUENCE, op.MAPPING, op.TUPLE, op.TYPE


class File:
    """A file's facts, with the values that one resolver has found for its terms."""

    __slots__ = "exports", "known", "language", "path", "symbols", "terms", "wildcards"

    def __init__(self, path: str, facts: Facts, language: Language) -> None:
        self.path = path
        self.language = language
        self.terms: Sequence[Sequence[Any]] = facts.terms
        self.symbols = facts.symbols
        self.exports = facts.exports
        self.wildcards = facts.wildcards
        self.known: dict[Term, Values] = {}


def symbol_of(value: Value) -> Symbol:
    symbol: Symbol = value[1].symbols[value[2]]
    return symbol


def id_of(place: Place) -> str:
    file, position = place
    return symbol_id(file.path, file.symbols[position].key)


def is_function(value: Value) -> bool:
    return value[0] == op.DEFINED and symbol_of(value).kind in CALLABLE


def has_own(values: Iterable[Value]) -> bool:
    """Whether any of them is, or holds, something of the project's."""
    for value in values:
        if value[0] in CONTAINERS:
            if any(map(has_own, value[1:])):
                return True
        elif value[0] != op.OUTSIDE:
            return True
    return False


def joined(several: Iterable[Iterable[Value]]) -> Values:
    return tuple(chain.from_iterable(several))


def distinct(values: Values) -> Values:
    """A value that holds a row cannot be hashed."""
    found: list[Value] = []
    for value in values[: 4 * MOST_VALUES]:
        if value not in found:
            found.append(value)
    return tuple(found[:MOST_VALUES])
