"""Works out what terms may be, across files. Whatever cannot be traced to a definition has no value at all.

One resolver serves one file and remembers nothing for the next. So a file's links depend only on the facts that
`needs` lists, and never on which other files were linked before it: that is what makes an update equal a clean build.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from graftwork.code import facts as op
from graftwork.code import outside
from graftwork.code.facts import (
    CLASS,
    EXTENSION,
    FUNCTION,
    PROPERTY,
    Body,
    Facts,
    Symbol,
    Term,
    callback_key,
    unnumbered,
)
from graftwork.code.layout import is_folder
from graftwork.code.library import Library

Value = tuple[Any, ...]
"""A kind, which is the operation that makes such a value, and then:

DEFINED, INSTANCE, SELF, SUPER   the file and the symbol's position (for a method, also the receiver)
MODULE                           the path of a file or folder
SEQUENCE, TYPE                   values
RESULT                           a container's method: the values that it returns, and that it hands to a callback
MAPPING, TUPLE                   values for each part
RECORD                           the file and the term's row
"""
Values = tuple[Value, ...]
Place = tuple["File", int]

MOST_DEPTH = 80
MOST_VALUES = 32
MOST_NESTING = 3
"""Of containers in containers."""
OBJECTS = op.DEFINED, op.INSTANCE, op.SELF
EMPTY_BASES = {"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol", "typing_extensions.Protocol"}
TAKES_ONE = {"get", "pop", "popleft", "setdefault", "shift", "at", "find", "first", "last", "peek", "poll", "remove"}
TAKES_ONE |= {"next", "get_mut", "getOrDefault", "findFirst"}
TAKES_ALL = {"copy", "slice", "filter", "concat", "sort", "reverse", "iter", "iter_mut", "into_iter", "rev", "stream"}


class File:
    __slots__ = "facts", "known", "language", "path"

    def __init__(self, path: str, facts: Facts, library: Library) -> None:
        self.path, self.facts, self.language = path, facts, library.language(path)
        self.known: dict[Term, Values] = {}


class Resolver:
    def __init__(self, library: Library, path: str, body: Body) -> None:
        self.library = library
        self.needs: set[str] = set()
        """The files and folders that have been consulted, and the keys of the files that were sought."""
        self.getters: dict[tuple[File, Term], list[Value]] = {}
        """The properties that reading a term runs."""
        self._files: dict[str, File] = {}
        self._lineages: dict[Place, list[list[Place]]] = {}
        self._exported: dict[tuple[str, str], Values] = {}
        self._depth = 0
        self.undeclared: set[Term] = set()
        """The file's own ATTRIBUTE terms that name no member which the project declares."""
        self._outside_bases: dict[Place, list[outside.Outside]] = {}
        self.root = self.file(path)
        self.root.facts = self.root.facts._replace(terms=[*self.root.facts.terms, *body.terms])

    def file(self, path: str) -> File:
        if (file := self._files.get(path)) is None:
            self.needs.add(path)
            file = self._files[path] = File(path, self.library.facts(path), self.library)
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
        if (values := file.known.get(term)) is not None:
            return values
        if not term or self._depth > MOST_DEPTH:
            return ()
        file.known[term] = ()  # a term that leads back to itself adds nothing that way
        self._depth += 1
        row = file.facts.terms[term]
        values = RULES[row[0]](self, file, row, term)
        self._depth -= 1
        file.known[term] = values = values if len(values) < 2 else _distinct(values)
        return values

    def classes(self, file: File, terms: Iterable[Term]) -> list[Place]:
        found = (value for term in terms for value in self.values(file, term))
        return [value[1:3] for value in found if value[0] == op.DEFINED]

    def lineage(self, place: Place) -> list[list[Place]]:
        """A class and then its bases, in the order in which members are looked up, each with its extensions."""
        if (levels := self._lineages.get(place)) is not None:
            return levels
        file, position = place
        symbol = file.facts.symbols[position]
        levels = self._lineages[place] = [[place]]
        if self._depth > MOST_DEPTH:
            return levels
        self._depth += 1
        if symbol.kind == EXTENSION and (owners := self.classes(file, [symbol.value])):
            levels = self.lineage(owners[0])
            levels = levels if place in levels[0] else [[place], *levels]
        else:
            levels[0] += self._extensions(place, symbol)
            bases = [base for file, at in levels[0] for base in self.classes(file, file.facts.symbols[at].bases)]
            inherited = [level for base in bases for level in self.lineage(base)]
            last = {level[0]: index for index, level in enumerate(inherited)}  # a shared base comes after both
            levels = levels[:1] + [lv for index, lv in enumerate(inherited) if last[lv[0]] == index and lv[0] != place]
        self._depth -= 1
        self._lineages[place] = levels
        return levels

    def _extensions(self, place: Place, symbol: Symbol) -> list[Place]:
        file, name = place[0], unnumbered(symbol.key).rpartition(".")[2]
        if not file.language.extension_folders or symbol.kind == EXTENSION:
            return []
        folders = self.ask(file.language.extension_folders, file.path)
        self.needs.update(folders)
        paths = [path for folder in folders for path in self.library.folder(folder).extending.get(name, ())]
        return [
            (other, position)
            for other in map(self.file, dict.fromkeys([file.path, *paths]))
            if other.language is file.language
            for position in self.library.extensions(other.path).get(name, ())
            if place in self.classes(other, [other.facts.symbols[position].value])
        ]

    def inherited(self, levels: Sequence[Sequence[Place]], name: str) -> Values:
        """Where a class sets a member to something unknown, a base may tell its type, but its method is hidden."""
        is_hidden = False
        outsiders: list[Value] = []
        for level in levels:
            found, is_set = list[Value](), False
            for file, position in level:
                if (term := file.facts.symbols[position].members.get(name)) is not None:
                    found += self.values(file, term)
                    is_set = True
            if any(map(_is_own, found)):
                return tuple([value for value in found if not is_function(value)] if is_hidden else found)
            outsiders = outsiders or found
            is_hidden = is_hidden or is_set
        return tuple(outsiders)

    def outside_bases(self, place: Place) -> list[outside.Outside]:
        """The outside classes that a class is built on, directly or not."""
        if (found := self._outside_bases.get(place)) is None:
            found = self._outside_bases[place] = []
            for level in self.lineage(place):
                for file, position in level:
                    symbol = file.facts.symbols[position]
                    found += self._outside_classes(file, [symbol.value, *symbol.bases])
            found[:] = dict.fromkeys(found)
        return found

    def _outside_classes(self, file: File, terms: Iterable[Term]) -> list[outside.Outside]:
        values = _joined(self.values(file, term) for term in terms)
        return [value for value in values if isinstance(value, outside.Outside) and value.name not in EMPTY_BASES]

    def _declares(self, holder: Value, name: str) -> bool:
        if holder[0] == op.RECORD:
            return name in holder[2][1::2]
        if holder[0] not in (*OBJECTS, op.SUPER):
            return True
        levels = self.lineage(holder[1:3])[holder[0] == op.SUPER :]
        return any(name in file.facts.symbols[position].members for level in levels for file, position in level)

    def _from_outside_bases(self, holders: Values, name: str, asker: File) -> Values:
        classes = [holder[1:3] for holder in holders if holder[0] != op.RECORD and not _is_callable(holder)]
        bases = [base for place in classes for base in self.outside_bases(place)]
        named = [outside.named(base.name, base.sure and len(bases) == 1) for base in bases]
        return tuple([outside.member(base, name, asker.language) for base in named])

    def member(self, holder: Value, name: str, asker: File) -> Values:
        kind = holder[0]
        if kind == op.MODULE:
            return self._export(holder[1], name, asker)
        if isinstance(holder, outside.Outside):
            return () if ":" in name else (outside.member(holder, name, asker.language),)
        if kind in OBJECTS or kind == op.SUPER:
            levels = self.lineage(holder[1:3])
            found = self.inherited(levels[1:] if kind == op.SUPER else levels, name)
            receiver = (op.SELF if kind == op.SUPER else op.INSTANCE if kind == op.DEFINED else kind, *holder[1:3])
            return tuple([(*value[:3], receiver) if value[0] == op.DEFINED else value for value in found])
        if kind == op.RECORD:
            fields = dict(zip(holder[2][1::2], holder[2][2::2], strict=True))
            return self.values(holder[1], fields.get(name, op.UNKNOWN))
        if kind in (op.SEQUENCE, op.MAPPING):
            return _container_method(holder, name.partition("/")[0])
        if kind == op.RESULT and name == callback_key(0, 0):
            return _joined([holder[2]])
        return ()

    def _export(self, module: str, name: str, asker: File) -> Values:
        if (found := self._exported.get((module, name))) is not None:
            return found or self._submodule(module, name, asker)
        self._exported[module, name] = ()
        if not is_folder(module):
            file = self.file(module)
            exports = file.facts.exports
            if name in exports:
                found = self.values(file, exports[name])
            elif "=" in exports:  # the module is one object, as after `module.exports = ...`
                whole = self.values(file, exports["="])
                found = whole if name == "default" else self._members(whole, name, file)
            else:
                found = self._wildcard(file, name)
        elif asker.language.shares_folder:
            self.needs.add(module)
            files = [self.file(path) for path in self.library.folder(module).exporting.get(name, ())]
            found = _joined(self.values(f, f.facts.exports[name]) for f in files if f.language is asker.language)
        found = self._exported[module, name] = found or self._submodule(module, name, asker)
        return found

    def _submodule(self, module: str, name: str, asker: File) -> Values:
        return tuple((op.MODULE, path) for path in self.ask(asker.language.submodule, module, name))

    def _wildcard(self, file: File, name: str) -> Values:
        if self._depth > MOST_DEPTH:
            return ()
        self._depth += 1
        modules = (tuple(filter(_is_own, self.values(file, term))) for term in file.facts.wildcards)
        each = (self._members(holders, name, file) for holders in modules)
        found = next(filter(None, each), ())
        self._depth -= 1
        return found

    def _members(self, holders: Values, name: str, asker: File) -> Values:
        if len(holders) == 1:
            return self.member(holders[0], name, asker)
        return _joined(self.member(holder, name, asker) for holder in holders)

    def whole(self, value: Value) -> Values:
        """What a value is when it is called: for a module that is one object, that object."""
        if value[0] != op.MODULE or is_folder(value[1]):
            return (value,)
        file = self.file(value[1])
        return self.values(file, file.facts.exports.get("=", op.UNKNOWN))

    def _result(self, callee: Value) -> Values:
        kind = callee[0]
        if kind == op.RESULT:
            returned: Values = callee[1]
            return returned
        if isinstance(callee, outside.Outside):
            return outside.result(callee, self.root.language)
        if kind != op.DEFINED:
            return ()
        file, position = callee[1:3]
        symbol = file.facts.symbols[position]
        if symbol.kind in (CLASS, EXTENSION):
            return ((op.INSTANCE, file, position),)
        returned = self.values(file, symbol.value)
        return tuple([callee[3] if value[0] == op.SELF and len(callee) > 3 else value for value in returned])

    def _protocol(self, holder: Value, method: str, asker: File) -> Values:
        return _joined(map(self._result, self.member(holder, method, asker))) if holder[0] in OBJECTS[1:] else ()

    def _instance(self, type: Value, nesting: int = 0) -> Values:
        kind = type[0]
        if kind == op.DEFINED:
            return ((op.INSTANCE, *type[1:3]),)
        if isinstance(type, outside.Outside):
            return outside.instance(type)
        if kind == op.TYPE:
            itself: Values = type[1]
            return itself
        if kind == op.MODULE:
            return tuple((op.INSTANCE, *value[1:3]) for value in self.whole(type) if value[0] == op.DEFINED)
        if kind in (op.SEQUENCE, op.MAPPING, op.TUPLE) and nesting < MOST_NESTING:
            return ((kind, *(_joined(self._instance(one, nesting + 1) for one in part) for part in type[1:])),)
        return (type,) if kind == op.RECORD else ()

    def _element(self, holder: Value, asker: File) -> Values:
        if holder[0] in (op.SEQUENCE, op.MAPPING):
            return _joined([holder[1]])
        if holder[0] == op.TUPLE:
            return _joined(holder[1:])
        own = [value for value in self._protocol(holder, "__iter__", asker) if value[0] == op.SEQUENCE]
        return _joined(container[1] for container in own or self._containers(holder))

    def _containers(self, holder: Value) -> Values:
        """The typed lists and maps that an object's class is built on."""
        bases = (
            _joined(self.values(holder[1], base) for base in symbol_of(holder).bases) if holder[0] in OBJECTS else ()
        )
        return _joined(self._instance(base) for base in bases if base[0] in (op.SEQUENCE, op.MAPPING))

    # One rule for each operation

    def _module(self, file: File, row: Sequence[Any], term: Term) -> Values:
        return self.module(file, row[1])

    def module(self, file: File, spelled: str) -> Values:
        if paths := self.ask(file.language.find, file.path, spelled):
            return tuple([(op.MODULE, path) for path in paths])
        return tuple([outside.named(name) for name in self.ask(file.language.outside, file.path, spelled)])

    def _free(self, file: File, row: Sequence[Any], term: Term) -> Values:
        name = row[1]
        if found := self._wildcard(file, name):
            return found
        if builtin := file.language.builtin(name):
            return (outside.named(builtin),)
        modules = self._outside_classes(file, file.facts.wildcards)
        if file.language.overloads:  # a package holds classes, and a class holds methods and constants
            is_class = name[:1].isupper() and not name.isupper()
            modules = [module for module in modules if module.name.islower() == is_class]
        return tuple([outside.member(outside.named(module.name, False), name, file.language) for module in modules])

    def _first(self, file: File, row: Sequence[Any], term: Term) -> Values:
        """What is traced into the project wins over an outside name, and a sure name over a guess."""
        outsiders: list[Values] = []
        for option in row[1:]:
            values = self.values(file, option)
            if any(map(_is_own, values)):
                return values
            if values:
                outsiders.append(values)
        if row[0] == op.NEAREST:  # an outside base might have any member, so what is bound or imported says more
            return self.values(file, row[-1]) or self._inherited_method(file, row)
        sure = [values for values in outsiders if values[0][0] != op.OUTSIDE or values[0][2]]
        return next(iter(sure or outsiders), ())

    def _inherited_method(self, file: File, row: Sequence[Any]) -> Values:
        name = file.facts.terms[row[1]][2]
        return () if name[:1].isupper() else self.values(file, row[1])

    def _attribute(self, file: File, row: Sequence[Any], term: Term) -> Values:
        holders = self.values(file, row[1])
        found = self._members(holders, row[2], file) if holders else ()
        if not found:
            if ":" in row[2] or any(self._declares(holder, row[2]) for holder in holders):
                return ()
            if file is self.root:
                self.undeclared.add(term)
            return self._from_outside_bases(holders, row[2], file)
        getters = [v for v in found if len(v) == 4 and v[0] == op.DEFINED and symbol_of(v).kind == PROPERTY]
        if not getters:
            return found
        self.getters[file, term] = getters
        return _joined(self._result(value) if value in getters else (value,) for value in found)

    def _call(self, file: File, row: Sequence[Any], term: Term) -> Values:
        callees = [callee for value in self.values(file, row[1]) for callee in self.whole(value)]
        return _joined([self._result(callee) or self._protocol(callee, "__call__", file) for callee in callees])

    def _index(self, holder: Value, file: File) -> Values:
        if holder[0] == op.DEFINED:  # a generic class or function, given its types
            return (holder,)
        if isinstance(holder, outside.Outside):
            is_generic = not holder.is_object and holder.name.rpartition(".")[2][:1].isupper()
            return (holder,) if is_generic and not holder.name.rpartition(".")[2].isupper() else ()
        if holder[0] in OBJECTS:
            own = self._protocol(holder, "__getitem__", file)
            return own or _joined(container[-1] for container in self._containers(holder))
        return _joined([holder[2]]) if holder[0] == op.MAPPING else self._element(holder, file)

    def _entered(self, holder: Value, file: File) -> Values:
        if holder[0] == op.SEQUENCE:  # a generator that serves as a context manager
            return self._element(holder, file)
        if isinstance(holder, outside.Outside):  # most give themselves
            return (holder,) if holder.is_object else ()
        return self._protocol(holder, "__enter__", file) or self._protocol(holder, "__aenter__", file)

    def _part(self, file: File, row: Sequence[Any], term: Term) -> Values:
        found: list[Value] = []
        for value in self.values(file, row[1]):
            if value[0] == op.TUPLE:
                found += value[row[2] + 1] if row[2] + 1 < len(value) else ()
            elif value[0] == op.SEQUENCE:
                found += value[1]
        return tuple(found)

    def _wraps(self, file: File, row: Sequence[Any], term: Term) -> Values:
        result = self.values(file, row[1])
        wrapped = tuple(filter(is_function, self.values(file, row[2])))
        return wrapped if wrapped and not any(value[0] in OBJECTS[1:] for value in result) else result

    def _any_of(self, kinds: Value, file: File) -> Values:
        return _joined(map(self._instance, _joined(kinds[1:]) if kinds[0] == op.TUPLE else [kinds]))


