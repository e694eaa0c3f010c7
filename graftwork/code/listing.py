"""The files of a folder as git sees them."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from graftwork.code import tracked
from graftwork.code.patterns import Patterns
from graftwork.errors import reason

NEVER_LISTED = {".git", ".hg", ".svn", ".jj", ".graftwork", "__pycache__"}
VENDOR_FOLDERS = {
    *("node_modules", "bower_components", "site-packages", "Pods"),
    *("vendor", "_vendor", "vendored", "_vendored", "third_party", "third-party", "thirdparty", "3rdparty"),
}
KEY_FILE = re.compile(
    r"(?i)\.env([._~-].*)?|\.envrc|\.(flaskenv|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)"
    r"|id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?"
    r"|credentials(\.json)?|.*\.(env|pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|tfvars|tfstate)"
)
VENDORED = "it is vendored"
HIDDEN = "it is hidden"
GENERATED = "it is generated"
KEYS = "it may hold keys, so it is never read"
LINK = "it is a link or a special file"
ATTRIBUTES = {"linguist-vendored": VENDORED, "linguist-generated": GENERATED}


class Listed(NamedTuple):
    path: str
    """Relative to the root, with forward slashes."""
    skipped: str = ""
    """Why it should not be read, if so."""
    failed: str = ""
    """Why this folder could not be listed, if so. The listing is then incomplete."""


class Rules(NamedTuple):
    """The patterns of one file. A listed path is made relative to that file's folder by `above + path[below:]`."""

    patterns: Patterns
    below: int = 0
    above: str = ""
    skipped: str = ""
    """The reason that a match gives. With none, a match is ignored altogether."""


class Folder(NamedTuple):
    """A folder that is yet to be listed, with what it inherits."""

    path: str
    rules: list[Rules]
    skipped: str
    checkout: str | None
    """The folder whose index counts, if any does."""
    is_ignored: bool = False
    """In an ignored folder only tracked files are listed."""


def files(root: Path) -> Iterator[Listed]:
    """Every file under `root` that git would not ignore, in a fixed order. Links are never followed."""
    top = next((folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), None)
    tracked_in = cache(lambda checkout: tracked.despite_rules(root / checkout))
    waiting = [Folder("", _outer_rules(root, top), "", "") if top else Folder("", [], "", None)]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(os.path.join(root, folder.path)) as found:
                entries = {entry.name: entry for entry in found}
        except OSError as error:
            yield Listed(folder.path or "./", folder.skipped, "" if folder.skipped else reason(error))
            continue
        listed, folders = _contents(_with_own_rules(root, folder, entries), entries, tracked_in)
        yield from listed
        waiting += reversed(folders)


def _with_own_rules(root: Path, folder: Folder, names: Collection[str]) -> Folder:
    path = folder.path
    if path and ("pyvenv.cfg" in names or "conda-meta" in names):
        folder = folder._replace(skipped=VENDORED)
    rules = folder.rules
    if path and ".git" in names:  # a submodule or another repository, which has its own ignore rules
        own = [one._replace(below=len(path)) for one in _outer_rules(root / path, root / path)]
        rules = own + [one for one in rules if one.skipped]
        folder = folder._replace(checkout=path, is_ignored=False)
    if ".gitignore" in names:
        rules = [*_rules(_lines(root / path / ".gitignore"), below=len(path)), *rules]
    if ".gitattributes" in names:
        rules = [*_attribute_rules(_lines(root / path / ".gitattributes"), len(path)), *rules]
    return folder._replace(rules=rules)


