"""arXiv: searches and single papers. A paper arrives as its abstract; only a promising one is fetched in full."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import ClassVar

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Found, Item, Outcome, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.graph import tables
from graftwork.pipeline.sources import politeness, receipts
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.fetcher import Refused, Response, fetch
from graftwork.pipeline.sources.formats import Text, feeds, pdf
from graftwork.pipeline.sources.ids import PAPER, arxiv_paper, host_of, link, url_id

PAGE = 100
LATER_PAGE = 500
"""For reading far back in few requests. The API gives at most 2,000 at a time."""
MOST_SINCE_LAST_RUN = 10_000
OVERLAP = timedelta(days=7)
"""A paper is listed by the day of its submission, but moderation can hold it for four days, and a weekend may follow.
So a watch reads this far past the newest paper that it has seen."""
THROTTLED_TRIES = 3

CATEGORY = re.compile(
    r"(cs|econ|eess|math|stat|nlin|q-bio|q-fin|astro-ph)\.[A-Z]{2}|(physics|cond-mat)\.[a-z-]+"
    r"|gr-qc|hep-(ex|lat|ph|th)|math-ph|nucl-(ex|th)|quant-ph"
)
DIVIDED_ARCHIVES = ("astro-ph", "cond-mat", "q-bio", "q-fin")
OPERATORS = ("AND", "OR", "ANDNOT")


@dataclass(frozen=True)
class Arxiv:
    SECTION: ClassVar[str] = "arxiv"
    api: str = "https://export.arxiv.org/api/query"
    pdfs: str = "https://export.arxiv.org/pdf"
    pause: float = 3.0
    results: int = 50


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    query = re.sub(r"(?i)^arxiv:\s*", "", ref.location).strip()
    bare_id = re.fullmatch(PAPER, query)
    paper = bare_id[1] if bare_id else arxiv_paper(query)
    if not paper:
        yield from _search(engine, replace(ref, discovered=True), query)
        return
    found = _abstracts(ref, _ask(engine, {"id_list": paper}))
    if not found:
        raise SourceError("arXiv has no such paper")
    item = found[0]
    if ref.data.get("full"):
        yield from receipts.once(engine, ref, item.props["version"], _in_full(engine, item, paper))
    else:
        yield item


def abstract(paper: str, text: Text, ref: Ref) -> Item:
    url = f"https://arxiv.org/abs/{paper}"
    summary = re.sub(r"^arXiv:\S+ Announce Type: \S+ Abstract: ", "", " ".join(text.text.split()))
    item = article(replace(text, text=summary, content_type="research_paper", links=()), url_id(url), ref, url)
    item.whole = False
    item.follow = [Ref("arxiv", url, True, ref.discovered, {"full": True}, group=ref.group)]
    return item


def search_query(query: str) -> str:
    """Plain words must all occur. A query in arXiv's own syntax is sent as it is."""
    if re.search(r"\b(ti|au|abs|co|jr|cat|rn|all|submittedDate):", query):
        return query
    terms = re.findall(r'"[^"]+"|[()]|[^\s"():]+', re.sub(r"\(\s*\)", " ", query))
    if not set(terms) - {"(", ")", *OPERATORS}:
        raise SourceError("write words after arxiv:, such as arxiv:code retrieval")
    if terms.count("(") != terms.count(")"):
        raise SourceError("its parentheses do not match")
    parts: list[str] = []
    operator = "AND"
    for term in terms:
        if term in OPERATORS:
            operator = term
            continue
        if term != ")" and parts and parts[-1] != "(":
            parts.append(operator)
        parts.append(_in_its_field(term))
        operator = "AND"
    return " ".join(parts)


def _in_its_field(term: str) -> str:
    if term in ("(", ")"):
        return term
    if term in DIVIDED_ARCHIVES:
        return f"cat:{term}.*"
    return f"cat:{term}" if CATEGORY.fullmatch(term) else f"all:{term}"