def symbol_of(value: Value) -> Symbol:
    symbol: Symbol = value[1].facts.symbols[value[2]]
    return symbol


def is_function(value: Value) -> bool:
    return value[0] == op.DEFINED and symbol_of(value).kind in (FUNCTION, PROPERTY)


def _is_callable(holder: Value) -> bool:
    return symbol_of(holder).kind in (FUNCTION, PROPERTY)


def _is_own(value: Value) -> bool:
    """Whether it is, or holds, something of the project's."""
    if value[0] in (op.SEQUENCE, op.MAPPING, op.TUPLE, op.TYPE):
        return any(_is_own(held) for part in value[1:] for held in part)
    return bool(value[0] != op.OUTSIDE)


def _joined(several: Iterable[Values]) -> Values:
    return tuple([value for values in several for value in values])


def _distinct(values: Values) -> Values:
    distinct: list[Value] = []
    for value in values[: 4 * MOST_VALUES]:
        if value not in distinct:
            distinct.append(value)
    return tuple(distinct[:MOST_VALUES])


def _container_method(holder: Value, name: str) -> Values:
    keys, held = holder[1], holder[-1]
    pairs = ((op.TUPLE, keys, held),)
    views = {"values": held, "keys": keys, "items": pairs, "entries": pairs}
    if name in views:
        return ((op.RESULT, ((op.SEQUENCE, views[name]),), ()),)
    returned = held if name in TAKES_ONE else (holder,) if name in TAKES_ALL else ()
    return ((op.RESULT, returned, held),)


