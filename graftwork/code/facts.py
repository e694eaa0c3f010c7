"""What one file says that linking needs, as plain JSON and in no language's syntax.

Every expression that could lead to a definition is a *term*: a row `(operation, *operands)` in the file's table,
known by its position there. Local variables are already replaced by what they hold, so after `s = Shop()` the call
`s.open()` is a link to ATTRIBUTE(INSTANCE or RESULT of Shop, "open"). Term 0 is "unknown".
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

VERSION = 4
"""Part of every file's fingerprint. Raise it when the same text would give other nodes, facts or links."""

LINKS_GROUP = "links:project"

Term = int
UNKNOWN: Term = 0

(
    NOTHING,
    DEFINED,  # position in the file's symbols
    MODULE,  # the module's name, as the import spells it
    FREE,  # a name that the file does not bind, and so may come from a wildcard import
    ATTRIBUTE,  # term, name
    RESULT,  # of calling a term
    INSTANCE,  # of the type that a term names
    ANY_OF,  # an instance of a class, or of one in a tuple of classes
    SELF,  # an instance of a class, or of whichever subclass the method was called on
    SUPER,  # the same, with members looked up past that class
    CLASS_OF,  # term
    TYPE,  # the type whose instances are the class that a term names, as in `type[Shop]`
    INDEX,  # `term[...]`
    ELEMENT,  # what iterating over a term gives
    ENTERED,  # what `with term as ...` gives
    PART,  # term, position: what unpacking gives
    SEQUENCE,  # of a term
    MAPPING,  # key term, value term
    TUPLE,  # terms
    RECORD,  # name, term, name, term, ...
    WRAPS,  # the result of a call, and its first argument: `fast = cache(slow)`, when called, runs `slow`
    EITHER,  # all that any of the terms may be
    FIRST,  # the first of the terms that is known
    OUTSIDE,  # never a term: the kind of a value that is not the project's
    NEAREST,  # as FIRST, but where all are outside names, the last
    DESCRIBED,  # a generic type and its last argument: in a class body, a descriptor stands for that argument
) = range(26)

FILE = -1
"""Stands for the file itself where the position of a symbol is expected."""

# The kinds of symbol
CLASS = "class"
FUNCTION = "function"
PROPERTY = "property"
PROTOTYPE = "prototype"
CONSTANT = "constant"
EXTENSION = "extension"
CALLABLE = FUNCTION, PROPERTY, PROTOTYPE

# What a symbol's shape may be, or start with
INTERFACE = "interface"
STATIC = "static "

CONSTRUCTORS = {"__init__", "__new__", "__post_init__", "constructor"}


class Symbol(NamedTuple):
    kind: str
    """An extension, such as Rust's `impl` or the methods of a Go type, adds members to a class and has no node."""
    key: str
    """The qualname, numbered if it is a repeat. For an extension, the name of the class."""
    value: Term
    """What a function returns, or the class that an extension adds to."""
    bases: Sequence[Term]
    members: dict[str, Term]
    shape: str = ""
    """What its language needs to match it with an interface's method or a prototype."""


class Facts(NamedTuple):
    """What other files can see of a file. An edit that leaves it as it was changes no other file's links."""

    terms: Sequence[Sequence[Any]]
    symbols: Sequence[Symbol]
    exports: dict[str, Term]
    wildcards: Sequence[Term]


class Kind:
    """The ways in which code can use something."""

    IMPORT = "import"
    IMPORTED_NAME = "imported"
    """One of the names in an import that has a site of its own."""
    CALL = "call"
    NEW = "new"
    MACRO = "macro"
    ATTRIBUTE = "attribute"
    BASE = "base"
    DECORATOR = "decorator"
    KEYWORD = "keyword"
    OVERRIDE = "override"
    ASSIGNMENT = "assignment"


Site = tuple[str, Term, str, Sequence[int]]
"""All the places where a file uses one thing in one way: a Kind, a term, a name and the places.

The name is a keyword that the term is called with, a member that it defines, or a member of something unknown.
Each place is two numbers: the position of the symbol around it, and its line.
"""


class Body(NamedTuple):
    """What only the file's own links depend on."""

    terms: Sequence[Sequence[Any]]
    """The rows that follow those of its facts."""
    sites: Sequence[Site]
    tests: Sequence[int]
    """The positions of the symbols that are marked as tests."""


class Terms:
    """A table in the making. Equal terms share a row, and what is built on the unknown is unknown."""

    def __init__(self) -> None:
        self.positions: dict[tuple[Any, ...], Term] = {(NOTHING,): UNKNOWN}

    def make(self, *row: Any) -> Term:
        return self.positions.setdefault(row, len(self.positions))

    def of(self, operation: int, term: Term, *more: Any) -> Term:
        return term and self.positions.setdefault((operation, term, *more), len(self.positions))

    def group(self, operation: int, terms: Sequence[Term]) -> Term:
        return self.make(operation, *terms) if any(terms) else UNKNOWN

    def either(self, terms: Sequence[Term], operation: int = EITHER) -> Term:
        if len(terms) < 2:
            return terms[0] if terms else UNKNOWN
        known = [term for term in dict.fromkeys(terms) if term]
        return known[0] if len(known) == 1 else self.group(operation, known)

    def record(self, fields: dict[str, Term]) -> Term:
        known = [part for name, term in fields.items() if term for part in (name, term)]
        return self.make(RECORD, *known) if known else UNKNOWN

    def path(self, term: Term, names: Sequence[str]) -> Term:
        for name in names if term else ():
            term = self.positions.setdefault((ATTRIBUTE, term, name), len(self.positions))
        return term


def callback_key(argument: int, parameter: int) -> str:
    """A function has a member of this name for what it hands to one parameter of the callback in one argument."""
    return f"{argument}:{parameter}"


def file_id(path: str) -> str:
    return f"file:{path}"


def links_owner(path: str) -> str:
    return f"links:{path}"


def api_id(language: str, name: str) -> str:
    return f"outside:{language}:{name}"


def split_id(id: str) -> tuple[str, str]:
    """The path and the key in a symbol's id."""
    path, _, key = id.removeprefix("code:").partition("::")
    return path, key


def path_of(id: str) -> str:
    """The path in the id of a file or symbol."""
    return split_id(id)[0].removeprefix("file:")


def unnumbered(key: str) -> str:
    """A key or id without the number of its repeat. JavaScript's private names have a `#` of their own."""
    first, mark, number = key.rpartition("#")
    return first if mark and number.isdecimal() else key


def without_arity(name: str) -> str:
    """Functions that can be overloaded are bound to names such as `add/2`."""
    return name.partition("/")[0]


def symbol_id(path: str, key: str) -> str:
    return f"code:{path}::{key}"
