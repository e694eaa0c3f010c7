"""arXiv, GitHub and git, against loopback servers."""

import subprocess
import threading
import time
from base64 import b64encode
from dataclasses import replace

import pytest

from graftwork.core import project
from graftwork.pipeline import sources
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.landing import land
from graftwork.pipeline.scoring import verdicts
from graftwork.pipeline.sources import arxiv, network
from graftwork.pipeline.writes import settle
from graftwork.tools import execute
from tests.conftest import write_files, write_lines
from tests.pipeline.sources.samples import REMOTE, articles, counts, item, only, pdf, places, prose, rss, take, why
from tests.web_server import Reply, html_page, in_turn, tagged

INTEREST = "Task queues with leases: retrying failed jobs when a worker crashes, with at-least-once delivery."
PASTRY = "We compare butter and lard in puff pastry, and find that chilled dough gives flakier croissants."


def atom(entries, total):
    search = 'xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"'
    body = f"<opensearch:totalResults>{total}</opensearch:totalResults>{''.join(entries)}"
    return f'<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom" {search}>{body}</feed>'


def paper(number, summary="An abstract\n  on two lines.", version=1, day="03-01"):
    url = f"http://arxiv.org/abs/2403.{number:05}v{version}"
    return (
        f"<entry><id>{url}</id><published>2024-{day}T10:{number // 60:02}:{number % 60:02}Z</published>"
        f'<title>Paper\n {number}</title><summary>{summary}</summary><link href="{url}" rel="alternate"/>'
        "<author><name>Ada Invented</name></author></entry>"
    )


@pytest.fixture
def papers(web, monkeypatch):
    """What the stand-in for arXiv holds, newest first."""
    held = []

    def answer(request):
        found = [entry for entry in held if request.query.get("id_list", "") in entry]
        start = int(request.query.get("start", 0))
        return atom(found[start : start + int(request.query.get("max_results", 10))], len(found))

    web.routes |= {"/api": answer, "*": pdf([f"{INTEREST} {prose(n, 160)}" for n in range(2)])}
    for name, value in {"API": web.url("/api"), "PDFS": web.url("/pdf"), "PAUSE": "0"}.items():
        monkeypatch.setenv(f"GRAFTWORK_ARXIV_{name}", value)
    return held


def test_every_address_of_a_paper_is_one_item(engine, web, papers):
    papers.append(paper(1))
    web.routes["/feed"] = rss(item("Paper", "https://arxiv.org/abs/2403.00001", prose(1)))
    targets = "https://arxiv.org/abs/2403.00001", "http://www.arxiv.org/pdf/2403.00001v3.pdf", "arXiv:2403.00001v2"
    assert counts(take(engine, *targets)) == {"added": 1, "unchanged": 2}
    assert counts(take(engine, web.url("/feed"))) == {"unchanged": 1}
    node = only(engine)
    assert (node.id, node.name, node.props["text"]) == (
        "article:arxiv:2403.00001",
        "Paper 1",
        "An abstract on two lines.",
    )
    assert "no such paper" in why(take(engine, "arxiv:2403.99999"))


def test_only_a_promising_paper_is_fetched_in_full_and_again_only_in_a_new_version(engine, web, papers):
    project.change(engine, interests=[INTEREST])
    papers += paper(2, INTEREST), paper(1, PASTRY)

    def downloads():
        assert not take(engine, "arxiv:queues", embed=True)["failed"]
        return [request.path for request in web.requests if request.path != "/api"]

    assert downloads() == downloads() == ["/pdf/2403.00002"]
    assert "page 2" in places(engine, articles(engine)["Paper 2"])
    papers[0] = paper(2, INTEREST, version=2)
    assert downloads() == ["/pdf/2403.00002"] * 2


