"""The edges that one file of code gives, now that the other files are known."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graftwork.code import facts as op
from graftwork.code.facts import (
    CLASS,
    CONSTRUCTORS,
    EXTENSION,
    FILE,
    PROTOTYPE,
    Body,
    Kind,
    Site,
    Term,
    file_id,
    split_id,
    symbol_id,
)
from graftwork.code.layout import nearest
from graftwork.code.linking import classes, imports, interfaces, members, prototypes
from graftwork.code.linking.library import Library
from graftwork.code.linking.resolver import Resolver
from graftwork.code.linking.usage import Usage, usages
from graftwork.code.linking.values import Place, Value, Values, id_of, is_function, symbol_of

Link = tuple[str, str, str]
CALLING = Kind.CALL, Kind.NEW
MENTIONING = {*CALLING, Kind.ATTRIBUTE, Kind.DECORATOR, Kind.BASE}


class Linked(NamedTuple):
    path: str
    links: list[Link]
    needs: list[str]
    """The files, folders and keys whose change could alter the rest."""
    super_calls: Sequence[Link] = ()
    """Those of the links that are only made through `super`, and so never reach an override."""
    usages: Sequence[Usage] = ()
    keys: Sequence[str] = ()
    """Of the file's symbols, by position."""
    tests: Sequence[int] = ()
    modules: Sequence[str] = ()
    """The outside ones that it imports."""


def links_of(library: Library, path: str, body: Body) -> Linked:
    resolver = Resolver(library, path, body)
    linker = _Linker(resolver)
    linker.add_sites(body.sites)
    linker.add_hierarchy()
    linker.add_references()
    import_terms = [term for kind, term, _, _ in body.sites if kind == Kind.IMPORT]
    linker.add_imports(import_terms)
    linker.add_implementations()
    used = usages(resolver, body.sites)
    modules = imports.outside_modules(resolver, import_terms)
    resolver.release()
    super_calls = linker.super_calls - linker.links
    return Linked(
        path,
        sorted(linker.links | super_calls),
        sorted(resolver.needs - {path}),
        sorted(super_calls),
        used,
        [symbol.key for symbol in resolver.root.symbols],
        body.tests,
        modules,
    )


