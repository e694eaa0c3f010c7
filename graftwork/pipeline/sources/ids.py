"""Ids of articles, repositories and authors. One thing has one id, however its address is spelled."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from graftwork.core.items import Item, clean, one_line
from graftwork.graph.model import Edge, Node, digest

PORTS = {"http": 80, "https": 443}
TRACKING = re.compile(r"utm_.*|mc_[ce]id|fbclid|gclid|dclid|msclkid|igshid|ref_src|ref_url|_hsenc|_hsmi|mkt_tok", re.I)
PAPER = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
ARXIV = re.compile(rf"https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/{PAPER}(?:\.pdf)?/?(?:[?#].*)?", re.I)
GITHUB = re.compile(r"https?://(?:www\.)?github\.com/([\w-]+)/(\.*[\w-][\w.-]*?)(?:\.git)?/?(?:[?#].*)?", re.I)
GITHUB_PAGES = {"about", "apps", "collections", "features", "marketplace", "orgs", "resources", "sponsors", "topics"}
MOST_LINKS = 100


def is_web(url: str) -> bool:
    return url[:8].lower().startswith(("http://", "https://")) and bool(host_of(url))


def host_of(url: str) -> str:
    """`host:port`, or nothing if the URL has no such parts."""
    try:
        parts = urlsplit(url)
        return _host_and_port(parts.scheme, parts.netloc)
    except ValueError:
        return ""


@lru_cache(1024)
def _host_and_port(scheme: str, authority: str) -> str:
    parts = SplitResult(scheme, authority, "", "", "")
    host = (parts.hostname or "").encode("idna").decode()
    return f"{host}:{parts.port or PORTS.get(scheme, 0)}" if host else ""


def site_of(url: str) -> str:
    """The same with or without `www.`, and over http or https."""
    return host_of(url).removeprefix("www.").removesuffix(":80").removesuffix(":443")


def normal_query(query: str) -> str:
    if not query:
        return ""
    pairs = parse_qsl(query, keep_blank_values=True, errors="backslashreplace")
    return urlencode(sorted(pair for pair in pairs if not TRACKING.fullmatch(pair[0])))


def without_tracking(url: str) -> str:
    address, _, query = clean(url).partition("#")[0].partition("?")
    kept = "&".join(pair for pair in query.split("&") if not TRACKING.fullmatch(pair.partition("=")[0]))
    return f"{address}?{kept}" if kept else address


def arxiv_paper(url: str) -> str | None:
    """The paper's arXiv id, without its version."""
    return match[1] if (match := ARXIV.fullmatch(url)) else None


def github_repository(url: str) -> str | None:
    """`owner/name`, if the URL is a repository's front page."""
    match = GITHUB.fullmatch(url)
    return f"{match[1]}/{match[2]}" if match and match[1].lower() not in GITHUB_PAGES else None


def url_id(url: str) -> str:
    """The same for a URL with or without a trailing slash, a fragment or tracking parameters."""
    if paper := arxiv_paper(url):
        return f"article:arxiv:{paper}"
    if name := github_repository(url):
        return repository_id("github.com", name)
    if not is_web(url):
        return f"article:{digest(clean(url))}"
    parts = urlsplit(clean(url))
    path = unquote(parts.path, errors="backslashreplace").rstrip("/")
    return f"article:{digest(site_of(url), path, normal_query(parts.query))}"


def repository_id(site: str, path: str) -> str:
    return f"repository:{site}/{path.strip('/').removesuffix('.git')}".lower()


def content_id(title: str, text: str) -> str:
    return f"article:{digest('content', title, text)}"


def credit(item: Item, *authors: str) -> Item:
    for author in authors:
        written = one_line(author)[:200]
        name = written.casefold()
        if name:
            item.shared.append(Node(f"person:name:{name}", "Person", {"name": name}))
            item.edges.append(Edge(item.id, "CREATED_BY_PERSON", f"person:name:{name}", {"alias": written}))
    return item


def link(item: Item, urls: Iterable[str]) -> Item:
    """Keep the item's outgoing links. Each becomes a visible edge once its target is stored too."""
    targets: dict[str, str] = {}
    for url in dict.fromkeys(urls):
        if is_web(url) and (target := url_id(url)) != item.id:
            targets.setdefault(target, clean(url))
            if len(targets) == MOST_LINKS:
                break
    if targets:
        item.props["links"] = list(targets.values())
        item.edges += [Edge(item.id, "LINKS_TO", target) for target in targets]
    return item
