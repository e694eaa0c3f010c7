"""Exact look-up in the project's code and docs: the lines that have the query's names, or the query word for word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graftwork.code import index as code_index
from graftwork.code.facts import file_id, symbol_id
from graftwork.code.index import Index, exact
from graftwork.code.index.roles import Role
from graftwork.code.index.segments import Numbers
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import CODE, PROJECT_DOCS, Node, Passage
from graftwork.search.hits import FIELDS, Hit, best_first, hit, summaries
from graftwork.search.scope import Scope
from graftwork.text.terms import stems
from graftwork.text.words import split

NAME = re.compile(r"-{0,2}\w+(?:(?:[-.]|::)\w+)*")
DOTTED = re.compile(r"[^\W\d_]\w*(?:(?:\.|::)\w+)+")
MARKS = "\"'`“”‘’ ()"
MOST_NAMES = 3
MOST_WORDS = 16
MOST_CANDIDATES = 5000
MOST_LISTED = 100
SHOWN_LINES = 3
SHOWN_CHARACTERS = 300
WORTH = {Role.CODE: 0.95, Role.MANIFEST: 0.9, Role.DOCS: 0.85, Role.EXAMPLE: 0.8, Role.TEST: 0.78, Role.CHANGELOG: 0.76}
LEAST_WORTH = 0.75
"""What a hit by the parts of a name can score at most, beside hits on the name itself."""
OTHER_SPELLING = 0.85
OTHERS_PER_HIT = 5
"""Lines in another spelling end the search later, since a file further on may have the very spelling."""
IN_A_QUESTION = 0.6
BY_LENGTH = {1: 0.3, 2: 0.5}
"""The weight of so few plain words. A line that has more of them in a row is most likely the very line wanted."""


class Lookup(NamedTuple):
    text: str
    weight: float
    """1 if it is all that was asked for, and distinctive."""
    loose: re.Pattern[str]
    """In any case, and with any marks between its parts."""


def with_lines(engine: Engine, query: str, scope: Scope, found: list[Hit], limit: int) -> list[Hit]:
    """The hits, joined by the functions, classes and files that have the query in their lines."""
    lookups = _lookups(query)
    if not lookups or CODE not in scope.spaces or not project.load(engine).code_version:
        return found
    index = code_index.current(engine)
    exact_hits = [one for lookup in lookups for one in _hits(index, lookup, scope, limit)]
    if exact_hits and lookups[0].weight == 1:
        found = [_after_exact(one, lookups[0]) for one in found]
    merged = {one["document_id"]: one for one in found}
    for one in reversed(best_first(exact_hits)):
        if other := merged.get(one["document_id"]):
            if other["score"] > one["score"] and lookups[0].weight < 1:
                continue
            one["score"] = max(one["score"], other["score"])
        merged[one["document_id"]] = one
    return best_first(merged.values())


def _lookups(query: str) -> list[Lookup]:
    whole = " ".join(query.split()).strip(MARKS)
    names = [name for name in dict.fromkeys(NAME.findall(whole)) if _is_identifier(name)]
    if names == [whole] or DOTTED.fullmatch(whole):
        return [_lookup(whole, 1)]
    size = len(split(whole))
    lookups = [_lookup(whole, BY_LENGTH.get(size, 1))] if 0 < size <= MOST_WORDS else []
    return lookups + [_lookup(name, IN_A_QUESTION) for name in names[:MOST_NAMES]]


def _is_identifier(word: str) -> bool:
    if not split(word):
        return False
    has_hump = any(len(split(part)) > 1 for part in word.split("-"))
    return has_hump or word.startswith("--") or "_" in word or ("-" in word and word.istitle())


def _lookup(text: str, weight: float) -> Lookup:
    letters = r"[\W_]{0,4}".join(map(re.escape, split(text)))
    return Lookup(text, weight, re.compile(rf"(?<![^\W_])(?i:{letters})(?![^\W_])"))


def _after_exact(one: Hit, lookup: Lookup) -> Hit:
    """The symbol of that very name keeps its score, and so do items. The rest of the project goes below the lines."""
    about = one["metadata"]
    title = about["title"]
    if "path" not in about or lookup.loose.fullmatch(title) or lookup.loose.fullmatch(title.rpartition(".")[2]):
        return one
    return {**one, "score": round(one["score"] * LEAST_WORTH, 4)}


def _hits(index: Index, lookup: Lookup, scope: Scope, limit: int) -> Iterator[Hit]:
    """Files are read in order of worth, until they have given enough hits."""
    spelt = exact.whole(lookup.text, ignore_case=" " in lookup.text)
    count = 0.0
    for file, candidates in _by_file(index, lookup, scope):
        lines = [line - int(index.starts[file]) + 1 for line in exact.matching(index, candidates, lookup.loose)]
        texts = index.texts([file])[file]
        for node, own in _by_owner(index, file, lines, scope) if lines else ():
            as_spelt = [line for line in own if spelt.search(texts[line - 1])]
            score = lookup.weight * WORTH.get(Role(index.roles[file]), LEAST_WORTH)
            score *= 1 if as_spelt else OTHER_SPELLING
            space = CODE if index.is_code[file] else PROJECT_DOCS
            yield _hit(node, space, as_spelt or own, texts, score)
            count += 1 if as_spelt else 1 / OTHERS_PER_HIT
        if count > limit:
            return


def _by_file(index: Index, lookup: Lookup, scope: Scope) -> list[tuple[int, Numbers]]:
    lines = exact.candidates(index, lookup.text) if " " not in lookup.text else index.lines_with(stems(lookup.text))
    if scope.ids is not None:
        in_scope = np.array([file_id(path) in scope.ids for path in index.paths])
        lines = lines[in_scope[index.files_of(lines)]]
    if scope.where.labels and "File" not in scope.where.labels:
        lines = lines[index.is_code[index.files_of(lines)]]
    files = index.files_of(exact.by_role(index, lines)[:MOST_CANDIDATES]).tolist()
    return [(file, index.in_file(lines, file)) for file in dict.fromkeys(files)]


def _by_owner(index: Index, file: int, lines: list[int], scope: Scope) -> Iterator[tuple[Node, list[int]]]:
    """Each line goes to the innermost symbol around it that passes the filters, or else to the file."""
    path = index.paths[file]
    owners = list(summaries(index.store, [file_id(path)], scope.without_ids).values())
    if index.is_code[file]:
        symbols = index.store.select(
            scope.without_ids.having("id", "prefix", [symbol_id(path, "")]), fields=[*FIELDS, "end_line"]
        )
        owners += sorted(symbols, key=lambda node: (node.props["line"], -node.props["end_line"]))
    held = defaultdict[int, list[int]](list)
    for line in lines:
        around = [at for at, node in enumerate(owners) if _spans(node, line)]
        if around:
            held[around[-1]].append(line)
    return ((owners[at], own) for at, own in held.items())


def _spans(node: Node, line: int) -> bool:
    return node.label == "File" or bool(node.props["line"] <= line <= node.props["end_line"])


def _hit(node: Node, space: str, lines: Sequence[int], texts: Sequence[str], score: float) -> Hit:
    shown = "\n".join(texts[line - 1].strip()[:SHOWN_CHARACTERS] for line in lines[:SHOWN_LINES])
    one = hit(node, Passage(node.id, 0, space, "", shown, f"line {lines[0]}"), score)
    one["content"] = shown
    one["metadata"] |= {"line": lines[0], "match_line": lines[0], "lines": list(lines[:MOST_LISTED])}
    return one
