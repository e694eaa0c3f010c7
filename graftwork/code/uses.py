"""Where the project uses outside APIs: those of its dependencies, its standard library and its runtime.

A name is the module as an import spells it, and then the members, joined by dots in every language:
`io/ioutil.ReadAll`, `threading.Thread.setDaemon`, `std.mem.uninitialized`, `Buffer`, `builtins.open`. A keyword
argument is a member of what is called: `subprocess.run.shell`. What an outside function returned has no known type,
and is named after the call: `requests.get().json`. A member of a receiver that is wholly unknown has its bare name.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import orjson

from graftwork.code.facts import FILE, file_id, symbol_id
from graftwork.code.kinds import is_test
from graftwork.code.languages import family_of
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Store

SEPARATORS = re.compile(r"(?:\(\))?(?:\.|/|::|#)")


class Use(NamedTuple):
    name: str
    path: str
    line: int
    symbol_id: str
    """The function or class around it, or else the file."""
    kind: str
    """import, call, new, macro, attribute, base, decorator, keyword, override or assignment."""
    test: bool
    sure: bool
    """False where the name is a guess or is incomplete, as that of a member of an untyped receiver is."""


class Uses:
    """Only the names are held. The places are read from the store for the names that are asked about.

    Every look-up gives its uses by path and line, tests last.
    """

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._rows: Mapping[str, list[list[str]]] = tables.CODE_USED_NAMES.all(store) if store else {}

    def under(self, prefix: str) -> list[Use]:
        """The uses of a module, package or class, and of all that is in it."""
        return self.of(self.names_under(prefix))

    def of(self, names: Collection[str]) -> list[Use]:
        wanted = set(names)
        paths = {path for name in wanted for path in self._paths.get(name, ())}
        if not paths or self._store is None:
            return []
        found: set[Use] = set()
        for path, row in tables.CODE_USES.get_many(self._store, paths).items():
            found.update(_uses_in(path, row, wanted))
        return sorted(found, key=lambda use: (use.test, use.path, use.line, use))

    @cached_property
    def names(self) -> list[str]:
        """Every name, sure or not, sorted."""
        return sorted(self._paths)

    @cached_property
    def sure_names(self) -> frozenset[str]:
        return frozenset(name for sure, _, _ in self._rows.values() for name in sure)

    @cached_property
    def modules(self) -> dict[str, set[str]]:
        """The imported top-level modules, by language: python, javascript (with TypeScript), go, rust, java, c.

        For Go and Java they are whole packages, and for C they are headers.
        """
        modules: dict[str, set[str]] = defaultdict(set)
        for path, (_, _, imported) in self._rows.items():
            modules[family_of(path)].update(imported)
        return dict(modules)

    @cached_property
    def version(self) -> str:
        """Changes only when the set of names does."""
        return digest(self.names)

    def names_under(self, prefix: str) -> list[str]:
        start = bisect_left(self.names, prefix)
        end = bisect_left(self.names, f"{prefix}0")  # the separators all sort before the digits
        return [name for name in self.names[start:end] if name[len(prefix) : len(prefix) + 1] in ("", ".", "/", "(")]

    def names_ending(self, written: str) -> list[str]:
        """Those that end so: `ReadAll`, `ioutil.ReadAll`. Bare members are among them."""
        wanted = parts_of(written)
        return [name for name in self._by_part.get(wanted[-1], ()) if parts_of(name)[-len(wanted) :] == wanted]

    def names_containing(self, written: str) -> list[str]:
        """As `names_ending`, but more may follow: `Request.headers` finds `Request.headers.get` too."""
        wanted = parts_of(written)
        run = f".{'.'.join(wanted)}."
        return [name for name in self._by_part.get(wanted[-1], ()) if run in f".{'.'.join(parts_of(name))}."]

    def files_using(self, names: Iterable[str]) -> frozenset[str]:
        """It does not read the store."""
        return frozenset(path for name in names for path in self._paths.get(name, ()))

    def has_part(self, part: str) -> bool:
        """Whether any name has this part. It costs one look-up in memory."""
        return part in self._by_part

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = defaultdict(list)
        for path, (sure, unsure, _) in self._rows.items():
            for name in sure + unsure:
                paths[name].append(path)
        return dict(paths)

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = defaultdict(list)
        for name in self.names:
            for part in set(parts_of(name)):
                names[part].append(name)
        return dict(names)


def outside_uses(engine: Engine) -> Uses:
    if not engine.has_store:
        return Uses(None)
    return engine.cached("outside_uses", project.load(engine).code_version, lambda: Uses(engine.store))


def parts_of(name: str) -> list[str]:
    """The steps of a name, in any language's spelling."""
    return SEPARATORS.split(name.removesuffix("()"))


def _uses_in(path: str, row: str, names: Collection[str]) -> Iterator[Use]:
    keys, marked_tests, usages = orjson.loads(row)
    in_test_file = is_test(path)
    for name, kind, sure, places in usages:
        if name not in names:
            continue
        for position, line in zip(places[::2], places[1::2], strict=True):
            holder = file_id(path) if position == FILE else symbol_id(path, keys[position])
            yield Use(name, path, line, holder, kind, in_test_file or position in marked_tests, sure)
