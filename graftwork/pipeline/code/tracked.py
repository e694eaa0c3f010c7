"""The files that git tracks although an ignore rule matches them. To git, those are not ignored."""

import os
from pathlib import Path

from graftwork.pipeline.code.layout import folders_above


def despite_rules(folder: Path) -> set[str]:
    """Those files and the folders above them, relative to `folder`. Empty where git is missing or refuses.

    `ls-files` only reads the index. The one program that a repository's config could have it start is the file
    system monitor, which is turned off, and with no protocol allowed a partial clone cannot start a fetch.
    """
    import subprocess

    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-c", "core.fsmonitor=false", "ls-files", "-zci", "--exclude-standard"],
            cwd=folder,
            env=environment | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
        )
    except FileNotFoundError:
        return set()
    paths = os.fsdecode(done.stdout).split("\0")[:-1]
    return {*paths, *(above for path in paths for above in folders_above(path))}
