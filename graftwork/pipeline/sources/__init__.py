"""Sources: which reader a target needs, and running it. A reader is one module with `read(ref, engine)`.

Keys of `Ref.data` that several readers share:

- `via`: the URL was not typed, so robots.txt applies, and it may be private only on this host and port.
- `leaf`: it was found in a folder or behind a link, so the lists of links in it are not followed.
- `as`: the kind that the user says it is.
- `group`: the pack, feed or list that it came through.
- `fresh`: read it even if it has not changed.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, clean
from graftwork.errors import SourceError, StoreError, TransientError, UsageError, reason
from graftwork.pipeline.sources import files, ids, receipts, x

CONTENT_KINDS = ("bookmarks", "document", "feed", "opml", "page", "sitemap", "urls")
KINDS = {*CONTENT_KINDS, "crawl", "folder", "pack", "records", "repository", "x"}
SYNONYMS = {"documents": "folder", "docs": "folder", "repo": "repository"}
GIT_URL = re.compile(r"(?i)(?:git|ssh|file)://.+|\w[\w.-]*@\w[\w.-]*:.+|https?://[^?#]+\.git/?")
FORGE = re.compile(r"(?i)https://(?:gitlab\.com|codeberg\.org|bitbucket\.org|git\.sr\.ht)/~?[\w.-]+/[\w.-]+/?")
LARGEST_HASHED = 1 << 30


def discover(engine: Engine, target: str, kind: str | None = None) -> Ref:
    """The reference for something that the caller has named."""
    kind = SYNONYMS.get(kind or "", kind)
    if kind and kind not in KINDS:
        raise UsageError(f"--as takes one of: {', '.join(sorted(KINDS))}")
    if not (target := target.strip()):
        raise SourceError("the target is empty")
    if clean(target) != target:
        raise SourceError("its name is not valid UTF-8")
    scheme, colon, rest = target.partition(":")
    scheme = scheme.lower() if colon else ""
    if kind in (None, "x") and (ref := x.discover_name(target)):
        return ref
    if scheme in ("arxiv", "github"):
        if not rest.strip():
            raise SourceError(f"write what to search for after {scheme}:")
        return Ref(scheme, f"{scheme}:{rest.strip()}", remote=True)
    if scheme == "crawl":
        kind, target = "crawl", rest
    if ids.is_web(target) or GIT_URL.fullmatch(target):
        return _named_url(target, kind)
    if "://" in target:
        raise SourceError("it is not a valid http, https or git address")
    from graftwork.pipeline.sources import local

    return local.bundled(rest) if scheme == "pack" else local.named(engine, files.readable(engine, target), kind)


def _named_url(url: str, kind: str | None) -> Ref:
    if kind in CONTENT_KINDS:
        return Ref("web", url, remote=True, data={"as": kind})
    if kind == "crawl":
        return Ref("crawl", url, remote=True)
    if kind not in (None, "repository"):
        raise SourceError(f"a URL cannot be read as {kind}")
    if GIT_URL.fullmatch(url) or ((kind or FORGE.fullmatch(url)) and not ids.github_repository(url)):
        return Ref("git", url, remote=True)
    return web_ref(url)


def web_ref(url: str, discovered: bool = False, data: Mapping[str, Any] = {}, typed: bool = False) -> Ref:
    """A reference to whatever is at a URL. A discovered one gives one item at most, and counts as not `typed`."""
    if "as" not in data and (post := x.discover_name(url)):
        return replace(post, discovered=discovered)
    if ids.arxiv_paper(url) or ids.github_repository(url):
        return Ref("arxiv" if ids.arxiv_paper(url) else "github", url, True, discovered, group_in(data))
    return Ref("web", url, True, discovered, ({"via": "", "leaf": True} if discovered and not typed else {}) | {**data})


def link_ref(engine: Engine, parent: Ref, url: str, data: Mapping[str, Any] = {}) -> Ref:
    """A reference to a link that was found in `parent`."""
    via = "" if engine.actor.remote else parent.data.get("via", ids.host_of(parent.location) if parent.remote else "")
    options = {"via": via, "leaf": True, **group_in(parent.data), **data}
    is_special = ids.is_web(url) and not data.get("crawl")
    return web_ref(url, parent.discovered, options) if is_special else Ref("web", url, True, parent.discovered, options)


def as_group(ref: Ref) -> Ref:
    """The reference to a list, marked so that all that is read through it can be forgotten together."""
    return replace(ref, data=ref.data | {"group": ids.url_id(ref.location) if ref.remote else ref.location})


def group_in(data: Mapping[str, Any]) -> dict[str, str]:
    return {"group": data["group"]} if "group" in data else {}


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    """A reference may have waited in a queue, so what its caller may read is checked here, and not only before."""
    path = None if ref.remote else files.readable(engine, ref.location)
    if path and path.is_file() and path.stat().st_size <= LARGEST_HASHED:
        yield from receipts.once(engine, ref, files.content_hash(path), _read(ref, engine))
    else:
        yield from _read(ref, engine)


def attempt(ref: Ref, engine: Engine) -> Iterator[Found]:
    """As `read`, but a failure of this reference alone is an outcome."""
    try:
        yield from read(ref, engine)
    except (StoreError, UsageError):
        raise
    except Exception as error:
        yield Outcome("failed", ref.location, reason(error), transient=isinstance(error, TransientError))


def _read(ref: Ref, engine: Engine) -> Iterator[Found]:
    if "note" in ref.data:
        yield Outcome("skipped", ref.location, ref.data["note"], times=0)
    yield from import_module(f"{__name__}.{ref.kind}").read(ref, engine)
