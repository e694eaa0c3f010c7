"""The types that satisfy an interface without naming it, as they do in Go and for Python's Protocols.

The interface's file owns these links, since there are few interfaces and many types.
"""

from collections.abc import Iterator
from typing import NamedTuple

from graftwork.code import facts as op
from graftwork.code.facts import CLASS, EXTENSION, FUNCTION, INTERFACE
from graftwork.code.languages import language_name
from graftwork.code.layout import folder_of
from graftwork.code.linking import classes
from graftwork.code.linking.resolver import Resolver
from graftwork.code.linking.values import Place, is_function, symbol_of

MOST_NAMESAKES = 100
"""A type is tried if it defines any of the methods, since it may inherit the others. But a method that more types
than this define is passed over, unless the interface has no rarer one."""


class Implementation(NamedTuple):
    type: Place
    methods: list[tuple[Place, Place]]
    """Each of its methods, with the interface's that it stands for."""


class Demands(NamedTuple):
    methods: dict[str, Place]
    shapes: dict[str, str | None]
    """Of every member, with the methods of outside interfaces. None for a field or property, which need only exist."""


def is_interface(resolver: Resolver, place: Place) -> bool:
    file, position = place
    symbol = file.symbols[position]
    if symbol.kind != CLASS or not file.language.satisfies:
        return False
    bases = classes.outsiders_among(resolver, file, symbol.bases)
    return symbol.shape == INTERFACE or any(base[1] in classes.PROTOCOLS for base in bases)


def implementations(resolver: Resolver, interface: Place) -> Iterator[Implementation]:
    demands = _demands(resolver, interface)
    if not demands.methods:
        return
    for candidate in _candidates(resolver, interface, demands):
        methods = _matched(resolver, candidate, demands)
        if methods:
            yield Implementation(candidate, methods)


def _demands(resolver: Resolver, interface: Place) -> Demands:
    demands = Demands({}, {})
    for level in reversed(classes.lineage(resolver, interface)):
        file, position = level[0]
        for name, term in file.symbols[position].members.items():
            row = file.terms[term]
            if row[0] == op.DEFINED and file.symbols[row[1]].kind == FUNCTION:
                demands.methods[name] = file, row[1]
                demands.shapes[name] = file.symbols[row[1]].shape
            elif file.symbols[position].shape != INTERFACE and not name.startswith("__"):
                demands.shapes[name] = None
    for base in classes.outside_bases(resolver, interface):
        demands.shapes.update(interface[0].language.outside_methods(base[1]))
    return demands


def _candidates(resolver: Resolver, interface: Place, demands: Demands) -> list[Place]:
    language = language_name(interface[0].path)
    names = [name for name, shape in demands.shapes.items() if shape is not None and not name.startswith("__")]
    rarest_first = sorted(resolver.functions_named(names).values(), key=len)
    found: dict[Place, None] = {}
    for methods in rarest_first[:1] + [methods for methods in rarest_first[1:] if len(methods) <= MOST_NAMESAKES]:
        for path, key in methods:
            if "." in key and language_name(path) == language:
                found.update(dict.fromkeys(_holders(resolver, path, key.rpartition(".")[0])))
    return [place for place in found if not is_interface(resolver, place)]


def _holders(resolver: Resolver, path: str, key: str) -> list[Place]:
    """The class that a file defines, or adds methods to, under this key."""
    file = resolver.file(path)
    position = resolver.library.positions(path).get(key)
    if position is not None:
        return [(file, position)] if file.symbols[position].kind == CLASS else []
    extended = [file.symbols[position].value for position in resolver.library.extensions(path).get(key, ())]
    return [(other, at) for other, at in resolver.classes(file, extended) if other.symbols[at].kind != EXTENSION]


def _matched(resolver: Resolver, candidate: Place, demands: Demands) -> list[tuple[Place, Place]]:
    """Empty unless the type meets every demand. What it does not declare may come from an outside base."""
    satisfies = candidate[0].language.satisfies
    levels = classes.lineage(resolver, candidate)
    lacking = [name for name in demands.shapes if not classes.declares(levels, name)]
    if not satisfies or (lacking and not _may_inherit(resolver, candidate, lacking, len(demands.shapes))):
        return []
    matched = []
    for name, shape in demands.shapes.items():
        offered = list(filter(is_function, classes.inherited(resolver, levels, name))) if shape is not None else []
        if not all(satisfies(shape or "", symbol_of(method).shape, len(demands.shapes) == 1) for method in offered):
            return []
        if name in demands.methods:
            matched += [(method[1:3], demands.methods[name]) for method in offered]
    return matched if all(_is_visible(resolver, *pair) for pair in matched) else []


def _is_visible(resolver: Resolver, offered: Place, wanted: Place) -> bool:
    """In Go, a method with no capital belongs to its package."""
    if not wanted[0].language.shares_folder or resolver.name_of(wanted)[:1].isupper():
        return True
    return folder_of(offered[0].path) == folder_of(wanted[0].path)


def _may_inherit(resolver: Resolver, candidate: Place, lacking: list[str], demanded: int) -> bool:
    """An outside base whose methods are not known is trusted for the lesser half of what is demanded."""
    outside_methods = candidate[0].language.outside_methods
    bases = [base[1] for base in classes.outside_bases(resolver, candidate) if not base[1].startswith("sync.")]
    known = {name for base in bases for name in outside_methods(base)}
    has_unknown = any(not outside_methods(base) for base in bases)
    return known.issuperset(lacking) or (has_unknown and 2 * len(lacking) < demanded)
