"""Which of the project's files are wanted, and which of those may have changed. It opens none of them."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from graftwork.code import listing
from graftwork.code.coverage import unread_language
from graftwork.code.dependencies import lockfiles
from graftwork.code.facts import VERSION
from graftwork.code.kinds import DOCUMENT, OTHER, kind_of
from graftwork.code.languages import language_name
from graftwork.code.layout import folder_of
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import file_item_id
from graftwork.errors import reason

SETTLED_NANOSECONDS = 2 * 10**9
"""A file written more recently could change again without its times showing it."""
OWN_DOCUMENT = re.compile(r"(?i)^[^/]*$|(?:^|/)(?:readme[^/]*$|(?:docs?|documentation)/)")
APART = "it is a document apart from the code and docs; `graftwork ingest FOLDER` reads those as outside material"
OUTSIDE = "it is stored as outside material"

Seen = Mapping[str, list[str]]
"""For each path: its stamp when it was last read, and then its fingerprint and why it was skipped."""


@dataclass(frozen=True)
class CodeSettings:
    SECTION: ClassVar[str] = "code"
    max_file_bytes: int = 2_000_000


@dataclass
class Survey:
    stamps: dict[str, str] = field(default_factory=dict)
    """Of each wanted file. An empty one matches nothing."""
    sizes: dict[str, int] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    unread: dict[str, int] = field(default_factory=dict)
    """How many of the skipped files are code, by language."""
    failed: dict[str, str] = field(default_factory=dict)
    """Files and folders that could not be looked at. What is stored of them stays."""

    @property
    def is_empty(self) -> bool:
        """Files such as `.gitignore` and `.env` aside."""
        return not self.stamps and self.skipped.keys() <= {listing.HIDDEN, listing.KEYS}

    def gone(self, stored: Iterable[str]) -> list[str]:
        """Those of the stored files that are no longer wanted."""
        return [path for path in stored if path not in self.stamps and self.is_gone(path)]

    def is_gone(self, path: str) -> bool:
        unseen = tuple(failed.removeprefix("./") for failed in self.failed)
        return path not in self.stamps and not path.startswith(unseen)

    def stale(self, seen: Seen, stored: Mapping[str, str]) -> list[str]:
        """The files to read, given the fingerprints in the store."""
        return [
            path
            for path, stamp in self.stamps.items()
            if not stamp or seen.get(path, ())[:2] != [stamp, stored.get(path, "")]
        ]


def survey(engine: Engine, root: Path) -> Survey:
    found = Survey()
    most_bytes = engine.settings.read(CodeSettings).max_file_bytes
    settled = time.time_ns() - SETTLED_NANOSECONDS
    store_folder = Path(engine.location)
    own = f"{store_folder.relative_to(root).as_posix()}/" if store_folder.is_relative_to(root) else "/"
    above = os.path.join(root, "")
    for path, skipped, failed in listing.files(root):
        if skipped == listing.GENERATED and lockfiles.is_lockfile(path):  # as every lockfile is
            skipped = ""
        if failed:
            found.failed[path] = failed
        elif path.startswith(own):
            continue
        elif skipped:
            found.skipped[skipped] += 1
        elif kind_of(path):
            _add_wanted(found, above, path, most_bytes, settled)
        else:
            _add_other(found, path)
    for path, why in _outside_documents(engine, root, list(found.stamps)).items():
        found.skipped[why] += 1
        del found.stamps[path]
    return found


def _add_wanted(found: Survey, above: str, path: str, most_bytes: int, settled: int) -> None:
    try:
        status = os.stat(above + path)
    except OSError as error:
        found.failed[path] = reason(error)
        return
    if status.st_size > most_bytes and lockfiles.is_lockfile(path):
        most_bytes = max(most_bytes, lockfiles.MOST_BYTES)
    if status.st_size > most_bytes:
        found.skipped[too_large(most_bytes)] += 1
        return
    is_settled = status.st_mtime_ns < settled
    found.stamps[path] = f"{VERSION} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if is_settled else ""
    found.sizes[path] = status.st_size


def _add_other(found: Survey, path: str) -> None:
    found.skipped[OTHER] += 1
    language = unread_language(path)
    if language and not path.endswith(".gradle.kts"):
        found.unread[language] = found.unread.get(language, 0) + 1


def too_large(most_bytes: int) -> str:
    return f"it is over {most_bytes:,} bytes (the setting code.max_file_bytes)"


def _outside_documents(engine: Engine, root: Path, paths: list[str]) -> dict[str, str]:
    """A paper that is kept in the project's folder must not shape the profile, or it would match itself."""
    first = Path(project.first_path(engine, str(root)))
    code = set()
    documents = {}
    for path in paths:
        if language_name(path):
            code.add(folder_of(path))
        elif kind_of(path) == DOCUMENT:
            documents[file_item_id(str(first / path))] = path
    apart = [path for path in documents.values() if not OWN_DOCUMENT.search(path) and folder_of(path) not in code]
    return dict.fromkeys(apart, APART) | {documents[id]: OUTSIDE for id in engine.store.owners(documents)}
