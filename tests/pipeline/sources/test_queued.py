"""The same targets through the queue, where each reference crosses as JSON, and under a watch."""

from graftwork.core import clock
from graftwork.pipeline.forget import forget
from graftwork.tools import execute
from tests.conftest import graph_of, write_files
from tests.engines import open_engine
from tests.pipeline.sources.samples import articles, counts, item, only, pdf, prose, rss, take
from tests.web_server import Reply, html_page, in_turn, tagged


def test_the_queue_gives_the_graph_of_a_direct_ingest(engine, cli, web, tmp_path):
    web.routes |= {"/robots.txt": "", "/paper": pdf([prose(1)]), "*": lambda r: html_page(r.path, prose(r.path))}
    web.routes["/feed"] = rss(item("Teaser", web.url("/entry"), "…"), item("Note", "", "Text"))
    web.routes["/site"] = html_page("Site", prose(2), body='<a href="/deeper">on</a>')
    files = {
        "feeds.opml": f'<opml><body><outline xmlUrl="{web.url("/feed")}"/></body></opml>',
        "urls.txt": web.url("/paper"),
        "pack/pack.yaml": f"name: p\nnodes: [{{id: a, type: article, url: '{web.url('/member')}'}}]",
        "pack/a.md": "# A",
        "pack/rows.csv": "title\nA row",
    }
    write_files(tmp_path, files)
    targets = "feeds.opml", "urls.txt", "pack", f"crawl:{web.url('/site')}"
    cli("enqueue", *targets)
    cli("worker", "--drain")
    direct = open_engine(tmp_path / "direct")
    report = take(direct, *targets, embed=True)
    assert report["added"] + report["skipped"] == 8
    assert graph_of(engine.store) == graph_of(direct.store)
    direct.close()


def test_a_watch_tells_a_stale_feed_and_a_failing_one_from_a_quiet_one(engine, web):
    dated = {"/stale": "2020-01-01T00:00:00Z", "/quiet": clock.now()}
    for path, date in dated.items():
        web.routes[path] = tagged(rss(item(path, web.url(f"{path}/a"), "…", f"<pubDate>{date}</pubDate>")))
    web.routes |= {"/failing": Reply(status=404), "/robots.txt": "", "*": lambda r: html_page(r.path, prose(r.path))}
    for path in *dated, "/failing":
        execute(engine, "watch", {"action": "add", "target": web.url(path), "every": "1h"})
    for _ in range(3):
        watches = execute(engine, "watch", {"action": "run", "even_early": True})["watches"]
    assert [watch["health"] for watch in watches] == ["failing", "ok", "stale"]
    assert len(web.asked("/quiet/a")) == 1 and web.asked("/quiet")[-1].headers["If-None-Match"]


def test_a_feed_that_has_become_a_page_is_failing(engine, web):
    web.routes["/"] = in_turn(rss(item("Post", "", "Text")), html_page("For sale", prose(1)))
    execute(engine, "watch", {"action": "add", "target": web.url(), "every": "1h"})
    runs = [execute(engine, "watch", {"action": "run", "even_early": True}) for _ in range(2)]
    assert [run["watches"][0]["health"] for run in runs] == ["ok", "failing"]
    assert only(engine).name == "Post"


def test_a_watch_neither_brings_back_nor_fetches_again_what_was_forgotten(engine, web):
    web.routes |= {"/robots.txt": "", "*": lambda request: html_page(request.path, prose(request.path))}
    web.routes["/feed"] = tagged(rss(*(item(path, web.url(path), "…") for path in ("/kept", "/gone"))))
    execute(engine, "watch", {"action": "add", "target": web.url("/feed"), "every": "1h"})
    execute(engine, "watch", {"action": "run"})
    forget(engine, web.url("/gone"))
    execute(engine, "watch", {"action": "run", "even_early": True})
    assert (only(engine).name, len(web.asked("/gone"))) == ("/kept", 1)
    assert counts(take(engine, web.url("/feed"))) == {"added": 1, "updated": 1}


def test_a_watch_updates_what_its_feed_gave_when_it_was_handed_in(engine, web):
    def publish(seed):
        whole = f"<content:encoded>{prose(seed)}</content:encoded>"
        web.routes["/feed"] = rss(item("Whole", web.url("/whole"), "", whole), item("T", web.url("/t"), f"{seed}…"))
        web.routes |= {"/robots.txt": "", "/t": html_page("T", prose(seed))}

    publish(1)
    take(engine, web.url("/feed"))
    execute(engine, "watch", {"action": "add", "target": web.url("/feed"), "every": "1h"})
    publish(2)
    execute(engine, "watch", {"action": "run"})
    assert [prose(2) in node.props["text"] for node in articles(engine).values()] == [True, True]