def _search(engine: Engine, ref: Ref, query: str) -> Iterator[Found]:
    """The newest results. A watch reads on until it is well past what it saw last time."""
    cursor = f"arxiv:{ref.watch}"
    since = tables.CURSORS.get(engine.store, cursor) if ref.watch else None
    far_enough = clock.stamp(datetime.fromisoformat(since) - OVERLAP) if since else ""
    limit = max(engine.settings.read(Arxiv).results, MOST_SINCE_LAST_RUN if since else 0)
    dates: list[str] = []
    for page in _pages(engine, query, limit):
        papers = _abstracts(ref, page)
        yield from (paper for paper in papers if not _is_before(paper.published_at, far_enough))
        dates += [paper.published_at or "" for paper in papers]
        if dates and _is_before(dates[-1], far_enough):
            break
    else:
        yield from _remarks(ref, dates, page.total, since)
    if dates and ref.watch:
        yield Checkpoint(*tables.CURSORS.at(cursor), max(*dates, since or ""))


def _is_before(date: str | None, moment: str) -> bool:
    return "" < (date or "") < moment


def _pages(engine: Engine, query: str, limit: int) -> Iterator[feeds.Feed]:
    """At least one page, newest first."""
    asked = {"search_query": search_query(query), "sortBy": "submittedDate", "sortOrder": "descending"}
    start = 0
    while True:
        size = min(LATER_PAGE if start else PAGE, limit - start)
        page = _ask(engine, asked | {"start": start, "max_results": size})
        if not page.entries and start < page.total:
            raise TransientError("arXiv gave an empty page in the middle of its results")
        yield page
        start += len(page.entries)
        if start >= min(page.total, limit):
            return


def _remarks(ref: Ref, dates: list[str], total: int, since: str | None) -> Iterator[Outcome]:
    """What the user should know of a search that ended for want of results, or at its limit."""
    if not dates:
        yield Outcome("skipped", ref.location, "the search found nothing", times=0)
    elif len(dates) >= total:
        return
    elif not since:
        why = f"the newest {len(dates)} of {total:,} results were read (arxiv.results)"
        yield Outcome("skipped", ref.location, why, times=0)
    elif dates[-1] > since:
        why = f"over {len(dates):,} papers are new, so those from {since[:10]} to {dates[-1][:10]} were not read"
        yield Outcome("failed", ref.location, why)


def _fetch(engine: Engine, url: str, params: dict[str, str | int] | None = None) -> Response:
    """arXiv allows one connection at a time, and throttles with an empty 406."""
    pause = engine.settings.read(Arxiv).pause
    with politeness.one_at_a_time(engine, "arxiv"):
        for attempt in range(1, THROTTLED_TRIES + 1):
            try:
                return fetch(engine, url, params=params, service=True, pause=pause)
            except Refused as refusal:
                if refusal.response.status != 406:
                    raise
            politeness.leave_alone(engine, host_of(url), 3 * attempt * pause)
    raise TransientError("arXiv is throttling requests: it answered 406", 20 * pause)


def _ask(engine: Engine, params: dict[str, str | int]) -> feeds.Feed:
    try:
        response = _fetch(engine, engine.settings.read(Arxiv).api, params)
    except Refused as refusal:
        response = refusal.response
        if b"/api/errors" not in response.body:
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
            item = abstract(named[1], entry.text, ref)
            item.props["version"] = entry.guid[named.end(1) :]
            items.append(item)
    return items


def _in_full(engine: Engine, item: Item, paper: str) -> Iterator[Found]:
    body = pdf.read(_fetch(engine, f"{engine.settings.read(Arxiv).pdfs}/{paper}").body)
    opening = item.text + "\n\n"
    places = [(0, "abstract"), *((start + len(opening), page) for start, page in body.places)]
    yield link(replace(item, text=opening + body.text, places=places, whole=True, follow=[]), body.links)
