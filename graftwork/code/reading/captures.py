"""Parses a file and runs its language's query. `languages.description` says what the captures mean."""

import re
from functools import cache

from tree_sitter import Node, Parser, QueryCursor

from graftwork.code.languages.description import Language, Naming

Captures = dict[str, list[Node]]
ROLES = (
    *("class", "function", "extension", "namespace", "closure", "bind", "assign", "field", "receiver"),
    *("call", "new", "macro", "invocation", "keyword", "use", "bare"),
    *("return", "yield", "base", "decorator", "comment", "statement"),
)
MOST_NESTING = 200
"""Syntax deeper than this is passed over, which keeps the query's time linear."""


class Matches:
    """The query's matches, by their main capture."""

    def __init__(self, language: Language, source: bytes) -> None:
        if language.repair:
            source = language.repair(source)
        self.root = Parser(language.syntax).parse(source).root_node
        self.of: dict[str, list[Captures]] = {role: [] for role in ROLES}
        cursor = QueryCursor(language.compiled, match_limit=4096)
        cursor.set_max_start_depth(MOST_NESTING)
        by_pattern = [self.of[role] for role in _roles(language)]
        for pattern, captures in cursor.matches(self.root):
            by_pattern[pattern].append(captures)
        if language.naming:
            self._name_functions(language.naming)

    def nodes(self, role: str) -> list[Node]:
        return [captures[role][0] for captures in self.of[role]]

    def _name_functions(self, naming: Naming) -> None:
        for captures in self.of["function"]:
            name, owner = (None, None) if "name" in captures else naming(captures["function"][0])
            if name:
                captures["name"] = [name]
            if owner:
                captures["owner"] = [owner]
        self.of["function"] = [captures for captures in self.of["function"] if "name" in captures]


@cache
def _roles(language: Language) -> list[str]:
    """The main capture of each pattern."""
    query = language.compiled
    roles = []
    for pattern in range(query.pattern_count):
        written = language.query[query.start_byte_for_pattern(pattern) : query.end_byte_for_pattern(pattern)]
        captures = re.findall(r"@(\w+)", written)
        roles.append(next(role for role in ROLES if role in captures))
    return roles
