import gzip
import json
import threading
from contextlib import ExitStack
from dataclasses import replace
from html import escape

import pytest

from graftwork.graph.model import Node, Patch
from graftwork.pipeline import sources
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.readers import PER_HOST
from graftwork.pipeline.sources.ids import url_id
from tests.conftest import write_files
from tests.pipeline.sources.samples import articles, counts, item, only, pdf, prose, related, rss, take, why
from tests.web_server import Reply, WebServer, html_page, in_turn, redirect, tagged

CODE = "def wait(n):\n    if n < 3:\n        return n"


def test_a_page_keeps_its_title_author_date_code_and_links(engine, web):
    head = '<meta name="author" content="Ada Invented"><meta property="article:published_time" content="2024-03-01">'
    text = f'{prose(1)} See <a href="/other">the other page</a> too.</p><pre><code>{escape(CODE)}</code></pre><p>'
    web.routes["/a"] = html_page(
        "Leases", text, prose(2), head=head, body='<footer><a href="/legal">Imprint</a></footer>'
    )
    web.routes["/other"] = html_page("Other", prose(3))
    assert counts(take(engine, web.url("/a"), web.url("/other"))) == {"added": 2}
    page = articles(engine)["Leases"]
    assert CODE in page.props["text"] and "See the other page too." in page.props["text"]
    assert "Imprint" not in page.props["text"]
    assert (page.props["published_at"], page.props["links"]) == ("2024-03-01T00:00:00Z", [web.url("/other")])
    assert related(engine, page, "CREATED_BY_PERSON") + related(engine, page, "LINKS_TO") == ["ada invented", "Other"]


def test_a_page_is_read_in_the_charset_that_it_declares(engine, web):
    text = f"Größe, café and € signs. {prose(1)}"
    web.routes["/a"] = Reply(html_page("A", text).encode("cp1252"), 200, {"Content-Type": "text/html; charset=cp1252"})
    web.routes["/b"] = html_page("B", text, head='<meta charset="iso-8859-15">').encode("iso-8859-15")
    take(engine, web.url("/a"), web.url("/b"))
    assert [text in page.props["text"] for page in articles(engine).values()] == [True, True]


def test_one_url_however_spelled_is_one_document_fetched_as_given(engine, web):
    web.routes |= {"/post": (page := html_page("Post", prose(1))), "/post/": page, "/short": redirect("/post", 302)}
    spellings = ["/post", "/post/", "/post#part", "/post?utm_source=x&utm_medium=y", "/short"]
    assert sum(take(engine, web.url(spelling))["added"] for spelling in spellings) == 1
    assert only(engine).props["url"] == web.url("/post")
    assert [request.target for request in web.requests][:4] == ["/post", "/post/", "/post", spellings[3]]


def test_urls_that_differ_in_meaning_have_different_ids():
    assert url_id("https://www.Example.org:443/a%7Eb/?y=2&x=1&fbclid=3") == url_id("http://example.org/a~b?x=1&y=2")
    different = ["http://a.test/p?id=1", "http://a.test/p?id=2", "http://a.test/P?id=1", "http://a.test:81/p?id=1"]
    assert len(set(map(url_id, different))) == 4


def test_a_signed_address_does_not_make_a_new_item_each_time(engine, web):
    web.routes["/paper"] = in_turn(redirect("/store?signature=1", 302), redirect("/store?signature=2", 302))
    web.routes["/store"] = pdf(["Some words."])
    assert [counts(take(engine, web.url("/paper"))) for _ in range(2)] == [{"added": 1}, {"unchanged": 1}]


