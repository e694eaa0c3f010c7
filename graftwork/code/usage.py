"""The uses that one file makes of outside APIs, now that the other files are known. `uses` reads them back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graftwork.code import facts as op
from graftwork.code import outside
from graftwork.code.facts import Kind, Site, Term
from graftwork.code.resolve import Resolver


class Usage(NamedTuple):
    name: str
    kind: str
    sure: bool
    places: Sequence[int]
    """As in a Site."""


def usages(resolver: Resolver, sites: Sequence[Site]) -> list[Usage]:
    found: list[Usage] = []
    for site in sites:
        if not site.term:
            found.append(Usage(site.name, site.kind, False, site.places))
        else:
            found += RULES.get(site.kind, _expression)(resolver, site)
    return found


def _expression(resolver: Resolver, site: Site) -> Iterator[Usage]:
    """The outside name that an expression is, or else each member in it whose holder is unknown."""
    file = resolver.root
    term = site.term
    kind = site.kind
    while True:
        names = _outside_names(resolver, term)
        if names:
            yield from (Usage(value.name, kind, value.sure, site.places) for value in names)
            return
        row = file.facts.terms[term]
        if row[0] != op.ATTRIBUTE:
            return
        if term in resolver.undeclared and kind not in IMPORTS:
            yield Usage(outside.without_arity(row[2]), kind, False, site.places)
        term = row[1]
        kind = Kind.ATTRIBUTE


def _import(resolver: Resolver, site: Site) -> Iterator[Usage]:
    for value in _outside_names(resolver, site.term):
        yield Usage(value.name, Kind.IMPORT, value.sure, site.places)


def _keyword(resolver: Resolver, site: Site) -> Iterator[Usage]:
    callees = _outside_names(resolver, site.term)
    for value in callees:
        yield Usage(f"{value.name}.{site.name}", site.kind, value.sure, site.places)
    if site.term in resolver.undeclared and not callees:
        method = resolver.root.facts.terms[site.term][2]
        yield Usage(f"{method}.{site.name}", site.kind, False, site.places)


def _member(resolver: Resolver, site: Site) -> Iterator[Usage]:
    """A member of a class with outside bases. Whether they have one of that name is not known."""
    classes = resolver.classes(resolver.root, [site.term])
    bases = resolver.outside_bases(classes[0]) if classes else []
    if not site.name.startswith("test"):
        yield from (Usage(f"{base.name}.{site.name}", site.kind, False, site.places) for base in bases)
    if not bases and site.kind == Kind.ASSIGNMENT:
        yield Usage(site.name, site.kind, False, site.places)


def _outside_names(resolver: Resolver, term: Term) -> list[outside.Outside]:
    values = resolver.values(resolver.root, term)
    return [value for value in values if isinstance(value, outside.Outside) and not value.is_object]


IMPORTS = Kind.IMPORT, Kind.IMPORTED_NAME
RULES = {
    Kind.IMPORT: _import,
    Kind.IMPORTED_NAME: _import,
    Kind.KEYWORD: _keyword,
    Kind.ASSIGNMENT: _member,
    Kind.OVERRIDE: _member,
}
