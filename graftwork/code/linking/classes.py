"""The bases of a class, and the members that it has from them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from graftwork.code import facts as op
from graftwork.code.facts import EXTENSION, Term
from graftwork.code.linking import outside
from graftwork.code.linking.values import File, Place, Value, Values, has_own, is_function

if TYPE_CHECKING:
    from graftwork.code.linking.resolver import Resolver

Lineage = list[list[Place]]
"""A class and then its bases, in the order in which members are looked up, each with its extensions."""

MOST_DEPTH = 80
PROTOCOLS = {"typing.Protocol", "typing_extensions.Protocol"}
EMPTY_BASES = {"builtins.object", "abc.ABC", "typing.Generic", *PROTOCOLS}


def lineage(resolver: "Resolver", place: Place) -> Lineage:
    if place in resolver.lineages:
        return resolver.lineages[place]
    levels = resolver.lineages[place] = [[place]]  # a class that leads back to itself ends there
    if resolver.depth > MOST_DEPTH:
        return levels
    resolver.depth += 1
    file, position = place
    symbol = file.symbols[position]
    owners = resolver.classes(file, [symbol.value]) if symbol.kind == EXTENSION else []
    if owners:
        levels = lineage(resolver, owners[0])
        if place not in levels[0]:
            levels = [[place], *levels]
    else:
        levels[0] += _extensions(resolver, place)
        levels = [levels[0], *_ancestors(resolver, levels[0])]
    resolver.depth -= 1
    resolver.lineages[place] = levels
    return levels


def inherited(resolver: "Resolver", levels: Lineage, name: str) -> Values:
    """Where a class sets a member to something unknown, a base may tell its type, but its method is hidden."""
    is_hidden = False
    outsiders: Values = ()
    for level in levels:
        found: Values | None = None
        for file, position in level:
            members = file.symbols[position].members
            if name in members:
                found = (found or ()) + resolver.values(file, members[name])
        if found is None:
            continue
        if has_own(found):
            return tuple([value for value in found if not is_function(value)]) if is_hidden else found
        outsiders = outsiders or found
        is_hidden = True
    return outsiders


def declares(levels: Lineage, name: str) -> bool:
    return any(name in file.symbols[position].members for level in levels for file, position in level)


def outside_bases(resolver: "Resolver", place: Place) -> list[Value]:
    """The outside classes that a class is built on, directly or not."""
    if place in resolver.outside_bases:
        return resolver.outside_bases[place]
    resolver.outside_bases[place] = []
    found = []
    for level in lineage(resolver, place):
        for file, position in level:
            symbol = file.symbols[position]
            bases = outsiders_among(resolver, file, symbol.bases)
            if symbol.kind == EXTENSION:  # a type has many traits, and most are derived or implied
                found += outsiders_among(resolver, file, [symbol.value])
                bases = [outside.named(base[1], sure=False) for base in bases]
            found += bases
    bases = resolver.outside_bases[place] = [base for base in dict.fromkeys(found) if base[1] not in EMPTY_BASES]
    return bases


def outsiders_among(resolver: "Resolver", file: File, terms: Iterable[Term]) -> list[Value]:
    found = []
    for term in terms:
        found += [value for value in resolver.values(file, term) if value[0] == op.OUTSIDE]
    return found


def _ancestors(resolver: "Resolver", own: Sequence[Place]) -> Lineage:
    """A base that two others share comes after both."""
    levels: Lineage = []
    for file, position in own:
        for base in resolver.classes(file, file.symbols[position].bases):
            levels += lineage(resolver, base)
    last = {level[0]: index for index, level in enumerate(levels)}
    return [level for index, level in enumerate(levels) if last[level[0]] == index and level[0] != own[0]]


def _extensions(resolver: "Resolver", place: Place) -> list[Place]:
    file, position = place
    if not file.language.extension_folders or file.symbols[position].kind == EXTENSION:
        return []
    name = resolver.name_of(place)
    paths = [file.path]
    for folder in resolver.ask(file.language.extension_folders, file.path):
        resolver.needs.add(folder)
        paths += resolver.library.folder(folder).extending.get(name, ())
    found = []
    for path in dict.fromkeys(paths):
        other = resolver.file(path)
        if other.language is file.language:
            for candidate in resolver.library.extensions(path).get(name, ()):
                if place in resolver.classes(other, [other.symbols[candidate].value]):
                    found.append((other, candidate))
    return found
