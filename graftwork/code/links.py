"""The edges that one file of code gives, now that the other files are known."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graftwork.code import facts as op
from graftwork.code.facts import (
    CLASS,
    CONSTRUCTORS,
    EXTENSION,
    FILE,
    Body,
    Kind,
    Site,
    Symbol,
    Term,
    file_id,
    split_id,
    symbol_id,
)
from graftwork.code.layout import folder_of, is_folder
from graftwork.code.library import Library
from graftwork.code.manifests import package_id
from graftwork.code.resolve import Place, Resolver, Value, is_function, symbol_of
from graftwork.code.usage import Usage, usages

Link = tuple[str, str, str]
CALLING = Kind.CALL, Kind.NEW
MENTIONING = {*CALLING, Kind.ATTRIBUTE, Kind.DECORATOR, Kind.BASE}


class Linked(NamedTuple):
    path: str
    links: list[Link]
    needs: list[str]
    """The files, folders and names whose change could alter the rest."""
    usages: Sequence[Usage] = ()
    keys: Sequence[str] = ()
    """Of the file's symbols, by position."""
    tests: Sequence[int] = ()
    modules: Sequence[str] = ()
    """The outside ones that it imports."""


def links_of(library: Library, path: str, body: Body, packages: Collection[str]) -> Linked:
    """`packages` are the ids of those that the manifests declare."""
    resolver = Resolver(library, path, body)
    keys = [symbol.key for symbol in resolver.root.facts.symbols]
    ids = [*(symbol_id(path, key) for key in keys), file_id(path)]  # FILE is the last position
    links, references = _calls_and_references(resolver, body.sites, ids)
    links.update(_hierarchy(resolver))
    references -= {(source, target) for source, _, target in links}  # a stronger link says it already
    links |= {(source, "REFERENCES", target) for source, target in references if source != target}
    imports = [site.term for site in body.sites if site.kind == Kind.IMPORT]
    links |= {(ids[FILE], "IMPORTS", id) for id in _imported(resolver, imports, packages, links) if id != ids[FILE]}
    used = usages(resolver, body.sites)
    modules = _outside_modules(resolver, imports)
    resolver.release()
    return Linked(path, sorted(links), sorted(resolver.needs - {path}), used, keys, body.tests, modules)


def _calls_and_references(
    resolver: Resolver, sites: Sequence[Site], ids: Sequence[str]
) -> tuple[set[Link], set[tuple[str, str]]]:
    calls: set[Link] = set()
    references: set[tuple[str, str]] = set()
    for kind, term, _, places in sites:
        if not term or kind not in MENTIONING:
            continue
        sources = [ids[position] for position in set(places[::2])]
        for target in _mentioned(resolver, term):
            references.update([(source, target) for source in sources])
        if kind in CALLING:
            for target in _called(resolver, term):
                calls.update([(source, "CALLS", target) for source in sources])
    return calls, references


def _ids(resolver: Resolver, place: Place) -> list[str]:
    """An extension has no node, and stands for its class."""
    file, position = place
    symbol = file.facts.symbols[position]
    if symbol.kind != EXTENSION:
        return [symbol_id(file.path, symbol.key)]
    owners = [(other.path, other.facts.symbols[at]) for other, at in resolver.classes(file, [symbol.value])]
    return [symbol_id(path, owner.key) for path, owner in owners if owner.kind != EXTENSION]


def _called(resolver: Resolver, term: Term) -> Iterator[str]:
    for value in resolver.values(resolver.root, term):
        for callee in resolver.whole(value):
            if callee[0] == op.DEFINED:
                yield from _ids(resolver, callee[1:3])
            elif callee[0] == op.SUPER:
                for level in resolver.lineage(callee[1:3])[1:2]:
                    yield from _ids(resolver, level[0])


def _mentioned(resolver: Resolver, term: Term) -> list[str]:
    """What a term is, and the classes and properties on the way to it, as in `Color.RED` or `self.size.width`."""
    file = resolver.root
    values: list[Value] = list(resolver.values(file, term))
    while (row := file.facts.terms[term])[0] in (op.ATTRIBUTE, op.INDEX):
        values += resolver.getters.get((file, term), ())
        term = row[1]
        values += resolver.values(file, term)
    return [id for value in values if value[0] == op.DEFINED for id in _ids(resolver, value[1:3])]


def _hierarchy(resolver: Resolver) -> Iterator[Link]:
    file = resolver.root
    for position, symbol in enumerate(file.facts.symbols):
        if symbol.kind not in (CLASS, EXTENSION):
            continue
        selves = _ids(resolver, (file, position))
        bases = resolver.classes(file, symbol.bases)
        base_ids = [id for base in bases for id in _ids(resolver, base)]
        for own in selves:
            yield from ((own, "INHERITS", base) for base in base_ids if base != own)
        for name, method in _methods(resolver, symbol):
            if symbol.kind == EXTENSION:
                yield from ((own, "CONTAINS", method) for own in selves)
            yield from ((method, "OVERRIDES", id) for id in _overridden(resolver, bases, name) if id != method)


def _methods(resolver: Resolver, symbol: Symbol) -> Iterator[tuple[str, str]]:
    """The name and id of each."""
    file = resolver.root
    for name, term in symbol.members.items():
        row = file.facts.terms[term]
        if row[0] == op.DEFINED and is_function((op.DEFINED, file, row[1])):
            yield name, symbol_id(file.path, file.facts.symbols[row[1]].key)


def _overridden(resolver: Resolver, bases: Sequence[Place], name: str) -> Iterator[str]:
    if name in CONSTRUCTORS or name.endswith("/"):
        return
    for base in bases:
        for value in filter(is_function, resolver.inherited(resolver.lineage(base), name)):
            yield symbol_id(value[1].path, symbol_of(value).key)


def _imported(
    resolver: Resolver, imports: Sequence[Term], packages: Collection[str], links: Collection[Link]
) -> Iterator[str]:
    """Where an import names a folder, the files in it that are used stand for it."""
    language = resolver.root.language
    folders = set()
    for term in imports:
        modules = _nearest_modules(resolver, term)
        yield from (file_id(module) for module in modules if not is_folder(module))
        folders.update(filter(is_folder, modules))
        if not modules and (spelled := _spelled_module(resolver, term)):
            declared = [package_id(language.ecosystem, name) for name in language.package(spelled)]
            yield from [id for id in declared if id in packages][:1]
    if folders and language.shares_folder:
        used = {split_id(target)[0] for _, _, target in links}
        yield from (file_id(path) for path in used if folder_of(path) in folders)


def _nearest_modules(resolver: Resolver, term: Term) -> list[str]:
    """The project's modules that an import names, or that hold what it names."""
    file = resolver.root
    while True:
        modules = [value[1] for value in resolver.values(file, term) if value[0] == op.MODULE]
        row = file.facts.terms[term]
        if modules or row[0] != op.ATTRIBUTE:
            return modules
        term = row[1]


def _spelled_module(resolver: Resolver, term: Term) -> str:
    terms = resolver.root.facts.terms
    while terms[term][0] == op.ATTRIBUTE:
        term = terms[term][1]
    return terms[term][1] if terms[term][0] == op.MODULE else ""


def _outside_modules(resolver: Resolver, imports: Sequence[Term]) -> list[str]:
    file = resolver.root
    modules = set()
    for spelled in {_spelled_module(resolver, term) for term in imports} - {""}:
        names = [value[1] for value in resolver.module(file, spelled) if value[0] == op.OUTSIDE]
        modules.update(map(file.language.top_module, names))
    return sorted(modules)