def _contents(
    folder: Folder, entries: Mapping[str, os.DirEntry[str]], tracked_in: Callable[[str], set[str]]
) -> tuple[list[Listed], list[Folder]]:
    above, rules, inherited, checkout, in_ignored = folder
    listed = []
    folders = []
    for name in sorted(entries.keys() - NEVER_LISTED):
        entry = entries[name]
        is_folder = entry.is_dir(follow_symlinks=False)
        path = f"{above}{name}/" if is_folder else above + name
        is_ignored = in_ignored or bool(rules and _matches(rules, path))
        if is_ignored and (checkout is None or path[len(checkout) :] not in tracked_in(checkout)):
            continue
        skipped = inherited or (HIDDEN if name[0] == "." else "")
        if is_folder:
            folders.append(Folder(path, rules, VENDORED if name in VENDOR_FOLDERS else skipped, checkout, is_ignored))
        else:
            listed.append(_file(path, entry, rules, skipped))
    return listed, folders


def _file(path: str, entry: os.DirEntry[str], rules: list[Rules], skipped: str) -> Listed:
    if not path.isprintable():
        return Listed(ascii(path)[1:-1], "its name is not printable text")
    if not entry.is_file(follow_symlinks=False):
        return Listed(path, LINK)
    if KEY_FILE.fullmatch(entry.name):
        return Listed(path, KEYS)
    return Listed(path, _as_marked(rules, path, skipped))


def _as_marked(rules: list[Rules], path: str, skipped: str) -> str:
    """An attribute gives a reason to skip a file, or takes that reason away."""
    for why in ATTRIBUTES.values() if rules else ():
        if is_marked := _matches(rules, path, why):
            return why
        if is_marked is False and skipped == why:
            skipped = ""
    return skipped


def _matches(rules: list[Rules], path: str, skipped: str = "") -> bool | None:
    """The nearest file that has a pattern for the path decides."""
    for patterns, below, above, gives in rules:
        if gives == skipped and (verdict := patterns.verdict(above + path[below:])) is not None:
            return verdict
    return None


def _outer_rules(root: Path, top: Path) -> list[Rules]:
    """What applies from above the root: the enclosing repository's ignore files, and the user's own."""
    sources = [(folder / ".gitignore", folder) for folder in root.parents if folder.is_relative_to(top)]
    sources += [(_git_folder(top) / "info/exclude", top), (_users_ignore_file().resolve(), top)]
    rules = []
    for file, folder in sources:
        rules += _rules(_lines(file), above="".join(f"{part}/" for part in root.relative_to(folder).parts))
    # A folder that the user names is wanted, even where the repository around it ignores it whole.
    return [] if root != top and _matches(rules, "") else rules


def _git_folder(top: Path) -> Path:
    """In a submodule or a linked work tree, `.git` is a file that names it."""
    folder = top / "".join(_lines(top / ".git") or [".git"]).removeprefix("gitdir: ")
    return folder / "".join(_lines(folder / "commondir"))


def _users_ignore_file() -> Path:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    for line in [*_lines((Path.home() / ".gitconfig").resolve()), *_lines((config / "config").resolve())]:
        if named := re.match(r'(?i)\s*excludesfile\s*=\s*"?([^"#;]+)', line):
            return Path(os.path.expanduser(named[1].strip()))
    return config / "ignore"


def _attribute_rules(lines: list[str], below: int) -> Iterator[Rules]:
    for attribute, skipped in ATTRIBUTES.items():
        signs = {attribute: "", f"{attribute}=true": "", f"-{attribute}": "!", f"{attribute}=false": "!"}
        marked = []
        for words in map(str.split, lines):
            marked += [signs[word] + words[0] for word in words[1:] if word in signs]
        yield from _rules(marked, below, skipped=skipped)


def _lines(file: Path) -> list[str]:
    is_plain = os.path.isfile(file) and not file.is_symlink()
    return file.read_text("utf-8-sig", errors="replace").splitlines() if is_plain else []


def _rules(lines: list[str], below: int = 0, above: str = "", skipped: str = "") -> list[Rules]:
    patterns = [line for line in lines if line.strip() and line[0] != "#"]
    return [Rules(Patterns(patterns), below, above, skipped)] if patterns else []
