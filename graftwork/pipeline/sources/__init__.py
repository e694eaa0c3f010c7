"""Sources: which reader a target needs, and running it. A reader is one module with `read(ref, engine)`."""

import os
import platform
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from graftwork.access import policy
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, Remember, clean
from graftwork.core.project import first_path
from graftwork.errors import SourceError, StoreError, UsageError
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.pipeline.sources import files, ids, receipts, x

CONTENT_KINDS = ("bookmarks", "document", "feed", "opml", "page", "sitemap", "urls")
KINDS = {*CONTENT_KINDS, "crawl", "folder", "pack", "records", "repository", "x"}
SYNONYMS = {"documents": "folder", "docs": "folder", "repo": "repository"}
GIT_URL = re.compile(r"(?i)(?:git|ssh|file)://.+|\w[\w.-]*@\w[\w.-]*:.+|https?://[^?#]+\.git/?")
FORGE = re.compile(r"(?i)https://(?:gitlab\.com|codeberg\.org|bitbucket\.org|git\.sr\.ht)/~?[\w.-]+/[\w.-]+/?")
LARGEST_HASHED = 1 << 30
SAME_AS_TOOL = {"x.search": "x_search", "x.lookup": "browse_x_post"}


def discover(engine: Engine, target: str, kind: str | None = None) -> Ref:
    """The reference for something that the caller has named."""
    kind = SYNONYMS.get(kind or "", kind)
    if kind and kind not in KINDS:
        raise UsageError(f"--as takes one of: {', '.join(sorted(KINDS))}")
    if not (target := target.strip()):
        raise SourceError("the target is empty")
    if clean(target) != target:
        raise SourceError("its name is not valid UTF-8")
    if kind in (None, "x") and (ref := x.discover_name(target)):
        return ref
    if target == "deps" and not kind:
        from graftwork.pipeline.sources import deps

        return deps.reference(engine)
    return _by_scheme(engine, target, kind)


def _by_scheme(engine: Engine, target: str, kind: str | None) -> Ref:
    scheme, colon, rest = target.partition(":")
    scheme = scheme.lower() if colon else ""
    if scheme in ("arxiv", "github"):
        if not rest.strip():
            raise SourceError(f"write what to search for after {scheme}:")
        return Ref(scheme, f"{scheme}:{rest.strip()}", remote=True)
    if scheme == "crawl":
        kind = "crawl"
        target = rest
    if ids.is_web(target) or GIT_URL.fullmatch(target):
        return _named_url(target, kind)
    if "://" in target:
        raise SourceError("it is not a valid http, https or git address")
    from graftwork.pipeline.sources import local

    if scheme == "pack":
        return local.bundled(rest)
    return local.named(engine, files.readable(engine, target), kind)


def _named_url(url: str, kind: str | None) -> Ref:
    if kind in CONTENT_KINDS:
        return Ref("web", url, remote=True, read_as=kind)
    if kind == "crawl":
        return Ref("crawl", url, remote=True)
    if kind not in (None, "repository"):
        raise SourceError(f"a URL cannot be read as {kind}")
    is_repository = kind == "repository" or FORGE.fullmatch(url)
    if GIT_URL.fullmatch(url) or (is_repository and not ids.github_repository(url)):  # GitHub is read by its API
        return Ref("git", url, remote=True)
    return web_ref(url)


def web_ref(url: str, discovered: bool = False, *, typed: bool = False, read_as: str = "", group: str = "") -> Ref:
    """A reference to whatever is at a URL. A discovered one gives one item at most, unless it counts as `typed`."""
    if not read_as and (post := x.discover_name(url)):
        return replace(post, discovered=discovered)
    if ids.arxiv_paper(url):
        return Ref("arxiv", url, True, discovered, group=group)
    if ids.github_repository(url):
        return Ref("github", url, True, discovered, group=group)
    page = Ref("web", url, True, discovered, read_as=read_as, group=group)
    if discovered and not typed:
        return replace(page, via="", leaf=not read_as)
    return page


def link_ref(engine: Engine, parent: Ref, url: str, *, read_as: str = "", crawl: bool = False) -> Ref:
    """A reference to a link that was found in `parent`. It gives one item at most, unless it is read as a list."""
    if ids.is_web(url) and not crawl:
        special = web_ref(url, parent.discovered, read_as=read_as, group=parent.group)
        if special.kind != "web":
            return special
    page = Ref("web", url, True, parent.discovered, read_as=read_as, group=parent.group, crawl=crawl)
    return replace(page, via=_typed_host(engine, parent), leaf=not read_as)


def _typed_host(engine: Engine, parent: Ref) -> str:
    """The host and port that the operator typed to reach `parent`. Only links to that one may be private."""
    if engine.actor.remote:
        return ""
    if parent.via is not None:
        return parent.via
    return ids.host_of(parent.location) if parent.remote else ""


def as_group(ref: Ref) -> Ref:
    """The reference to a list, marked so that all that is read through it can be forgotten together."""
    return replace(ref, group=ids.url_id(ref.location) if ref.remote else ref.location)


def listed_in(group: str, members: list[str]) -> Remember:
    """Note feeds or posts that a list names. What they bring is not in its group, and `forget` must still find it."""
    return Remember(*tables.LISTED.at(f"{group}\n{digest(members)}"), members)


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    """A reference may have waited in a queue, so what its caller may do is checked here, and not only before."""
    permit(engine, ref)
    path = None if ref.remote else files.readable(engine, ref.location)
    if path and path.is_file() and path.stat().st_size <= LARGEST_HASHED:
        yield from receipts.once(engine, ref, files.content_hash(path), _read(ref, engine))
    else:
        yield from _read(ref, engine)


def preview(ref: Ref, engine: Engine) -> Iterator[Found]:
    """As `read`, but nothing is paid for. A reader that cannot work for free has a `preview` that names its price."""
    if priced := getattr(_reader(ref), "preview", None):
        permit(engine, ref)
        yield from priced(ref, engine)
    else:
        yield from read(ref, engine.acting_as(engine.actor.without("spend")))


def attempt(ref: Ref, engine: Engine) -> Iterator[Found]:
    """As `read`, but a failure of this reference alone is an outcome."""
    try:
        yield from read(ref, engine)
    except (StoreError, UsageError):
        raise
    except Exception as error:
        yield Outcome.of_error(ref.location, error)


def permit(engine: Engine, ref: Ref) -> None:
    """Raises Denied if the policy denies the tool that does what reading this would do."""
    if tool := SAME_AS_TOOL.get(ref.kind):
        policy.permit(engine, tool)


def check(ref: Ref, engine: Engine) -> None:
    """Raises the reason why this machine, with its settings, can never read the reference. It asks no one."""
    require_visible(ref)
    if ref.kind == "x.search":
        _reader(ref).search_services(engine)


def require_visible(ref: Ref) -> None:
    if not ref.remote and os.path.isabs(ref.location) and not os.path.lexists(ref.location):
        raise SourceError(f"the worker on {platform.node()} cannot see this path")


def notes_of(ref: Ref) -> list[Outcome]:
    return [Outcome("skipped", ref.location, ref.note, times=0)] if ref.note else []


def _read(ref: Ref, engine: Engine) -> Iterator[Found]:
    yield from notes_of(ref)
    known_as = ref.location if ref.remote else first_path(engine, ref.location)
    ref = replace(ref, first_path="" if known_as == ref.location else known_as)
    yield from _reader(ref).read(ref, engine)


def _reader(ref: Ref) -> ModuleType:
    return import_module(f"{__name__}.{ref.kind}")
