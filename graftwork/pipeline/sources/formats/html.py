"""HTML: a page's main text through trafilatura, and the plain text of a fragment."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import chain
from urllib.parse import urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, limit_tags
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.html_main import content_of
from graftwork.pipeline.sources.formats.html_parts import Located, parts_of
from graftwork.pipeline.sources.formats.layout import markdown_of

warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # trafilatura imports it, for a fetcher that is not used
for noisy in "trafilatura", "htmldate", "courlan":
    logging.getLogger(noisy).setLevel(logging.CRITICAL)

MOST_TAGS = 400_000
WALL_LENGTH = 600
WALL = re.compile(
    r"(?:please|need to|must|^|[.!:] ) ?(?:enable|turn on) (?:javascript|js|cookies)"
    r"|(?:javascript|cookies) (?:is|are|must be) (?:required|disabled|not (?:available|enabled)|enabled to)"
    r"|(?:site|app|page) requires javascript|without javascript enabled|checking (?:your browser|if the site)"
    r"|(?:verify|verifying|confirm|sure) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|^(?:just a moment|access denied|attention required|are you a robot)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
BLOCKS = {"p", "div", "br", "li", "tr", "blockquote", "pre", "dt", "dd", "figcaption", *(f"h{n}" for n in range(1, 7))}
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
NEW_YEAR = re.compile(r"(?i)\b0?1[-/.]0?1(?!\d)|\d{4}0101|\bjan\w*\.? 0?1(?!\d)|\b0?1(st|er|\.)? jan")
HIDDEN = "//body//*[contains(translate(@style, ' ', ''), 'display:none') or contains(@class, 'preheader')]"
DATES = {"extensive_search": False, "original_date": True}


class NoText(SourceError):
    pass


def parse(data: bytes, charset: str = "") -> HtmlElement:
    from trafilatura import load_html

    limit_tags(data, MOST_TAGS)
    source: bytes | str = data
    declared = re.search(rb"(?i)<meta[^>]{0,200}charset=[\"']?([\w-]+)", data[:2048])
    with suppress(LookupError, UnicodeDecodeError):
        source = data.decode(charset or (declared[1].decode() if declared else "utf-8"))
    tree = load_html(source)
    if tree is None and isinstance(source, str):
        tree = load_html(f"<html><body>{source}</body></html>")
    if tree is None:
        raise SourceError("the page is empty")
    return tree


def main_text(tree: HtmlElement, url: str = "") -> Text:
    from trafilatura import bare_extraction
    from trafilatura.xml import xmltotxt

    page = bare_extraction(
        _without_inline_code(tree),
        url or None,
        include_comments=False,
        include_links=True,
        with_metadata=True,
        date_extraction_params=DATES,
    )
    if page is None or isinstance(page, dict):
        _refuse_wall(_all_text(tree))
        raise NoText("the page has no main text")
    links = list(_absolute(page.body.xpath("//ref/@target"), url))
    etree.strip_tags(page.body, "ref")
    text = xmltotxt(page.body, False)
    content = content_of(tree, text)
    if content:
        text = markdown_of(one.part for one in content)
        links = _links_in(content, url)
    if len(text) < WALL_LENGTH:
        _refuse_wall(_all_text(tree))
    _refuse_wall(text)
    claims = _absolute(tree.xpath("//link[@rel='canonical']/@href"), url)
    # Some sites name their front page as every page's canonical address.
    canonical = next((claim for claim in claims if urlsplit(claim).path.strip("/")), "")
    authors = (page.author or "").split(";")
    title = _title(tree, page.title or "", content)
    return Text(title, text, authors, _date(tree, url, page.date, content), links=links, canonical=canonical)


def _title(tree: HtmlElement, guessed: str, content: Sequence[Located]) -> str:
    """Trafilatura takes the first heading, which may be the site's name. The page's own opens its `title`."""
    whole = " ".join((tree.findtext(".//title") or "").split())
    headings = [one for one in content[:5] if one.part.kind == "heading"]
    for heading in headings:
        name = " ".join(heading.plain.split())
        if name and whole.startswith(name) and not whole.startswith(guessed) and guessed in whole:
            return name
    return guessed


def _date(tree: HtmlElement, url: str, guessed: str | None, content: Sequence[Located]) -> str | None:
    """Trafilatura makes the first of January out of a bare year, and a date out of a version such as 3.2.25."""
    if guessed:
        source = url + etree.tostring(tree, encoding="unicode")
        if guessed[:4] in source and (not guessed.endswith("-01-01") or NEW_YEAR.search(source)):
            return stamp_of(guessed)
    dates = (stamp_of(one.plain) for one in content[:3] if one.part.kind == "paragraph")
    return next(filter(None, dates), None)


def _without_inline_code(tree: HtmlElement) -> HtmlElement:
    """Trafilatura drops or reorders the words around inline code."""
    if tree.find(".//code") is None:
        return tree
    copy = deepcopy(tree)
    for code in copy.xpath("//p//code | //li//code | //td//code | //dd//code"):
        code.tag = "span"
    return copy


def _all_text(tree: HtmlElement) -> str:
    """With what `noscript` says, which trafilatura leaves out."""
    return "\n".join(filter(None, map(str.strip, tree.xpath("//text()[not(parent::script or parent::style)]"))))


def _refuse_wall(text: str) -> None:
    if len(text) < WALL_LENGTH and WALL.search(text):
        raise SourceError("the page is blocked: it only asks for JavaScript, cookies or proof of a human reader")


def all_links(tree: HtmlElement, url: str) -> list[str]:
    """The links that a crawler may follow."""
    if "nofollow" in " ".join(tree.xpath("//meta[@name='robots']/@content")).lower():
        return []
    base = next(_absolute(tree.xpath("//base/@href"), url), url)
    return list(_absolute(tree.xpath("//a[not(contains(@rel, 'nofollow'))]/@href"), base))


def feed_links(tree: HtmlElement, url: str) -> list[str]:
    return list(_absolute((x.get("href") for x in tree.xpath("//link[@href]") if x.get("type") in FEED_TYPES), url))


def fragment(markup: str, url: str = "", visible_only: bool = False) -> Text:
    """All the text of a piece of HTML that holds nothing but content, such as a feed entry or a mail."""
    root = fragment_tree(markup)
    if visible_only:
        for element in root.xpath(HIDDEN):
            element.clear(keep_tail=True)
    content = parts_of(root)
    return Text("", markdown_of(one.part for one in content), links=_links_in(content, url))


def unmarked(markup: str) -> str:
    """The bare words and lines of a piece of HTML, as for a title. Ids are made from it, so it must not change."""
    pieces: list[str] = []
    inside_pre = 0
    for event, element in etree.iterwalk(fragment_tree(markup), events=("start", "end")):
        if element.tag == "pre":
            inside_pre += 1 if event == "start" else -1
        if element.tag in BLOCKS and pieces and pieces[-1][-1] != "\n":
            pieces[-1] = pieces[-1].rstrip(" ") + "\n"
        text = (element.text if event == "start" else element.tail) or ""
        if not inside_pre:
            text = re.sub(r"\s+", " ", f" {text}" if element.tag in ("td", "th") else text)
            if not pieces or pieces[-1][-1] in " \n":
                text = text.lstrip()
        if text:
            pieces.append(text)
    return "".join(pieces).strip()


def fragment_tree(markup: str) -> etree._Element:
    data = f"<body>{markup}".encode(errors="replace")
    limit_tags(data, MOST_TAGS)
    root = etree.HTML(data, etree.HTMLParser(encoding="utf-8"))
    etree.strip_elements(root, "script", "style", etree.Comment, etree.ProcessingInstruction, with_tail=False)
    return root


def _links_in(content: Iterable[Located], url: str) -> list[str]:
    links = chain.from_iterable(one.links for one in content)
    return list(_absolute(filter(None, (link.get("href") for link in links)), url))


def _absolute(links: Iterable[str], base: str) -> Iterator[str]:
    for link in links:
        with suppress(ValueError):
            yield urljoin(base, link.strip())
