"""The edges that one file of code gives, now that the other files are known."""

from collections.abc import Collection, Iterator

from graftwork.code import facts as op
from graftwork.code.facts import CLASS, CONSTRUCTORS, EXTENSION, FILE, Term, file_id, split_id, symbol_id
from graftwork.code.layout import folder_of, is_folder
from graftwork.code.library import Library
from graftwork.code.manifests import package_id
from graftwork.code.resolve import Place, Resolver, Value, is_function, symbol_of

Link = tuple[str, str, str]


def links_of(library: Library, path: str, packages: Collection[str]) -> tuple[list[Link], list[str]]:
    """The edges, and the files and folders whose change could alter them. `packages` are the ids of those declared."""
    resolver = Resolver(library, path)
    facts = resolver.root.facts
    ids = [*(symbol_id(path, symbol.key) for symbol in facts.symbols), file_id(path)]  # FILE is the last position
    mentioned = {term: _mentioned(resolver, term) for term in dict.fromkeys(t for _, t in (*facts.uses, *facts.calls))}
    called = {term: list(_called(resolver, term)) for term in dict.fromkeys(t for _, t in facts.calls)}
    links = {(ids[caller], "CALLS", target) for caller, term in facts.calls for target in called[term]}
    links.update(_hierarchy(resolver))
    references = {(ids[user], target) for user, term in (*facts.uses, *facts.calls) for target in mentioned[term]}
    references -= {(source, target) for source, _, target in links}  # a stronger link says it already
    links |= {(source, "REFERENCES", target) for source, target in references if source != target}
    links |= {(ids[FILE], "IMPORTS", id) for id in _imported(resolver, packages, links) if id != ids[FILE]}
    resolver.release()
    return sorted(links), sorted(resolver.needs - {path})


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
                yield from (id for level in resolver.lineage(callee[1:3])[1:2] for id in _ids(resolver, level[0]))


def _mentioned(resolver: Resolver, term: Term) -> list[str]:
    """What a term is, and the classes and properties on the way to it, as in `Color.RED` or `self.size.width`."""
    file = resolver.root
    values: list[Value] = list(resolver.values(file, term))
    while (row := file.facts.terms[term])[0] in (op.ATTRIBUTE, op.INDEX):
        values += resolver.getters.get((file, term), ())
        values += resolver.values(file, term := row[1])
    return [id for value in values if value[0] == op.DEFINED for id in _ids(resolver, value[1:3])]


def _hierarchy(resolver: Resolver) -> Iterator[Link]:
    file = resolver.root
    for position, symbol in enumerate(file.facts.symbols):
        if symbol.kind not in (CLASS, EXTENSION):
            continue
        selves, bases = _ids(resolver, (file, position)), resolver.classes(file, symbol.bases)
        yield from ((a, "INHERITS", b) for a in selves for base in bases for b in _ids(resolver, base) if a != b)
        ancestors = [resolver.lineage(base) for base in bases]
        for name, term in symbol.members.items():
            if (row := file.facts.terms[term])[0] != op.DEFINED or not is_function((op.DEFINED, file, row[1])):
                continue
            method = symbol_id(file.path, file.facts.symbols[row[1]].key)
            if symbol.kind == EXTENSION:
                yield from ((owner, "CONTAINS", method) for owner in selves)
            for levels in ancestors if name not in CONSTRUCTORS and name[-1] != "/" else ():
                for value in filter(is_function, resolver.inherited(levels, name)):
                    if (overridden := symbol_id(value[1].path, symbol_of(value).key)) != method:
                        yield method, "OVERRIDES", overridden


def _imported(resolver: Resolver, packages: Collection[str], links: Collection[Link]) -> Iterator[str]:
    """Where an import names a folder, the files in it that are used stand for it."""
    file, folders = resolver.root, set()
    for term in file.facts.imports:
        values = list(resolver.values(file, term))
        while (row := file.facts.terms[term])[0] == op.ATTRIBUTE:
            term = row[1]
            if not any(value[0] == op.MODULE for value in values):
                values += resolver.values(file, term)
        modules = [value[1] for value in values if value[0] == op.MODULE]
        yield from (file_id(module) for module in modules if not is_folder(module))
        folders |= set(filter(is_folder, modules))
        if not modules and row[0] == op.MODULE:
            names = (package_id(file.language.ecosystem, name) for name in file.language.package(row[1]))
            yield from [id for id in names if id in packages][:1]
    if folders and file.language.shares_folder:
        used = {split_id(target)[0] for _, _, target in links}
        yield from (file_id(path) for path in used if folder_of(path) in folders)
