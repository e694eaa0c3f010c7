"""What `holder.name` is, for each kind of holder, and what a name is that a file does not bind."""

from typing import TYPE_CHECKING

from graftwork.code import facts as op
from graftwork.code.facts import callback_key, without_arity
from graftwork.code.layout import folder_of, is_folder
from graftwork.code.linking import classes, outside
from graftwork.code.linking.classes import MOST_DEPTH, Lineage
from graftwork.code.linking.values import OBJECTS, File, Value, Values, joined

if TYPE_CHECKING:
    from graftwork.code.linking.resolver import Resolver

TAKES_ONE = {"get", "pop", "popleft", "setdefault", "shift", "at", "find", "first", "last", "peek", "poll", "remove"}
TAKES_ONE |= {"next", "get_mut", "getOrDefault", "findFirst"}
TAKES_ALL = {"copy", "slice", "filter", "concat", "sort", "reverse", "iter", "iter_mut", "into_iter", "rev", "stream"}
RECEIVERS = {op.DEFINED: op.INSTANCE, op.INSTANCE: op.INSTANCE, op.SELF: op.SELF, op.SUPER: op.SELF}
"""For each kind of holder that has a class, what `self` is in the methods that are reached through it."""


def members(resolver: "Resolver", holders: Values, name: str, asker: File) -> Values:
    if len(holders) == 1:
        return member(resolver, holders[0], name, asker)
    return joined([member(resolver, holder, name, asker) for holder in holders])


def member(resolver: "Resolver", holder: Value, name: str, asker: File) -> Values:
    kind = holder[0]
    if kind in RECEIVERS:
        found = classes.inherited(resolver, _levels(resolver, holder), name)
        receiver = RECEIVERS[kind], holder[1], holder[2]
        return tuple([(*value[:3], receiver) if value[0] == op.DEFINED else value for value in found])
    if kind == op.OUTSIDE:
        return () if is_callback_key(name) else (outside.member(holder, name, asker.language),)
    if kind == op.MODULE:
        return _export(resolver, holder[1], name, asker)
    if kind == op.RECORD:
        return resolver.values(holder[1], _fields(holder).get(name, op.UNKNOWN))
    if kind in (op.SEQUENCE, op.MAPPING):
        return _container_method(holder, without_arity(name))
    if kind == op.RESULT and name == callback_key(0, 0):
        handed: Values = holder[2]
        return handed
    return ()


def is_callback_key(name: str) -> bool:
    return ":" in name


def declares(resolver: "Resolver", holder: Value, name: str) -> bool:
    """Whether the member is the project's own affair, even though its value is unknown."""
    if holder[0] == op.RECORD:
        return name in _fields(holder)
    return holder[0] not in RECEIVERS or classes.declares(_levels(resolver, holder), name)


def from_outside_bases(resolver: "Resolver", holders: Values, name: str, asker: File) -> Values:
    """A member that a class does not declare must be that of an outside base. With several, it may be any one's."""
    if asker.language.implicit_self and "/" not in name:  # there, any name in a class is first tried as a member
        return ()
    bases = []
    for holder in holders:
        if holder[0] in RECEIVERS:
            bases += classes.outside_bases(resolver, holder[1:3])
    named = [outside.named(base[1], base[2] and len(bases) == 1) for base in bases]
    return tuple([outside.member(base, name, asker.language) for base in named])


def module(resolver: "Resolver", file: File, spelled: str) -> Values:
    language = file.language
    importer = file.path if language.imports_by_file else f"{folder_of(file.path)}*"  # so that neighbours share answers
    if paths := resolver.ask(language.find, importer, spelled):
        return tuple([(op.MODULE, path) for path in paths])
    return tuple([outside.named(name) for name in resolver.ask(language.outside, importer, spelled)])