def test_an_unchanged_feed_still_gets_the_full_text_that_a_stopped_run_owed(engine, web, papers):
    project.change(engine, interests=[INTEREST])
    papers.append(paper(1, INTEREST))
    web.routes["/feed"] = tagged(rss(item("Paper", "https://arxiv.org/abs/2403.00001", f"{INTEREST} " * 4)))
    *items, receipt = sources.read(sources.discover(engine, web.url("/feed")), engine)
    land(engine, items)
    settle(engine, receipt)
    take(engine, web.url("/feed"), dry_run=True)
    assert not web.asked("/api")
    for _ in range(2):
        take(engine, web.url("/feed"), embed=True)
    assert "page 2" in places(engine, only(engine))
    assert web.asked("/feed")[1].headers["If-None-Match"] and len(web.asked("/api")) == 1


def test_an_unchanged_file_gets_its_links_read_once_its_post_is_promising(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_PRIVATE_HOSTS", web.host)
    web.routes["/linked"] = html_page("Linked", INTEREST, prose(1))
    post = {"id": "1234567890123", "text": f"{INTEREST} {web.url('/linked')}", "author_id": "1"}
    path = write_lines("posts.jsonl", [{"data": [post], "includes": {"users": [{"id": "1", "username": "invented"}]}}])
    assert counts(take(engine, path, embed=True)) == {"added": 1}
    project.change(engine, interests=[INTEREST])
    verdicts.refresh(engine)
    assert [counts(take(engine, path, embed=True)) for _ in range(2)] == [
        {"unchanged": 1, "added": 1},
        {"unchanged": 1},
    ]
    assert len(web.asked("/linked")) == 1


def test_a_search_is_paged_and_a_watch_reads_back_to_what_it_has_seen(engine, web, papers, monkeypatch):
    monkeypatch.setattr(arxiv, "PAGE", 20)
    monkeypatch.setenv("GRAFTWORK_ARXIV_RESULTS", "30")
    watched = replace(sources.discover(engine, "arxiv:queues"), discovered=True, watch="w")
    papers += map(paper, range(100, 70, -1))
    papers += (paper(number, day="02-01") for number in range(70, 0, -1))
    report = ingest_found(engine, [watched], embed=False)
    assert counts(report) == {"added": 30} and "30 of 100" in report["notes"][0]
    assert [(r.query["start"], r.query["max_results"]) for r in web.requests] == [("0", "20"), ("20", "10")]
    papers[:0] = map(paper, range(160, 100, -1))
    assert counts(ingest_found(engine, [watched], embed=False)) == {"added": 60, "unchanged": 30}
    papers.insert(90, paper(161, day="02-26"))  # moderation held it for four days
    assert counts(ingest_found(engine, [watched], embed=False)) == {"added": 1, "unchanged": 90}


def test_arxiv_gets_one_connection_at_a_time_and_its_406_is_waited_out(engine, web, papers):
    papers += map(paper, range(1, 5))
    answer = web.routes["/api"]
    connection = threading.Lock()

    def slowly(request):
        if not connection.acquire(blocking=False):
            return Reply(status=403)
        time.sleep(0.05)
        connection.release()
        return answer(request)

    web.routes["/api"] = in_turn(Reply(status=406), slowly)
    assert counts(take(engine, *(f"arxiv:2403.0000{number}" for number in range(1, 5)))) == {"added": 4}


@pytest.fixture
def quick_retries(isolated, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_QUEUE_BACKOFF_SECONDS", "0.01")


def test_arxivs_empty_and_error_replies(quick_retries, engine, web, papers):
    assert "found nothing" in take(engine, "arxiv:nothing")["notes"][0]
    error = "<entry><id>http://arxiv.org/api/errors#bad</id><title>Error</title><summary>malformed</summary></entry>"
    replies = [
        (atom([], 5), "empty page"),
        (Reply(atom([error], 1), 400), "malformed"),
        (atom([error], 1), "malformed"),
    ]
    for web.routes["/api"], cause in [*replies, (Reply(status=503), "503")]:
        assert cause in why(take(engine, "arxiv:queues"))


def test_queries_are_put_in_arxivs_syntax():
    assert (
        arxiv.search_query('cs.SE "call graph" c++ OR rust') == 'cat:cs.SE AND all:"call graph" AND all:c++ OR all:rust'
    )
    assert arxiv.search_query("ti:leases ANDNOT au:someone") == "ti:leases ANDNOT au:someone"
    assert arxiv.search_query("quant-ph (ion OR atom) trap") == "cat:quant-ph AND ( all:ion OR all:atom ) AND all:trap"


@pytest.fixture
def repositories(web, monkeypatch):
    held = [{"full_name": f"Invented/r{n}", "description": "A queue", "default_branch": "main"} for n in range(3)]

    def search(request):
        size, page = int(request.query["per_page"]), int(request.query["page"])
        return {"total_count": len(held), "incomplete_results": False, "items": held[(page - 1) * size : page * size]}

    web.routes["/search/repositories"] = search
    for about in held:
        about["pushed_at"], base = "2024-03-01T10:00:00Z", f"/repos/{about['full_name']}"
        web.routes[base] = web.routes[base.lower()] = about
        web.routes[f"{base}/readme"] = {"encoding": "base64", "content": b64encode(b"# Leases").decode()}
        web.routes[f"{base}/git/trees/main"] = {
            "tree": [{"path": "src", "type": "tree"}, {"path": "src/lease.rs", "type": "blob", "size": 20}]
        }
    monkeypatch.setenv("GRAFTWORK_GITHUB_API", web.url())
    return held


def test_a_github_repository_is_one_item_by_url_or_by_search(engine, web, repositories, monkeypatch):
    monkeypatch.setattr("graftwork.pipeline.sources.github.PAGE", 2)
    monkeypatch.setenv("GITHUB_TOKEN", "invented")
    take(engine, "https://github.com/invented/r0/")
    text = "A queue\n\n# Leases\n\nLanguages: rust.\nFolders: src.\nModules: lease."
    assert only(engine, "Repository").props["text"] == text
    assert counts(take(engine, "github:queue")) == {"added": 2, "unchanged": 1}
    assert {request.headers["Authorization"] for request in web.requests} == {None}
    web.requests.clear()
    monkeypatch.setenv("GRAFTWORK_GITHUB_TOKEN", "env:GITHUB_TOKEN")
    assert counts(take(engine, "github:queue")) == {"unchanged": 3}
    assert [(r.query["page"], r.headers["Authorization"]) for r in web.requests] == [
        (n, "Bearer invented") for n in "12"
    ]


def test_the_operators_token_opens_no_private_repository_to_a_remote_caller(engine, repositories):
    repositories[0]["private"] = True
    assert counts(take(engine.acting_as(REMOTE), "github:queue", "https://github.com/invented/r0")) == {
        "added": 2,
        "failed": 1,
    }
    assert counts(take(engine, "https://github.com/invented/r0")) == {"added": 1}


def test_githubs_empty_and_error_replies(engine, web, repositories):
    del web.routes["/repos/Invented/r1/readme"]
    web.routes["/repos/Invented/r1/git/trees/main"] = Reply({"message": "Git Repository is empty."}, 409)
    assert counts(take(engine, "https://github.com/invented/r1")) == {"added": 1}
    assert "no such repository" in why(take(engine, "https://github.com/invented/missing"))
    repositories.clear()
    assert "found nothing" in take(engine, "github:queue")["notes"][0]
    web.routes["/search/repositories"] = Reply({"message": "Validation Failed"}, 422)
    assert "Validation Failed" in why(take(engine, "github:stars:many"))
    limit = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 900}
    web.routes["/search/repositories"] = Reply({"message": "API rate limit exceeded"}, 403, limit)
    assert "rate limit" in why(take(engine, "github:queue"))
    asked = len(web.requests)
    assert "rate limit" in why(take(engine, "https://github.com/invented/r2")) and len(web.requests) == asked


@pytest.fixture
def origin(tmp_path, web):
    """A repository whose README is a link to outside it, served by git's own HTTP backend."""
    folder = write_files(
        tmp_path / "served/queue", {"docs/README.md": "# Leases", "lease.go": "package lease", "go.mod": ""}
    )
    (folder / "README.md").symlink_to(write_files(tmp_path, {"outside.md": "secret"}) / "outside.md")
    who = ["-c", "user.name=Invented", "-c", "user.email=invented@example.test", "-c", "commit.gpgsign=false"]
    for command in ["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Start"]:
        subprocess.run(["git", *command], cwd=folder, check=True)

    def serve(request):
        is_post = bool(request.body)
        command = ["git", "upload-pack", "--stateless-rpc", *["--advertise-refs"] * (not is_post), str(folder)]
        out = subprocess.run(command, input=request.body, capture_output=True, check=True).stdout
        kind = "result" if is_post else "advertisement"
        body = out if is_post else b"001e# service=git-upload-pack\n0000" + out
        return Reply(body, headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})

    web.routes["/team/queue.git/info/refs"] = web.routes["/team/queue.git/git-upload-pack"] = serve
    return folder