def test_a_link_that_redirects_is_joined_to_what_cites_it(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_PRIVATE_HOSTS", web.host)
    web.routes |= {"/short": redirect("/long"), "/long": html_page("Long", prose(1))}
    engine.store.apply([Patch("post", nodes=[post := Node("post", "SocialPost", {"name": "post"})])])
    ref = sources.web_ref(web.url("/short"), discovered=True)
    ingest_found(engine, [replace(ref, cited_by=("post", "PROMOTES_RESEARCH"))], embed=False)
    assert related(engine, post, "PROMOTES_RESEARCH") == ["Long"]


def test_a_canonical_claim_links_but_never_replaces(engine, web):
    web.routes["/real"] = html_page("Real", prose(1))
    web.routes["/claims"] = html_page("Claims", prose(2), head=f'<link rel="canonical" href="{web.url("/real")}">')
    assert counts(take(engine, web.url("/real"), web.url("/claims"))) == {"added": 2}
    assert related(engine, articles(engine)["Claims"], "DUPLICATE_OF") == ["Real"]


@pytest.mark.parametrize(
    "wall",
    [
        html_page("One moment", "Enable JavaScript and cookies to continue"),
        "<html><body><noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>",
        "<html><body><noscript>Please turn on JavaScript.</noscript><main><p>Loading the article</p></main>",
        Reply("Enable JavaScript and cookies", 200, {"Content-Type": "text/html"}),
        Reply(html_page("Checking", "Please enable JavaScript and cookies."), 403),
    ],
)
def test_a_wall_fails_as_blocked_and_the_good_copy_stays(engine, web, wall):
    web.routes["/"] = in_turn(html_page("Good", prose(1)), wall)
    take(engine, web.url())
    assert "blocked" in why(take(engine, web.url()))
    assert prose(1) in only(engine).props["text"]


def test_an_article_about_javascript_is_no_wall(engine, web):
    web.routes["/"] = html_page("Walls", "Some sites say: please enable JavaScript and cookies.", prose(1, 120))
    assert counts(take(engine, web.url())) == {"added": 1}


def test_an_unchanged_page_costs_a_conditional_request_while_it_is_stored(engine, web):
    web.routes["/"] = tagged(html_page("Page", prose(1)))
    assert [counts(take(engine, web.url())) for _ in range(2)] == [{"added": 1}, {"unchanged": 1}]
    engine.store.apply([Patch(only(engine).id)])
    assert counts(take(engine, web.url())) == {"added": 1}
    assert [request.headers["If-None-Match"] for request in web.requests] == [None, '"v1"', None]


def test_a_dry_run_leaves_no_store(engine, web):
    web.routes |= {"/feed": tagged(rss(item("A", web.url("/a"), "…"))), "/a": html_page("A", prose(1))}
    assert counts(take(engine, web.url("/feed"), f"crawl:{web.url('/a')}", dry_run=True))["added"] == 1
    assert not engine.has_store


@pytest.mark.parametrize("caption_first", [False, True])
def test_the_story_is_the_body_and_not_the_caption(engine, web, caption_first):
    parts = [
        "<description>&lt;p&gt;The story.&lt;/p&gt;</description>",
        f"<media:description>{prose(1)}</media:description>",
    ]
    web.routes["/"] = rss("<title>Story</title>" + "".join(parts[:: -1 if caption_first else 1]))
    take(engine, web.url())
    assert only(engine).props["text"] == "The story."


def test_feed_dates_are_stamps_and_an_item_with_a_local_one_is_kept(engine, web):
    dates = {"Plain": "Fri, 01 Mar 2024 12:00:00 +0100", "Local": "venerdì 1 marzo 2024", "None": ""}
    web.routes["/"] = rss(*(item(title, "", "Text", f"<pubDate>{date}</pubDate>") for title, date in dates.items()))
    take(engine, web.url())
    stamps = {title: node.props.get("published_at") for title, node in articles(engine).items()}
    assert stamps == {"Plain": "2024-03-01T11:00:00Z", "Local": None, "None": None}


def test_only_a_teaser_has_its_page_fetched_and_only_once(engine, web):
    whole = f"<content:encoded><![CDATA[<p>{prose(1)}</p><pre>{escape(CODE)}</pre>]]></content:encoded>"
    date = "<pubDate>Fri, 01 Mar 2024 12:00:00 GMT</pubDate>"
    items = [item("Whole", web.url("/whole"), "Short", whole), item("Teaser", web.url("/teaser"), "It begins…", date)]
    web.routes |= {"/feed": rss(*items), "/teaser": html_page("Teaser", prose(2))}
    assert counts(take(engine, web.url("/feed"))) == {"added": 2}
    found = articles(engine)
    assert found["Whole"].props["text"] == f"{prose(1)}\n\n```\n{CODE}\n```"
    assert prose(2) in found["Teaser"].props["text"] and found["Teaser"].props["published_at"] == "2024-03-01T12:00:00Z"
    web.routes["/feed"] = rss(item("New", "", "Text"), items[1])
    assert counts(take(engine, web.url("/feed"))) == {"added": 1, "unchanged": 1}
    assert (len(web.asked("/teaser")), web.asked("/whole"), len(articles(engine))) == (1, [], 3)


def test_a_teaser_stands_in_until_its_page_can_be_read(engine, web):
    web.routes["/feed"] = tagged(rss(item("Teaser", web.url("/page"), "It begins…")))
    web.routes["/page"] = in_turn(Reply(status=500), html_page("Teaser", prose(1)))
    report = take(engine, web.url("/feed"))
    assert (counts(report), only(engine).props["text"]) == ({"added": 1}, "It begins…")
    assert "500" in report["notes"][0]
    assert [counts(take(engine, web.url("/feed"))) for _ in range(2)] == [{"updated": 1}, {"unchanged": 1}]
    assert [request.headers["If-None-Match"] for request in web.asked("/feed")] == [None, None, '"v1"']


@pytest.mark.parametrize("order", [1, -1])
def test_a_page_reached_by_feed_and_by_url_is_one_item_with_the_pages_text(engine, web, order):
    web.routes |= {"/feed": rss(item("A", web.url("/a?utm_source=rss"), prose(1, 300))), "/a": html_page("A", prose(2))}
    for path in ["/feed", "/a"][::order]:
        take(engine, web.url(path))
    assert prose(2) in only(engine).props["text"]


def test_two_feeds_that_tease_one_page_do_not_fetch_it_for_ever(engine, web):
    web.routes["/page"] = html_page("Page", prose(1))
    for day in "12":
        web.routes[f"/{day}"] = rss(item("Page", web.url("/page"), "…", f"<pubDate>2024-03-0{day}</pubDate>"))
    assert [counts(take(engine, web.url(f"/{day}"))) for day in "1212"][2:] == [{"unchanged": 1}] * 2
    assert len(web.asked("/page")) == 2


def test_what_came_through_a_feed_is_grouped_under_it(engine, web):
    web.routes["/page"] = html_page("Page", prose(1))
    web.routes["/feed"] = rss(item("A", web.url("/page"), "…"), item("B", web.url("/gone"), "…"), item("C", "", "Text"))
    take(engine, web.url("/feed"))
    assert len(engine.store.group(url_id(web.url("/feed")))) == 3


def test_a_feed_with_a_servers_warning_before_it_is_still_a_feed(engine, web):
    web.routes["/"] = Reply(
        "Warning: invented\n" + rss(item("A", "", "Text")), 200, {"Content-Type": "application/rss+xml"}
    )
    take(engine, web.url())
    assert only(engine).props["text"] == "Text"


def test_half_an_emoji_sinks_no_feed(engine, web):
    entry = {"id": "\ud83d", "url": "/a", "title": "Cut \ud83d", "content_text": "It ends in \ud83d"}
    web.routes["/json"] = {"items": [entry], "padding": " " * 5000, "version": "https://jsonfeed.org/version/1"}
    web.routes["/rss"] = rss(item("Whole &#55357;&#56832; and cut &#xD83D;", "", "Text"))
    take(engine, web.url("/json"), web.url("/rss"))
    assert sorted(articles(engine)) == ["Cut", "Whole 😀 and cut"]


def test_entries_that_share_an_address_stay_apart(engine, web):
    web.routes["/"] = rss(
        *(item(f"v{n}", web.url(f"/changes#v{n}"), f"Change {n}", f"<guid>v{n}</guid>") for n in (1, 2))
    )
    assert counts(take(engine, web.url())) == {"added": 2}
    assert len(web.requests) == 1


def test_a_guid_that_is_no_url_is_not_fetched(engine, web):
    web.routes["/"] = rss(item("Note", "", "Text", "<guid>note-17</guid>"))
    assert counts(take(engine, web.url())) == {"added": 1}
    assert len(web.requests) == 1 and "url" not in only(engine).props


def test_atom_and_json_feeds(engine, web):
    web.routes["/atom"] = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>Vec&lt;T&gt;</title>
        <link href="/one"/><updated>2024-03-01T10:00:00+02:00</updated><author><name>Ada Invented</name></author>
        <summary>Short</summary><content type="text">{prose(1)}</content></entry></feed>"""
    entry = {
        "id": 2,
        "url": "/two",
        "title": "Two",
        "content_html": f"<p>{prose(2)}</p>",
        "date_published": "2024-03-02",
    }
    web.routes["/json"] = {"version": "https://jsonfeed.org/version/1.1", "items": [entry]}
    take(engine, web.url("/atom"), web.url("/json"))
    assert {
        name: [node.props[key] for key in ("url", "text", "published_at")] for name, node in articles(engine).items()
    } == {
        "Vec<T>": [web.url("/one"), prose(1), "2024-03-01T08:00:00Z"],
        "Two": [web.url("/two"), prose(2), "2024-03-02T00:00:00Z"],
    }
    assert related(engine, articles(engine)["Vec<T>"], "CREATED_BY_PERSON") == ["ada invented"]


def test_an_empty_a_cut_and_a_vanished_feed_each_say_so(engine, web):
    web.routes |= {
        "/empty": rss(),
        "/cut": rss(item("A", "", "Text"), item("B"))[:-50],
        "/page": html_page("P", prose(1)),
    }
    assert "no entries" in take(engine, web.url("/empty"))["notes"][0]
    assert "cut short" in why(take(engine, web.url("/cut")))
    assert "names no feed" in why(take(engine, web.url("/page"), kind="feed"))


def test_as_feed_finds_the_feed_that_a_page_offers(engine, web):
    web.routes["/"] = html_page("Blog", prose(1), head='<link rel="alternate" type="application/rss+xml" href="/rss">')
    web.routes["/rss"] = rss(item("Post", "", "Text"))
    take(engine, web.url(), kind="feed")
    assert only(engine).name == "Post"


def sitemap(root, child, entries):
    rows = "".join(f"<{child}><loc>{url}</loc><lastmod>{date}</lastmod></{child}>" for url, date in entries.items())
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'


def test_a_sitemap_index_gives_its_newest_pages_and_skips_unchanged_ones(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_SITEMAP_PAGES", "2")
    pages = {web.url(f"/p{day}?a=1&b=2"): f"2024-03-0{day}T10:00:00Z" for day in (1, 3, 2)}
    web.routes["/index.xml"] = sitemap("sitemapindex", "sitemap", {web.url("/a.xml.gz"): "", web.url("/index.xml"): ""})
    web.routes["/a.xml.gz"] = gzip.compress(sitemap("urlset", "url", pages).encode())
    web.routes |= {f"/p{day}": html_page(f"Day {day}", prose(day)) for day in (1, 2, 3)}
    assert "at most 2 pages" in take(engine, web.url("/index.xml"))["notes"][0]
    assert sorted(articles(engine)) == ["Day 2", "Day 3"]
    assert counts(take(engine, web.url("/index.xml"))) == {"unchanged": 2}
    assert len(web.asked("/p3")) == 1


def test_opml_reads_each_feed_and_one_dead_feed_fails_alone(engine, web, tmp_path):
    web.routes["/a"] = rss(item("Post", "", "Text"))
    outlines = (
        f'<outline text="R&D"><outline xmlUrl="{web.url("/a?x=1&y=2")}"/></outline><outline xmlUrl="{web.url("/b")}"/>'
    )
    write_files(tmp_path, {"feeds.opml": f'<?xml version="1.0"?>\n<opml version="2.0"><body>{outlines}</body></opml>'})
    assert counts(take(engine, "feeds.opml")) == {"added": 1, "failed": 1}


def test_url_lists_and_bookmarks(engine, web, tmp_path):
    web.routes["*"] = lambda request: html_page(request.target.replace("&", "+"), prose(request.target))
    chrome = {"roots": {"bookmark_bar": {"children": [{"children": [{"type": "url", "url": web.url("/chrome")}]}]}}}
    firefox = {"type": "text/x-moz-place-container", "children": [{"uri": web.url("/firefox")}]}
    files = {
        "list.txt": f"\ufeff# to read\r\n{web.url('/one')}\r\n\r\n  {web.url('/two')}  # later\r\n{web.url('/one')}",
        "export.html": f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p><DT><A HREF="{web.url("/q?a=1&amp;b=2&copy=3")}" '
        'ADD_DATE="1">Q</A><DT><A HREF="javascript:void(0)">Tool</A></DL>',
        "Bookmarks": json.dumps(chrome),
        "backup.json": json.dumps(firefox),
    }
    write_files(tmp_path, files)
    assert counts(take(engine, *files)) == {"added": 5, "skipped": 1}
    assert sorted(r.target for r in web.requests) == ["/chrome", "/firefox", "/one", "/q?a=1&b=2&copy=3", "/two"]


def test_a_crawl_keeps_to_its_site_its_depth_and_robots_txt(engine, web):
    links = {"/": ["/a", "/a#top", "/closed", "/logo.png", "http://elsewhere.test/"], "/a": ["/", "/b"], "/b": ["/c"]}
    for path, targets in links.items():
        web.routes[path] = tagged(html_page(path, prose(path), body="".join(f'<a href="{t}">x</a>' for t in targets)))
    web.routes["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    assert counts(take(engine, web.url(), kind="crawl")) == {"added": 3, "skipped": 1}
    assert {name: node.props["discovered"] for name, node in articles(engine).items()} == {
        "/": False,
        "/a": True,
        "/b": True,
    }
    assert {request.path for request in web.requests} == {"/", "/a", "/b", "/robots.txt"}
    assert counts(take(engine, f"crawl:{web.url()}")) == {"unchanged": 3, "skipped": 1}


def test_a_crawl_of_an_endless_site_stops_at_its_count(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_CRAWL_PAGES", "7")
    web.routes["/robots.txt"] = ""
    web.routes["*"] = lambda r: html_page(
        r.path, prose(r.path), body="".join(f'<a href="{n}/">x</a>' for n in range(4))
    )
    report = take(engine, f"crawl:{web.url()}")
    assert counts(report) == {"added": 7} and len(report["notes"]) == 1


def test_hosts_are_read_side_by_side_with_few_requests_at_each(engine, web, tmp_path):
    """No page is served until every host has its full share of requests waiting."""
    hosts = 10
    everyone = threading.Barrier(hosts * PER_HOST)
    with ExitStack() as stack:
        servers = [stack.enter_context(WebServer()) for _ in range(hosts)]
        for server in servers:
            server.routes["*"] = lambda request: f"Page {everyone.wait(30)}"
        urls = [server.url(f"/{n}") for server in servers for n in range(2 * PER_HOST)]
        write_files(tmp_path, {"urls.txt": "\n".join(urls)})
        assert counts(take(engine, "urls.txt")) == {"added": len(urls)}


@pytest.mark.parametrize("link", ["", "/changes"])
def test_entries_with_one_title_and_no_guid_stay_apart(engine, web, link):
    web.routes["/"] = rss(*(item("Update", link and web.url(link), text) for text in ("One", "Two", "Two")))
    assert counts(take(engine, web.url())) == {"added": 2, "unchanged": 1}


def test_an_unchanged_sitemap_index_hides_no_new_page(engine, web):
    web.routes |= {"/robots.txt": "", "*": lambda request: html_page(request.path, prose(request.path))}
    web.routes["/index.xml"] = tagged(sitemap("sitemapindex", "sitemap", {web.url("/posts.xml"): ""}))
    for path in "/old", "/new":
        web.routes["/posts.xml"] = sitemap("urlset", "url", {web.url(path): ""})
        assert counts(take(engine, web.url("/index.xml"))) == {"added": 1}
