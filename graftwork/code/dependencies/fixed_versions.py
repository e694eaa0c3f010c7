"""What the versions that fix a flaw say of the others, and which version fixes several flaws at once."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from graftwork.code.dependencies import versions
from graftwork.code.dependencies.versions import Span


class Flaw(NamedTuple):
    fix: str
    """The first version after the project's own that is free of it."""
    fixed: tuple[str, ...]
    """Those of every branch."""
    spans: tuple[Span, ...]

    def is_cleared_by(self, ecosystem: str, version: str) -> bool:
        is_affected = any(versions.within(ecosystem, version, span) for span in self.spans)
        return not is_affected and versions.within(ecosystem, version, Span(self.fix))


def lowest_clearing(ecosystem: str, flaws: Sequence[Flaw]) -> str:
    """The lowest version that is free of all the flaws or, if there is none, of the most.

    It may be above each flaw's own fix, since the branch that fixes one may still have another.
    """

    def cleared(version: str) -> int:
        return sum(flaw.is_cleared_by(ecosystem, version) for flaw in flaws)

    named = [version for flaw in flaws for version in (flaw.fix, *flaw.fixed)]
    return max(in_order(named, ecosystem), key=cleared)


def in_order(found: Iterable[str], ecosystem: str) -> list[str]:
    """The distinct versions among these, oldest first."""
    by_key = {versions.sort_key(ecosystem, version): version for version in found}
    return [by_key[key] for key in sorted(key for key in by_key if key is not None)]


def branches(ends: list[str], starts: list[str], ecosystem: str) -> tuple[Span, ...]:
    """One span for each fixed branch: fixes in 1.7.4 and 1.8.2 leave 1.7.5 safe and 1.8.1 affected."""
    spans = []
    previous = ""
    for end in ends:
        between = Span(previous, end, includes_lower=not previous)
        stated = [start for start in starts if versions.within(ecosystem, start, between)]
        if stated:
            spans.append(Span(stated[0], end))
        else:
            spans.append(Span(_next_branch(previous, end) if previous else "", end))
        previous = end
    return tuple(spans)


def _next_branch(previous: str, end: str) -> str:
    major, minor = map(int, re.findall(r"\d+", f"{previous}.0")[:2])
    end_major, end_minor = map(int, re.findall(r"\d+", f"{end}.0")[:2])
    if end_major > major:
        return f"{major + 1}.0"
    return f"{major}.{minor + 1}" if end_minor > minor else previous
