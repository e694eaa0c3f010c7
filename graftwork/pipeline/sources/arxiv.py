"""arXiv: searches and single papers. A paper arrives as its abstract; only a promising one is fetched in full."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Found, Item, Outcome, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.graph import tables
from graftwork.pipeline.sources import receipts
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.fetcher import Refused, fetch
from graftwork.pipeline.sources.formats import Text, feeds, pdf
from graftwork.pipeline.sources.ids import PAPER, arxiv_paper, link, url_id

PAGE = 100
MOST_SINCE_LAST_RUN = 1000
OVERLAP = 20
"""Papers are not always announced in the order of their dates, so a watch reads this many that are not new."""
CATEGORY = re.compile(r"(cs|econ|eess|math|stat|nlin|q-bio|q-fin|astro-ph)\.[A-Z]{2}|(physics|cond-mat)\.[a-z-]+")


@dataclass(frozen=True)
class Arxiv:
    SECTION: ClassVar[str] = "arxiv"
    api: str = "https://export.arxiv.org/api/query"
    pdfs: str = "https://export.arxiv.org/pdf"
    pause: float = 3.0
    results: int = 50


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    query = re.sub(r"(?i)^arxiv:\s*", "", ref.location).strip()
    paper = arxiv_paper(query) or (match[1] if (match := re.fullmatch(PAPER, query)) else None)
    if not paper:
        yield from _search(engine, ref, query)
    elif not (found := _abstracts(ref, _ask(engine, {"id_list": paper}))):
        raise SourceError("arXiv has no such paper")
    elif ref.data.get("full"):
        yield from receipts.once(engine, ref, found[0].props["version"], _in_full(engine, found[0], paper))
    else:
        yield found[0]


def abstract(paper: str, text: Text, ref: Ref) -> Item:
    url = f"https://arxiv.org/abs/{paper}"
    summary = re.sub(r"^arXiv:\S+ Announce Type: \S+ Abstract: ", "", " ".join(text.text.split()))
    item = article(replace(text, text=summary, content_type="research_paper", links=()), url_id(url), ref, url)
    item.whole, item.follow = False, [Ref("arxiv", url, True, ref.discovered, {"full": True}, group=ref.group)]
    return item


def search_query(query: str) -> str:
    """Plain words must all occur. A query in arXiv's own syntax is sent as it is."""
    if re.search(r"\b(ti|au|abs|co|jr|cat|rn|all|submittedDate):", query):
        return query
    terms = re.findall(r'"[^"]+"|[^\s"():]+', query)
    if not terms:
        raise SourceError("write words after arxiv:, such as arxiv:code retrieval")
    parts: list[str] = []
    for term in terms:
        if term in ("AND", "OR", "ANDNOT") and parts:
            parts[-1] = term
        else:
            parts += [f"cat:{term}" if CATEGORY.fullmatch(term) else f"all:{term}", "AND"]
    return " ".join(parts[:-1])


def _search(engine: Engine, ref: Ref, query: str) -> Iterator[Found]:
    """The newest results. A watch reads on until it meets what it saw last time."""
    watch, ref = ref.watch, replace(ref, discovered=True)
    since = tables.CURSORS.get(engine.store, f"arxiv:{watch}") if watch else None
    wanted = engine.settings.read(Arxiv).results
    limit = max(wanted, MOST_SINCE_LAST_RUN) if since else wanted
    asked = {"search_query": search_query(query), "sortBy": "submittedDate", "sortOrder": "descending"}
    dates: list[str] = []
    while True:
        page = _ask(engine, asked | {"start": len(dates), "max_results": min(PAGE, limit - len(dates))})
        if not page.entries and len(dates) < page.total:
            raise TransientError("arXiv gave an empty page in the middle of its results")
        yield from _abstracts(ref, page)
        dates += [entry.text.published_at or "" for entry in page.entries]
        if not page.entries or len(dates) >= page.total or (since and sum(d <= since for d in dates) >= OVERLAP):
            break
        if len(dates) >= limit:
            why = f"the newest {len(dates)} of {page.total:,} results were read (arxiv.results)"
            yield Outcome("skipped", ref.location, why, times=0)
            break
    if not dates:
        yield Outcome("skipped", ref.location, "the search found nothing", times=0)
    elif watch:
        yield Checkpoint(*tables.CURSORS.at(f"arxiv:{watch}"), max(dates))


def _ask(engine: Engine, params: dict[str, str | int]) -> feeds.Feed:
    settings = engine.settings.read(Arxiv)
    try:
        response = fetch(engine, settings.api, params=params, service=True, pause=settings.pause)
    except Refused as refusal:
        if b"/api/errors" not in (response := refusal.response).body:
            raise
    feed = feeds.from_xml(response.body, response.url)
    if errors := [entry.text.text for entry in feed.entries if "/api/errors" in entry.guid]:
        raise SourceError(f"arXiv refused the query: {errors[0]}")
    if feed.is_cut:
        raise TransientError("arXiv's answer was cut short")
    return feed


def _abstracts(ref: Ref, page: feeds.Feed) -> list[Item]:
    items = []
    for entry in page.entries:
        if named := re.search(rf"/abs/{PAPER}$", entry.guid):
            items.append(item := abstract(named[1], entry.text, ref))
            item.props["version"] = entry.guid[named.end(1) :]
    return items


def _in_full(engine: Engine, item: Item, paper: str) -> Iterator[Found]:
    settings = engine.settings.read(Arxiv)
    body = pdf.read(fetch(engine, f"{settings.pdfs}/{paper}", service=True, pause=settings.pause).body)
    opening = item.text + "\n\n"
    places = [(0, "abstract"), *((start + len(opening), page) for start, page in body.places)]
    yield link(replace(item, text=opening + body.text, places=places, whole=True, follow=[]), body.links)
