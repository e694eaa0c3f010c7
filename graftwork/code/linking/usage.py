"""The uses that one file makes of outside APIs, now that the other files are known. `uses` reads them back."""

from collections.abc import Sequence

from graftwork.code import facts as op
from graftwork.code.facts import EXTENSION, Kind, Site, Term, without_arity
from graftwork.code.linking import classes
from graftwork.code.linking.resolver import Resolver

Usage = tuple[str, str, bool, Sequence[int]]
"""The name, the kind of use, whether the name is sure, and the places as in a Site."""


def usages(resolver: Resolver, sites: Sequence[Site]) -> list[Usage]:
    found: list[Usage] = []
    for site in sites:
        kind, term, name, places = site
        if term:
            found += RULES.get(kind, _expression)(resolver, site)
        elif name:
            found.append((name, kind, False, places))
    return found


def _expression(resolver: Resolver, site: Site) -> list[Usage]:
    """The outside name that an expression is, or else each member in it whose holder is unknown."""
    kind, term, _, places = site
    terms = resolver.root.terms
    found: list[Usage] = []
    while True:
        if named := _named(resolver, term, kind, places):
            return found + named
        row = terms[term]
        if row[0] != op.ATTRIBUTE:
            return found
        if term in resolver.undeclared:
            found.append((without_arity(row[2]), kind, False, places))
        term = row[1]
        kind = Kind.ATTRIBUTE


def _import(resolver: Resolver, site: Site) -> list[Usage]:
    _, term, _, places = site
    return _named(resolver, term, Kind.IMPORT, places)


def _keyword(resolver: Resolver, site: Site) -> list[Usage]:
    kind, term, keyword, places = site
    if callees := _named(resolver, term, kind, places):
        return [(f"{name}.{keyword}", kind, sure, places) for name, _, sure, _ in callees]
    if term in resolver.undeclared:
        return [(f"{resolver.root.terms[term][2]}.{keyword}", kind, False, places)]
    return []


def _member(resolver: Resolver, site: Site) -> list[Usage]:
    """A member of a class with bases. Whether the outside ones have a member of that name is not known."""
    kind, term, name, places = site
    file = resolver.root
    position = file.terms[term][1]
    if file.symbols[position].kind == EXTENSION:
        bases = classes.outsiders_among(resolver, file, file.symbols[position].bases)
    else:
        bases = classes.outside_bases(resolver, (file, position))
    if not bases and kind == Kind.ASSIGNMENT:
        return [(name, kind, False, places)]
    return [(f"{base[1]}.{name}", kind, False, places) for base in bases]


def _named(resolver: Resolver, term: Term, kind: str, places: Sequence[int]) -> list[Usage]:
    """A use for each outside name that a term is. An instance that is only handed around is no use of its class."""
    found: list[Usage] = []
    for value in resolver.values(resolver.root, term):
        if value[0] == op.OUTSIDE and not value[3]:
            found.append((value[1], kind, value[2], places))
    return found


RULES = {
    Kind.IMPORT: _import,
    Kind.IMPORTED_NAME: _import,
    Kind.KEYWORD: _keyword,
    Kind.ASSIGNMENT: _member,
    Kind.OVERRIDE: _member,
}
