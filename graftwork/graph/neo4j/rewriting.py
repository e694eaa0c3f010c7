"""Rewrites a user's query so that it sees the graph, and nothing of the bookkeeping that shares its database.

Each node pattern that could match a bookkeeping node is given the label `_Node`. This reads only as much of Cypher as
that needs. A query that it misreads is stopped by the check of its plan, in `reading.py`.
"""

import re
from collections.abc import Iterator

from graftwork.graph import cypher
from graftwork.graph.flat import HIDDEN

BOOKKEEPING = ("_Passage", "_Owner", "_State", "_Waiting", "_Lock")
TOKEN = re.compile(rf"{cypher.TEXT}|(?:`[^`]*`)+|\$?\w+|\S", re.DOTALL)
CLOSING = {"(": ")", "[": "]", "{": "}"}
SUBQUERIES = {"EXISTS", "COUNT", "COLLECT"}
CLAUSES = {
    *("CALL", "FILTER", "FINISH", "LET", "LIMIT", "MATCH", "NEXT", "OFFSET", "OPTIONAL", "ORDER", "RETURN"),
    *("SEARCH", "SKIP", "UNION", "UNWIND", "USE", "USING", "WHERE", "WITH"),
}

# No user writes any of these, so they can be taken out of the names of columns again.
LABEL = ":/*gw*/_Node "
LABEL_AND = " /*gw*/_Node&("
LABEL_AND_END = "/*gw*/)"
EACH_NAME = f"[{HIDDEN}name IN "
NAME_LISTS = {
    "LABELS": f" WHERE {HIDDEN}name <> '_Node']",
    "KEYS": f" WHERE NOT {HIDDEN}name STARTS WITH '{HIDDEN}']",
}
INSERTED = re.compile("|".join(map(re.escape, [LABEL, LABEL_AND, LABEL_AND_END, EACH_NAME, *NAME_LISTS.values()])))


def graph_only(query: str) -> str:
    return _Rewriter(query).rewritten()


def as_written(column: str) -> str:
    return INSERTED.sub("", column)


class _Rewriter:
    def __init__(self, query: str) -> None:
        self._query = query
        self._tokens = [token for token in TOKEN.finditer(query) if not token[0].startswith(("//", "/*"))]
        self._words = [token[0].upper() for token in self._tokens]
        self._ends = _bracket_ends(self._words)
        self._insertions: list[tuple[int, str]] = []

    def rewritten(self) -> str:
        for at in range(len(self._words)):
            self._visit(at)
        parts = []
        copied = 0
        for position, text in sorted(self._insertions, key=lambda insertion: insertion[0]):
            parts += [self._query[copied:position], text]
            copied = position
        return "".join(parts) + self._query[copied:]

    def _visit(self, at: int) -> None:
        word = self._words[at]
        before = self._word(at - 1)
        if before == ".":
            return
        if word == "MATCH" or (word == "{" and before in SUBQUERIES):
            self._patterns(at + 1, self._ends.get(at, len(self._words)))
        elif word in NAME_LISTS and self._word(at + 1) == "(" and at + 1 in self._ends:
            self._insert_before(at, EACH_NAME)
            self._insert_after(self._ends[at + 1], NAME_LISTS[word])

    def _patterns(self, start: int, stop: int) -> None:
        """Visit each node of the patterns that begin here."""
        for at in self._outermost(start, stop):
            word = self._words[at]
            if word in CLOSING.values() or (word in CLAUSES and self._word(at + 1) != "="):
                return
            if word != "(" or at not in self._ends:
                continue
            holds_a_path = self._word(at + 1) == "(" or self._word(at + 2) in ("=", "(")
            if holds_a_path and self._word(at + 1) not in (")", "WHERE", ":"):
                self._patterns(at + 1, self._ends[at])
            else:
                self._node(at + 1, self._ends[at])

    def _node(self, start: int, stop: int) -> None:
        """Between its brackets a node has a variable, labels, properties and a condition, each of them optional."""
        head = []
        for at in self._outermost(start, stop):
            is_parameter = len(self._words[at]) > 1 and self._words[at].startswith("$")
            if self._words[at] in ("{", "WHERE") or is_parameter:
                break
            head.append(at)
        last = self._ends.get(head[-1], head[-1]) if head else start - 1
        opener = next((at for at in head if self._words[at] in (":", "IS")), None)
        if opener is None:
            self._insert_after(last, LABEL)
        elif not all(map(self._is_plain, range(opener + 1, last + 1))):
            self._insert_after(opener, LABEL_AND)
            self._insert_after(last, LABEL_AND_END)

    def _is_plain(self, at: int) -> bool:
        """Whether a part of a label expression can only lead to nodes of the graph."""
        return self._words[at] not in ("!", "%", "$") and self._name(at) not in BOOKKEEPING

    def _outermost(self, start: int, stop: int) -> Iterator[int]:
        """The tokens of a range, without the insides of brackets."""
        at = start
        while at < stop:
            yield at
            at = self._ends.get(at, at) + 1

    def _word(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def _name(self, at: int) -> str:
        return self._tokens[at][0].strip("`")

    def _insert_before(self, at: int, text: str) -> None:
        self._insertions.append((self._tokens[at].start(), text))

    def _insert_after(self, at: int, text: str) -> None:
        self._insertions.append((self._tokens[at].end(), text))


def _bracket_ends(words: list[str]) -> dict[int, int]:
    """For each opening bracket, where it is closed."""
    ends = {}
    opened: list[int] = []
    for at, word in enumerate(words):
        if word in CLOSING:
            opened.append(at)
        elif opened and word == CLOSING[words[opened[-1]]]:
            ends[opened.pop()] = at
    return ends
