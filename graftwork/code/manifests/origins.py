"""Where a package comes from. The empty origin is the ecosystem's public registry, and any other is private."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

PATH = "a path or workspace"
REPOSITORY = "a repository or URL"
ORGANISATION = "the project's own organisation"
INDEX = "the index "

PUBLIC_REGISTRIES = {"pypi", "pytorch", "npmjs", "yarnpkg", "golang", "maven", "apache"}
"""The names of the public registries, which are also the names of their domains."""
PUBLIC_SUFFIX = re.compile(r"(?!lan|dev|int|loc)[a-z]{3}")
LOCAL = re.compile(r"[./~\\$]|[A-Za-z]:[\\/]|(?:file|link|workspace|portal):")


def named_index(name: str) -> str:
    return INDEX + name


def of_index(url: str) -> str:
    """The origin of a package that an index serves. Only the host is kept, never a password or a token."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        host = ""
    labels = host.split(".")
    is_registry = len(labels) > 1 and labels[-2] in PUBLIC_REGISTRIES and PUBLIC_SUFFIX.fullmatch(labels[-1])
    if is_registry and labels[0] != "test":
        return ""
    # A password with a slash in it makes the user's name look like the host.
    is_certain = host and "@" not in url.partition(host)[2].replace("/@", "/")
    return named_index(host if is_certain else "that is configured")


def of_indexes(urls: Iterable[str]) -> str:
    """The origin of a package that any of these indexes may serve."""
    return combined(map(of_index, urls))


def combined(index_origins: Iterable[str]) -> str:
    names = sorted({name for origin in index_origins for name in indexes_in(origin)})
    return named_index(", ".join(names)) if names else ""


def indexes_in(origin: str) -> list[str]:
    return origin.removeprefix(INDEX).split(", ") if origin.startswith(INDEX) else []


def of_location(location: str) -> str:
    """The origin of a package that is named by a path or a URL."""
    return PATH if LOCAL.match(location) else REPOSITORY
