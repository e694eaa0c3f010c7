"""An outside repository at one commit, wherever it is kept."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from graftwork.code import manifests
from graftwork.code.secrets import mask
from graftwork.errors import SourceError
from graftwork.pipeline.sources.ids import site_of

FILE_PAGES = {"github.com": "blob", "gitlab.com": "-/blob", "codeberg.org": "src/commit"}
"""What stands between a repository's address and the commit, in the address of a file."""
LARGEST_MANIFEST = 200_000
UTF16_MARKS = b"\xff\xfe", b"\xfe\xff"


class File(NamedTuple):
    size: int
    version: str = ""
    """Git's hash of it, where that is known without reading it."""


@dataclass(frozen=True)
class Snapshot:
    id: str
    name: str
    source: str
    files: Mapping[str, File]
    """Ordinary files only: no links, and no submodules."""
    read: Callable[[str], bytes]
    commit: str | None = None
    committed: Mapping[str, str] | None = None
    """For a folder, whose files may have been edited since the commit: git's hash of each in that commit."""
    url: str | None = None
    is_complete: bool = True
    """Whether `files` lists them all."""
    package: str = ""
    """The name in its manifest. A folder may be called anything."""

    @property
    def product(self) -> str:
        return f"{self.name} {self.package}".strip()

    def with_package(self) -> "Snapshot":
        """For a repository whose files cost nothing to read."""
        for path in sorted(self.files):
            if "/" not in path and manifests.is_manifest(path) and self.files[path].size <= LARGEST_MANIFEST:
                with suppress(SourceError, OSError):
                    if name := manifests.declaration(path, text_of(self.read(path))).name:
                        return replace(self, package=name)
        return self

    def commit_of(self, path: str, version: str) -> str | None:
        """The commit at which this version of the file can be cited."""
        return self.commit if self.committed is None or self.committed.get(path) == version else None

    def url_of(self, path: str) -> str | None:
        if self.url and self.commit and (pages := FILE_PAGES.get(site_of(self.url))):
            return f"{self.url.rstrip('/').removesuffix('.git')}/{pages}/{self.commit}/{quote(path)}"
        return None


def version_of(data: bytes) -> str:
    """As git names a file's content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def text_of(data: bytes) -> str:
    """With plain line ends, and with secrets masked."""
    text = data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig", "replace")
    return mask(text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", ""))


def tree_entries(listing: bytes) -> dict[str, list[str]]:
    """For each ordinary file that `git ls-tree -z` lists: its hash, and any further column."""
    entries = {}
    for entry in listing.decode(errors="replace").split("\0"):
        columns, _, path = entry.partition("\t")
        if columns.startswith("100"):
            entries[path] = columns.split()[2:]
    return entries