Rule = Callable[[Resolver, File, Sequence[Any], Term], Values]


def _for_each(step: Callable[[Resolver, Value, File], Values]) -> Rule:
    return lambda resolver, file, row, _: _joined([step(resolver, v, file) for v in resolver.values(file, row[1])])


def _as(kind: int) -> Rule:
    return _for_each(lambda resolver, value, file: ((kind, *value[1:3]),) if value[0] in OBJECTS else ())


def _container(resolver: Resolver, file: File, row: Sequence[Any], term: Term) -> Values:
    parts = [resolver.values(file, part) for part in row[1:]]
    return ((row[0], *parts),) if any(parts) else ()


RULES: dict[int, Rule] = {
    op.DEFINED: lambda resolver, file, row, _: ((op.DEFINED, file, row[1]),),
    op.MODULE: Resolver._module,
    op.FREE: Resolver._free,
    op.ATTRIBUTE: Resolver._attribute,
    op.RESULT: Resolver._call,
    op.INSTANCE: _for_each(lambda resolver, value, file: resolver._instance(value)),
    op.ANY_OF: _for_each(Resolver._any_of),
    op.SELF: _as(op.SELF),
    op.SUPER: _as(op.SUPER),
    op.CLASS_OF: _as(op.DEFINED),
    op.INDEX: _for_each(Resolver._index),
    op.ELEMENT: _for_each(Resolver._element),
    op.ENTERED: _for_each(Resolver._entered),
    op.PART: Resolver._part,
    op.WRAPS: Resolver._wraps,
    **dict.fromkeys([op.TYPE, op.SEQUENCE, op.MAPPING, op.TUPLE], _container),
    op.RECORD: lambda resolver, file, row, _: ((op.RECORD, file, row),),
    op.EITHER: lambda resolver, file, row, _: _joined([resolver.values(file, term) for term in row[1:]]),
    op.FIRST: Resolver._first,
    op.NEAREST: Resolver._first,
}