class _Linker:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.file = file = resolver.root
        self.links: set[Link] = set()
        self.super_calls: set[Link] = set()
        self._references: set[tuple[str, str]] = set()
        self._own_ids = [*(symbol_id(file.path, symbol.key) for symbol in file.symbols), file_id(file.path)]
        """By position. FILE is the last."""
        self._ids: dict[Place, list[str]] = {}

    def add_sites(self, sites: Sequence[Site]) -> None:
        for kind, term, _, places in sites:
            if not term or kind not in MENTIONING:
                continue
            values = self.resolver.values(self.file, term)
            mentioned = self._holders(term)
            if kind in CALLING:
                self._add_calls(term, values, places)
            else:
                mentioned += values
            for value in mentioned:
                if value[0] == op.DEFINED:
                    self._add_references(value, places)

    def add_hierarchy(self) -> None:
        for position, symbol in enumerate(self.file.symbols):
            place = self.file, position
            if symbol.kind == EXTENSION or (symbol.kind == CLASS and symbol.bases):
                self._add_class(place)
            elif symbol.kind == PROTOTYPE:
                defined = prototypes.definitions(self.resolver, place)
                self.links.update([(id_of(definition), "DEFINES", id_of(place)) for definition in defined])

    def add_references(self) -> None:
        """Only where no stronger link says it already."""
        stronger = {(source, target) for source, _, target in self.links | self.super_calls}
        weak = self._references - stronger
        self.links.update([(source, "REFERENCES", target) for source, target in weak if source != target])

    def add_imports(self, terms: Sequence[Term]) -> None:
        own = self._own_ids[FILE]
        targets = {target for _, _, target in self.links | self.super_calls}
        used = {split_id(target)[0] for target in targets} if self.file.language.shares_folder else set()
        self.links.update([(own, "IMPORTS", id) for id in imports.imported(self.resolver, terms, used) if id != own])

    def add_implementations(self) -> None:
        for position, symbol in enumerate(self.file.symbols):
            interface = self.file, position
            if symbol.kind != CLASS or not interfaces.is_interface(self.resolver, interface):
                continue
            for type, methods in interfaces.implementations(self.resolver, interface):
                self.links.add((id_of(type), "INHERITS", id_of(interface)))
                self.links.update([(id_of(own), "OVERRIDES", id_of(other)) for own, other in methods if own != other])

    def _holders(self, term: Term) -> list[Value]:
        """The classes and properties on the way to a term, as in `Color.RED` or `self.size.width`."""
        resolver = self.resolver
        terms = self.file.terms
        found: list[Value] = []
        while terms[term][0] in (op.ATTRIBUTE, op.INDEX):
            if term in resolver.getters:
                found += resolver.getters[term]
            term = terms[term][1]
            found += resolver.values(self.file, term)
        return found

    def _add_calls(self, term: Term, values: Values, places: Sequence[int]) -> None:
        for value in values:
            if value[0] == op.OUTSIDE:
                continue
            links = self.super_calls if self._is_through_super(term) else self.links
            for target in self._called(value):
                for position in places[::2]:
                    links.add((self._own_ids[position], "CALLS", target))

    def _add_references(self, value: Value, places: Sequence[int]) -> None:
        for target in self._ids_of(value[1:3]):
            for position in places[::2]:
                self._references.add((self._own_ids[position], target))

    def _is_through_super(self, term: Term) -> bool:
        row = self.file.terms[term]
        return bool(row[0] == op.ATTRIBUTE and self.file.terms[row[1]][0] == op.SUPER)

    def _called(self, value: Value) -> list[str]:
        if value[0] == op.DEFINED:
            return self._ids_of(value[1:3])
        if value[0] == op.SUPER:
            levels = classes.lineage(self.resolver, value[1:3])
            return self._ids_of(levels[1][0]) if len(levels) > 1 else []
        ids = []
        for callee in members.whole(self.resolver, value):
            if callee[0] == op.DEFINED:
                ids += self._ids_of(callee[1:3])
        return ids

    def _ids_of(self, place: Place) -> list[str]:
        if place not in self._ids:
            self._ids[place] = [id_of(target) for target in self._targets(place)]
        return self._ids[place]

    def _targets(self, place: Place) -> list[Place]:
        """An extension has no node, and stands for its class. A prototype stands for its nearest definitions."""
        file, position = place
        symbol = file.symbols[position]
        if symbol.kind == EXTENSION:
            owners = self.resolver.classes(file, [symbol.value])
            return [(other, at) for other, at in owners if other.symbols[at].kind != EXTENSION]
        if symbol.kind == PROTOTYPE:
            defined = prototypes.definitions(self.resolver, place)
            paths = nearest([other.path for other, _ in defined], self.file.path)
            return [(other, at) for other, at in defined if other.path in paths] or [place]
        return [place]

    def _add_class(self, place: Place) -> None:
        symbol = self.file.symbols[place[1]]
        selves = self._ids_of(place)
        bases = self.resolver.classes(self.file, symbol.bases)
        for base in bases:
            self._link_all(selves, "INHERITS", self._ids_of(base))
        lineages = [classes.lineage(self.resolver, base) for base in bases]
        for name, method in self._methods(place):
            if symbol.kind == EXTENSION:
                self._link_all(selves, "CONTAINS", [id_of(method)])
            if name not in CONSTRUCTORS and not name.endswith("/"):
                for levels in lineages:
                    self._add_overrides(method, classes.inherited(self.resolver, levels, name))

    def _add_overrides(self, method: Place, inherited: Values) -> None:
        """Of several overloads, only the one with the same types, if any has them."""
        overloads = list(filter(is_function, inherited))
        shape = symbol_of((op.DEFINED, *method)).shape
        for value in [value for value in overloads if symbol_of(value).shape == shape] or overloads:
            self._link_all(self._ids_of(method), "OVERRIDES", self._ids_of(value[1:3]))

    def _methods(self, place: Place) -> Iterator[tuple[str, Place]]:
        """Each overload under each name that it is bound to."""
        file = self.file
        for name, term in file.symbols[place[1]].members.items():
            row = file.terms[term]
            options = row[1:] if row[0] == op.EITHER and "/" in name else [term]
            for option in options:
                operation, *operands = file.terms[option]
                if operation == op.DEFINED and is_function((op.DEFINED, file, operands[0])):
                    yield name, (file, operands[0])

    def _link_all(self, sources: Sequence[str], type: str, targets: Sequence[str]) -> None:
        for source in sources:
            self.links.update([(source, type, target) for target in targets if target != source])
