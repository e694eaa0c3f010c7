"""Whether the project has a claim's names, as what the claim says that they are."""

import re
from collections.abc import Collection, Iterable
from enum import Enum
from typing import NamedTuple

import numpy as np

from graftwork.code.index import Index, among, exact
from graftwork.code.index.segments import Numbers
from graftwork.code.names import symbols_named
from graftwork.code.presence.denials import DENIAL
from graftwork.code.presence.wanted import Name
from graftwork.graph.model import ANY
from graftwork.text.terms import parts, terms
from graftwork.text.words import split

MOST_LINES = 400
"""Of a common word, no more are read."""


class State(Enum):
    FOUND = "found"
    ELSEWHERE = "the word is there, but not as this class's member, or not as a function"
    DENIED = "it is named only as a wish, as removed, or in another case"
    MISSING = "no line has it"


class Sighting(NamedTuple):
    name: Name
    state: State
    line: int = 0
    """If it was found: its definition, or else the best line that has it."""
    is_defined: bool = False


class Symbol(NamedTuple):
    first: int
    last: int


def sightings(index: Index, names: Collection[Name]) -> dict[Name, Sighting]:
    """A name of stopwords alone, such as `with`, cannot be looked up, and is left out."""
    index.lines({term for name in names for term in terms(name.written)})
    lines = {name: exact.candidates(index, name.word) for name in names if terms(name.word)}
    present = [name for name in lines if len(lines[name])]
    asked = {spelling for name in present for spelling in (name.word, name.owner, _qualified(name)) if spelling}
    symbols = _symbols(index, asked)
    return {name: _sighting(index, name, lines[name], symbols) for name in lines}


def _sighting(index: Index, name: Name, lines: Numbers, symbols: dict[str, list[Symbol]]) -> Sighting:
    if not name.is_code:
        lines = np.union1d(lines, index.lines_with(parts(name.word)))
    pattern = pattern_for(name)
    for symbol in symbols.get(_qualified(name), ()):
        opening = lines[(lines >= symbol.first) & (lines <= symbol.last)]
        if line := next(exact.matching(index, opening, pattern), 0):
            return Sighting(name, State.FOUND, line, is_defined=True)
    usable = exact.by_role(index, lines)[:MOST_LINES]
    if not (line := _affirmed(index, exact.matching(index, usable, pattern))):
        is_named = any(exact.matching(index, lines[:MOST_LINES], exact.whole(name.word, ignore_case=True)))
        return Sighting(name, State.DENIED if is_named or len(lines) > MOST_LINES else State.MISSING)
    owners = symbols.get(name.owner, [])
    if name.owner and name.is_code:
        is_foreign_member = name.is_compound and not owners
        line = _as_member(index, name, lines, owners) or (line if is_foreign_member else 0)
    elif name.is_called:
        line = _affirmed(index, exact.matching(index, usable, re.compile(rf"{pattern.pattern}\s*[(<!]")))
    return Sighting(name, State.FOUND if line else State.ELSEWHERE, line)


def pattern_for(name: Name) -> re.Pattern[str]:
    if not name.is_code:  # WTForms is imported as wtforms, and OpenTelemetry as opentelemetry_sdk
        letters = r"[\W_]?".join(map(re.escape, split(name.word)))
        return re.compile(rf"(?<![^\W_])(?i:{letters})(?![a-z])")
    if name.word.startswith("--"):  # many parsers are given a flag without its dashes
        return re.compile(rf"{exact.whole(name.word).pattern}|(?<=\(\"){re.escape(name.word[2:])}(?=\")")
    return exact.whole(name.word, ignore_case="-" in name.word)  # a header is the same in any case


def _as_member(index: Index, name: Name, lines: Numbers, owners: list[Symbol]) -> int:
    """A line that shows the name to belong to its owner: within that class, written after it, or in that module."""
    word = re.escape(name.word)
    declared = re.compile(rf"(?:\b(?:self|this)\.|^\s*(?:\w+\s+)*){word}\b\s*(?:[:=;(]|\S+$)")
    for owner in owners:
        if line := next(exact.matching(index, lines[(lines >= owner.first) & (lines <= owner.last)], declared), 0):
            return line
    together = exact.by_role(index, among(lines, exact.candidates(index, name.owner)))[:MOST_LINES]
    written = re.compile(rf"(?i:{re.escape(name.owner)})\W{{1,3}}{word}\b")
    if line := _affirmed(index, exact.matching(index, together, written)):
        return line
    usable = exact.by_role(index, lines)[:MOST_LINES]
    in_module = [name.owner in re.split(r"[/.]", index.paths[file]) for file in index.files_of(usable).tolist()]
    return next(exact.matching(index, usable[np.array(in_module, bool)], declared), 0)


def _affirmed(index: Index, lines: Iterable[int]) -> int:
    return next((line for line in lines if not DENIAL.search(index.text(line))), 0)


def _qualified(name: Name) -> str:
    return f"{name.owner}.{name.word}" if name.owner else name.word


def _symbols(index: Index, names: Collection[str]) -> dict[str, list[Symbol]]:
    """The lines of the classes and functions that each name may mean, the tests' own aside."""
    meant = symbols_named(index.store, names) if names else {}
    ids = sorted({id for ids in meant.values() for id in ids})
    nodes = index.store.select(ANY.having("id", "in", ids), fields=["path", "line", "end_line", "test"]) if ids else []
    symbols = {}
    for node in nodes:
        if "test" not in node.props and node.props["path"] in index.positions:
            before = int(index.starts[index.positions[node.props["path"]]]) - 1
            symbols[node.id] = Symbol(before + node.props["line"], before + node.props["end_line"])
    return {name: [symbols[id] for id in ids if id in symbols] for name, ids in meant.items()}
