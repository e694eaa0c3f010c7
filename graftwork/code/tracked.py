"""The files that git tracks although an ignore rule matches them. To git, those are not ignored."""

import os
from pathlib import Path

from graftwork.code.git import git
from graftwork.code.layout import folders_above


def despite_rules(folder: Path) -> set[str]:
    """Those files and the folders above them, relative to `folder`. Empty where git is missing or refuses."""
    try:
        paths = os.fsdecode(git(folder, "ls-files", "-zci", "--exclude-standard")).split("\0")[:-1]
    except OSError:
        return set()
    return {*paths, *(above for path in paths for above in folders_above(path))}