def test_a_git_url_is_cloned_without_following_its_links(engine, web, origin):
    assert counts(take(engine, web.url("/team/queue.git"), origin.as_uri(), origin)) == {"added": 2, "unchanged": 1}
    found = articles(engine, "Repository")
    assert {name: node.props["text"] for name, node in found.items()} == dict.fromkeys(
        ["queue", "team/queue"], "# Leases\n\nLanguages: go.\nModules: lease."
    )
    assert "not found" in why(take(engine, web.url("/team/missing.git")))


def test_a_remote_caller_clones_only_from_a_public_address(engine, web, origin, monkeypatch):
    visitor = engine.acting_as(REMOTE)
    assert "private address" in why(take(visitor, web.url("/team/queue.git")))
    assert "plain http" in why(take(visitor, f"ssh://{web.host}/team/queue.git"))
    assert "allowed roots" in why(take(visitor, origin.as_uri()))
    assert web.requests == []
    monkeypatch.setattr(network, "public_addresses", lambda host, port: ["127.0.0.1"])
    assert counts(take(visitor, f"http://public.localhost:{web.server_port}/team/queue.git")) == {"added": 1}


def test_suggestions_come_from_interests_the_readme_and_dependencies(engine, tmp_path):
    assert execute(engine, "watch_suggest", {}) == {"suggestions": [], "truncated": False}
    files = {
        "README.md": "# App\n\nA distributed task queue with worker leases and exponential backoff for failed jobs.",
        "go.mod": "module app\n\nrequire github.com/invented/clock v1.0.0\n",
        "requirements.txt": "redis\n",
    }
    execute(engine, "init", {"path": str(write_files(tmp_path / "app", files)), "interests": ["Rate limiting"]})
    targets = [one["target"] for one in execute(engine, "watch_suggest", {"limit": 50})["suggestions"]]
    assert targets[:3] == ["deps", 'arxiv:"rate limiting"', "github:rate limiting stars:>50"]
    assert "https://github.com/invented/clock/releases.atom" in targets
    assert any("redis" in target for target in targets) and any("task queue" in target for target in targets)
    assert all(sources.discover(engine, target).remote for target in targets)


def test_suggestions_name_the_subject_and_nothing_else_in_a_readme(engine, tmp_path):
    readme = (
        "# Tern\n\nTern is a minimalist and opinionated feed reader.\n\n"
        "The example application featured below shows the default settings.\n\n"
        "Tern ingests gifts from our gold sponsors every single month.\n"
    )
    execute(engine, "init", {"path": str(write_files(tmp_path / "tern", {"README.md": readme}))})
    targets = [one["target"] for one in execute(engine, "watch_suggest", {})["suggestions"]]
    assert targets == ['arxiv:"feed reader"', "github:feed reader stars:>50"]
