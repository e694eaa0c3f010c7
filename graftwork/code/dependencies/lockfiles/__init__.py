"""The versions that a lockfile fixes. Its text is never stored, since its URLs may hold passwords."""

import re

from graftwork.code.manifests import MALFORMED, read_with
from graftwork.code.manifests.entries import Declaration
from graftwork.errors import SourceError

READERS = {
    r"uv\.lock": "python.uv",
    r"poetry\.lock": "python.poetry",
    r"pdm\.lock": "python.pdm",
    r"pylock(?:\.[\w-]+)?\.toml": "python.pylock",
    r"Pipfile\.lock": "python.pipenv",
    r"[\w.-]*constraints[\w.-]*\.txt|constraints/[\w.-]+\.txt|requirements[\w.-]*\.lock": "python.pins",
    r"package-lock\.json|npm-shrinkwrap\.json": "npm.package_lock",
    r"yarn\.lock": "yarn.yarn_lock",
    r"pnpm-lock\.yaml": "pnpm.pnpm_lock",
    r"Cargo\.lock": "cargo.cargo_lock",
}
NAMES = re.compile(f"(?:^|/)(?:{'|'.join(READERS)})$")
DOCUMENT = re.compile(r"(?:^|/)docs?/.*\.txt$")
"""A page about constraints, in docs that are written as .txt files."""
LOCKFILE = "lockfile"
MOST_BYTES = 50_000_000
CONFLICT = re.compile(r"(?m)^<{7} ")


def is_lockfile(path: str) -> bool:
    return NAMES.search(path) is not None and not DOCUMENT.search(path)


def locked(path: str, text: str) -> Declaration:
    if not text.strip():
        return Declaration("")
    if "<<<<<<< " in text and CONFLICT.search(text):
        raise SourceError("it holds a merge conflict")
    try:
        return read_with(READERS, __name__, path, text)
    except MALFORMED as error:
        # A parser's own message may quote a line, and so a password.
        place = re.search(r"\bline (\d+)", str(error))
        raise SourceError("it is not a valid lockfile" + (f" (line {place[1]})" if place else "")) from None
