"""Parses a file and runs its language's query. `languages.description` says what the captures mean."""

import re
from collections import defaultdict

from tree_sitter import Node, Parser, QueryCursor

from graftwork.code.languages.description import Language

Captures = dict[str, list[Node]]
ROLES = (
    *("class", "function", "extension", "namespace", "closure", "bind", "assign", "field", "receiver"),
    *("call", "invocation", "use", "return", "yield", "base", "decorator", "comment", "statement"),
    *("new", "macro", "keyword"),
)
MOST_NESTING = 200
"""Syntax deeper than this is passed over, which keeps the query's time linear."""


class Matches:
    """The query's matches, by their main capture."""

    def __init__(self, language: Language, source: bytes) -> None:
        if language.noise:
            source = re.sub(language.noise, lambda noise: b" " * len(noise[0]), source)
        self.root = Parser(language.syntax).parse(source).root_node
        self.of: dict[str, list[Captures]] = defaultdict(list)
        cursor = QueryCursor(language.compiled, match_limit=4096)
        cursor.set_max_start_depth(MOST_NESTING)
        lists: dict[int, list[Captures]] = {}
        for pattern, captures in cursor.matches(self.root):
            if pattern not in lists:
                lists[pattern] = self.of[next(role for role in ROLES if role in captures)]
            lists[pattern].append(captures)

    def nodes(self, role: str) -> list[Node]:
        return [captures[role][0] for captures in self.of[role]]
