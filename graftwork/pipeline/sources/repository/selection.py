"""Which of a repository's files tell what it can do, and how many of those are read. It goes by names and sizes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from graftwork.code import listing
from graftwork.code.kinds import is_test
from graftwork.code.languages import language_name
from graftwork.pipeline.excerpts import Role
from graftwork.pipeline.sources.repository.snapshot import File

MOST_FILES: dict[Role, int] = {"changelog": 2, "docs": 60, "api": 140}
LARGEST_FILE = 1_000_000
MOST_BYTES = 6_000_000
SMALLEST_MODULE = 200
NOUNS: dict[Role, str] = {"changelog": "changelogs", "docs": "pages of docs", "api": "modules"}
README = re.compile(r"(?i)(docs/)?readme(\.(md|markdown|rst|txt|adoc|org))?")
CHANGELOG = re.compile(
    r"(?i)(?:[^/]+/){0,2}(?:change(?:log|s)|history|news|release[_-]?notes|whats-?new)(?:\.(?:mdx?|rst|txt))?"
)
PAGE = re.compile(r"(?i).*\.(?:mdx?|markdown|rst)|(?:.*/)?docs?/.*\.txt")
DOCS_FOLDER = re.compile(r"(?i)(?:^|/)(?:docs?|documentation|guides?|manual|book|wiki)/")
TEACHES = re.compile(
    r"(?i)(?:^|[/_. -])(?:tutorials?|intro(?:duction)?|quick[_-]?start|getting[_-]?started|first[_-]steps|examples?"
    r"|samples?|demos?|recipes|cookbook|faq|frequently|\w*install\w*|prerequisites|deploy(?:ment|ing)?|troubleshooting"
    r"|docker|upgrad\w+|migrat(?:ion|ing)|terminology|glossary|architecture)(?=[/_. -])"
)
HOUSEKEEPING = re.compile(
    r"(?i)(?:^|[/_. -])(?:contribut\w+|licen[cs]e|conduct|authors|credits|releases?|policy|roadmap|todo|deprecat\w+"
    r"|blog|community|governance|sponsors?|(?:issue|request)_template|versioned|rfcs?|proposals?|adrs?"
    r"|internals?|changelog|dev|develop(?:ers?|ment)|agents|claude|gemini|requirements|third[_-]party)(?=[/_. -])"
    r"|^security\.|(?:^|/)(?:i18n|locales?|translations?)/"
)
TRANSLATED = re.compile(r"(?i)[/_.-](?:ar|de|es|fa|fr|it|ja|ko|nl|pl|pt|ru|tr|uk|vi|zh)(?:[_-][a-z]{2,4})?(?:/|\.\w+$)")
BESIDE_PRODUCT = re.compile(
    r"(?i)(?:^|/)(?:docs?|website|site|(?:[\w.-]*[_-])?(?:examples?|samples?|demos?|bench(?:es|marks?)?|templates?)"
    r"|scripts|tools|tests?|testing|fixtures|migrations|i18n|locales?|static|dist|build|fuzz)/"
    r"|(?:^|/)(?:setup|conf|noxfile|__main__)\.py$|\.(?:config|min|pb|test-d)\.\w+$"
)
BUNDLED = re.compile(r"(?i)((?:libs?|deps|ext|extern(?:al)?s?)/(?:[^/]+/){1,2}?)(?:licen[cs]es?|copying)\b")
"""A library that has a licence of its own is someone else's work."""
INNER = re.compile(r"(?i)(?:^|/)_?(?:internal|private|utils?|helpers?|common|compat|errors?|exceptions?|types)[/.]")


class Selection(NamedTuple):
    roles: dict[str, Role]
    """The files to read, the most telling first."""
    left_out: list[str]


def select(files: Mapping[str, File]) -> Selection:
    """The README is not among them, since the repository's own item holds it."""
    wanted, passed_over = _by_role(files)
    roles: dict[str, Role] = {}
    bytes_left = MOST_BYTES
    for role, most in MOST_FILES.items():
        for rank, path in enumerate(sorted(wanted[role], key=lambda path: _precedence(path, files[path]))):
            if rank >= most:
                passed_over[f"{NOUNS[role]} beyond the first {most}"] += 1
            elif files[path].size > bytes_left:
                passed_over[f"{NOUNS[role]} beyond {MOST_BYTES // 10**6} MB in all"] += 1
            else:
                roles[path] = role
                bytes_left -= files[path].size
    return Selection(roles, [f"Not read: {what} ({count:,})." for what, count in sorted(passed_over.items())])


def _by_role(files: Mapping[str, File]) -> tuple[defaultdict[Role, list[str]], Counter[str]]:
    """The files that are worth reading, and how many of each kind are passed over though a user might expect them."""
    wanted = defaultdict[Role, list[str]](list)
    passed_over = Counter[str]()
    readme = readme_among(files)
    bundled = tuple({found[1] for path in files if (found := BUNDLED.match(path))})
    for path, file in files.items():
        role = None if path == readme or path.startswith(bundled) else _role_of(path, file)
        if role == "docs" and TEACHES.search(path):
            passed_over["tutorials, examples and guides to installing or upgrading"] += 1
        elif role and file.size > LARGEST_FILE:
            passed_over[f"files of more than {LARGEST_FILE // 10**6} MB"] += 1
        elif role:
            wanted[role].append(path)
    return wanted, passed_over


def readme_among(paths: Iterable[str]) -> str | None:
    return min(filter(README.fullmatch, paths), key=lambda path: ("/" in path, path), default=None)


def is_aside(path: str) -> bool:
    """Whether it is a test, hidden, or someone else's work."""
    return is_test(path) or any(part[:1] == "." or part in listing.VENDOR_FOLDERS for part in path.split("/"))


def _role_of(path: str, file: File) -> Role | None:
    if is_aside(path):
        return None
    if language_name(path):
        is_stub = 0 < file.size < SMALLEST_MODULE
        return None if is_stub or BESIDE_PRODUCT.search(path) else "api"
    if TRANSLATED.search(path):
        return None
    if CHANGELOG.fullmatch(path):
        return "changelog"
    if not PAGE.fullmatch(path) or HOUSEKEEPING.search(path):
        return None
    is_beside_code = path.count("/") <= 1 or (path.count("/") == 2 and path.startswith(("packages/", "crates/")))
    return "docs" if DOCS_FOLDER.search(path) or is_beside_code else None


def _precedence(path: str, file: File) -> tuple[bool, int, str]:
    """What is nearer the top and longer comes first. Sizes count roughly, so that an edit seldom changes the order."""
    return bool(INNER.search(path)), path.count("/") - min(file.size, 1 << 15).bit_length(), path
