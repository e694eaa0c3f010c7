"""The files and packages that one file imports."""

from collections.abc import Collection, Iterator, Sequence

from graftwork.code import facts as op
from graftwork.code.facts import Term, file_id
from graftwork.code.languages.description import Language
from graftwork.code.layout import Layout, declared_packages, folder_of, is_folder
from graftwork.code.linking.resolver import Resolver
from graftwork.code.manifests import package_id


def imported(resolver: Resolver, imports: Sequence[Term], used: Collection[str]) -> Iterator[str]:
    """The ids. Where an import names a folder, the files in it that are among the `used` stand for it."""
    language = resolver.root.language
    folders: set[str] = set()
    for term in imports:
        modules = _nearest_modules(resolver, term)
        yield from (file_id(module) for module in modules if not is_folder(module))
        folders.update(filter(is_folder, modules))
        if not modules:
            yield from _declared(resolver, language, term)
    if folders and language.shares_folder:
        yield from (file_id(path) for path in used if folder_of(path) in folders)


def outside_modules(resolver: Resolver, imports: Sequence[Term]) -> list[str]:
    file = resolver.root
    modules: set[str] = set()
    for term in imports:
        names = [value[1] for value in resolver.values(file, _module_term(resolver, term)) if value[0] == op.OUTSIDE]
        modules.update(map(file.language.top_module, names))
    return sorted(modules)


def _nearest_modules(resolver: Resolver, term: Term) -> list[str]:
    """The project's modules that an import names, or that hold what it names."""
    file = resolver.root
    while True:
        modules = [value[1] for value in resolver.values(file, term) if value[0] == op.MODULE]
        row = file.terms[term]
        if modules or row[0] != op.ATTRIBUTE:
            return modules
        term = row[1]


def _module_term(resolver: Resolver, term: Term) -> Term:
    """The MODULE term that an import starts with."""
    terms = resolver.root.terms
    while terms[term][0] in (op.ATTRIBUTE, op.NEAREST):
        term = terms[term][1] if terms[term][0] == op.ATTRIBUTE else terms[term][-1]
    return term if terms[term][0] == op.MODULE else op.UNKNOWN


def _declared(resolver: Resolver, language: Language, term: Term) -> list[str]:
    module = _module_term(resolver, term)
    names = language.package(resolver.root.terms[module][1]) if module else ()
    return resolver.ask(_first_declared, language.ecosystem, *names)


def _first_declared(layout: Layout, ecosystem: str, *names: str) -> list[str]:
    declared = [name for name in names if layout.look_up(declared_packages, f"{ecosystem}:{name}")]
    return [package_id(ecosystem, name) for name in declared[:1]]
