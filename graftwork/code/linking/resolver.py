"""Works out what terms may be, across files. Whatever cannot be traced has no value at all.

One resolver serves one file and remembers nothing for the next. So a file's links depend only on the facts that
`needs` lists, and never on which other files were linked before it: that is what makes an update equal a clean build.
"""

from collections.abc import Callable, Collection, Iterable

from graftwork.code import facts as op
from graftwork.code.facts import Body, Term, unnumbered
from graftwork.code.linking.classes import MOST_DEPTH, Lineage
from graftwork.code.linking.library import Library
from graftwork.code.linking.rules import RULES
from graftwork.code.linking.values import File, Place, Value, Values, distinct
from graftwork.code.names import name_key


class Resolver:
    def __init__(self, library: Library, path: str, body: Body) -> None:
        self.library = library
        self.needs: set[str] = set()
        """The files and folders that have been consulted, and the keys of what was sought."""
        self.getters: dict[Term, list[Value]] = {}
        """The properties that reading one of the file's own terms runs."""
        self.undeclared: set[Term] = set()
        """The file's own ATTRIBUTE terms that name no member which the project declares."""
        self.lineages: dict[Place, Lineage] = {}
        self.outside_bases: dict[Place, list[Value]] = {}
        self.exported: dict[tuple[str, str], Values] = {}
        self.included: dict[File, list[File]] = {}
        self.depth = 0
        self._files: dict[str, File] = {}
        self.root = self.file(path)
        self.root.terms = [*self.root.terms, *body.terms]

    def file(self, path: str) -> File:
        file = self._files.get(path)
        if file is None:
            self.needs.add(path)
            file = self._files[path] = File(path, *self.library.facts(path))
        return file

    def ask(self, rule: Callable[..., list[str]], *question: str) -> list[str]:
        answer, sought = self.library.ask(rule, *question)
        self.needs |= sought
        return answer

    def release(self) -> None:
        """Values point back at their files. Without them all is freed at once, and not by the collector."""
        for file in self._files.values():
            file.known.clear()

    def values(self, file: File, term: Term) -> Values:
        known = file.known
        if term in known:
            return known[term]
        if not term or self.depth > MOST_DEPTH:
            return ()
        known[term] = ()  # a term that leads back to itself adds nothing that way
        self.depth += 1
        row = file.terms[term]
        values = RULES[row[0]](self, file, row, term)
        self.depth -= 1
        if len(values) > 1:
            values = distinct(values)
        known[term] = values
        return values

    def classes(self, file: File, terms: Iterable[Term]) -> list[Place]:
        places = []
        for term in terms:
            places += [value[1:3] for value in self.values(file, term) if value[0] == op.DEFINED]
        return places

    def functions_named(self, names: Collection[str]) -> dict[str, list[tuple[str, str]]]:
        """The path and key of every function in the project that has each of these names."""
        self.needs.update(map(name_key, names))
        return self.library.functions_named(names)

    def place(self, path: str, key: str) -> Place:
        return self.file(path), self.library.positions(path)[key]

    def name_of(self, place: Place) -> str:
        file, position = place
        return unnumbered(file.symbols[position].key).rpartition(".")[2]