def free(resolver: "Resolver", file: File, name: str) -> Values:
    """From a wildcard import of the project's own, or else built in, or else a guess at each outside wildcard."""
    language = file.language
    if language.includes:
        # A header may only announce a class, and leave it to its includer to include the rest.
        found = _from_headers(resolver, file, name) or _from_headers(resolver, resolver.root, name)
    else:
        found = _wildcard(resolver, file, name)
    if found:
        return found
    if builtin := language.builtin(name):
        return (outside.named(builtin),)
    modules = [value[1] for value in classes.outsiders_among(resolver, file, file.wildcards)]
    guesses = [outside.named(module, sure=False) for module in modules if language.may_hold(module, name)]
    return tuple([outside.member(guess, name, language) for guess in guesses])


def includes(resolver: "Resolver", file: File) -> list[str]:
    """The paths of the project's headers that a file itself names."""
    values = joined([resolver.values(file, term) for term in file.wildcards])
    return [value[1] for value in values if value[0] == op.MODULE]


def included(resolver: "Resolver", file: File) -> list[File]:
    """The headers that a file includes, directly or not."""
    if file not in resolver.included:
        found = [file]
        seen = {file.path}
        for includer in found:  # it grows meanwhile
            for path in includes(resolver, includer):
                if path not in seen:
                    seen.add(path)
                    found.append(resolver.file(path))
        resolver.included[file] = found[1:]
    return resolver.included[file]


def whole(resolver: "Resolver", value: Value) -> Values:
    """What a value is when it is called: for a module that is one object, that object."""
    if value[0] != op.MODULE or is_folder(value[1]):
        return (value,)
    file = resolver.file(value[1])
    return resolver.values(file, file.exports.get("=", op.UNKNOWN))


def _from_headers(resolver: "Resolver", file: File, name: str) -> Values:
    headers = [header for header in included(resolver, file) if name in header.exports]
    return joined([resolver.values(header, header.exports[name]) for header in headers])


def _levels(resolver: "Resolver", holder: Value) -> Lineage:
    levels = classes.lineage(resolver, holder[1:3])
    return levels if holder[0] in OBJECTS else levels[1:]


def _fields(record: Value) -> dict[str, int]:
    row = record[2]
    return dict(zip(row[1::2], row[2::2], strict=True))


def _export(resolver: "Resolver", module: str, name: str, asker: File) -> Values:
    found = resolver.exported.get((module, name))
    if found is None:
        resolver.exported[module, name] = ()  # modules may import each other
        if is_folder(module):
            found = _folder_export(resolver, module, name, asker)
        else:
            found = _file_export(resolver, resolver.file(module), name)
    if not found:
        found = tuple([(op.MODULE, path) for path in resolver.ask(asker.language.submodule, module, name)])
    resolver.exported[module, name] = found
    return found


def _file_export(resolver: "Resolver", file: File, name: str) -> Values:
    if name in file.exports:
        return resolver.values(file, file.exports[name])
    if "=" not in file.exports:
        return _wildcard(resolver, file, name)
    exported = resolver.values(file, file.exports["="])  # the module is one object, as after `module.exports = ...`
    return exported if name == "default" else members(resolver, exported, name, file)


def _folder_export(resolver: "Resolver", folder: str, name: str, asker: File) -> Values:
    if not asker.language.shares_folder:
        return ()
    resolver.needs.add(folder)
    files = map(resolver.file, resolver.library.folder(folder).exporting.get(name, ()))
    return joined([resolver.values(file, file.exports[name]) for file in files if file.language is asker.language])


def _wildcard(resolver: "Resolver", file: File, name: str) -> Values:
    if resolver.depth > MOST_DEPTH:
        return ()
    resolver.depth += 1
    found: Values = ()
    for term in file.wildcards:
        own = tuple([value for value in resolver.values(file, term) if value[0] != op.OUTSIDE])
        if own and (found := members(resolver, own, name, file)):
            break
    resolver.depth -= 1
    return found


def _container_method(holder: Value, name: str) -> Values:
    keys = holder[1]
    held = holder[-1]
    pairs = ((op.TUPLE, keys, held),)
    views = {"values": held, "keys": keys, "items": pairs, "entries": pairs}
    if name in views:
        return ((op.RESULT, ((op.SEQUENCE, views[name]),), ()),)
    if name in TAKES_ONE:
        return ((op.RESULT, held, held),)
    return ((op.RESULT, (holder,) if name in TAKES_ALL else (), held),)
