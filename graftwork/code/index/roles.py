"""What a file's lines are worth as a sign of what the project does, by the file's path."""

import re
from enum import IntEnum

from graftwork.code.dependencies.lockfiles import LOCKFILE
from graftwork.code.kinds import DOCUMENT, MANIFEST, is_test, kind_of

EXAMPLE_PATH = re.compile(r"(?:docs?|examples?|samples?|benchmarks?|scripts)/|.*/examples?/")
CHANGELOG_PATH = re.compile(r"(?i)(?:^|/)(?:change(?:log|s)|history|news|releases?|release[_-]?notes|whats-?new)\b")
WISHES_PATH = re.compile(
    r"(?i)(?:^|/)(?:todo|roadmap|ideas|backlog|wishlist|proposals?|rfcs?|contributing|authors|contributors)\b"
)


class Role(IntEnum):
    """In the order in which they are cited."""

    CODE = 0
    DOCS = 1
    MANIFEST = 2
    CHANGELOG = 3
    EXAMPLE = 4
    TEST = 5
    ASIDE = 6
    """A document about something other than what the product does: plans, proposals, people, or a test's input."""


def role_of(path: str) -> Role:
    kind = kind_of(path)
    if is_test(path):
        return Role.ASIDE if kind in (DOCUMENT, MANIFEST, LOCKFILE) else Role.TEST
    if kind in (MANIFEST, LOCKFILE):
        return Role.MANIFEST
    if kind != DOCUMENT:
        return Role.EXAMPLE if EXAMPLE_PATH.match(path) else Role.CODE
    if WISHES_PATH.search(path):
        return Role.ASIDE
    return Role.CHANGELOG if CHANGELOG_PATH.search(path) else Role.DOCS
