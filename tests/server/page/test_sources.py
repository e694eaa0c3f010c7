"""Jobs and watches are shown as they are, and the page works with the real services behind it."""

import threading

import pytest
from playwright.sync_api import expect

from graftwork import knowledge_packs
from graftwork.jobs import follow_up
from graftwork.server import tokens
from graftwork.workers.loop import background
from tests.conftest import embedded_only, write_files, write_lines
from tests.evolution.test_dependency_ideas import POURING
from tests.evolution.test_drafting import PROPOSAL
from tests.pipeline.sources.dependency_services import Services, advisory
from tests.server.conftest import JITTER
from tests.server.page.steps import add_source, current_row, rows, sign_in_with, told, visit, with_local_files
from tests.web_server import Reply, html_page


def feed(web, pages):
    entry = "<item><title>Post {0}</title><link>{1}</link><description>Teaser {0}…</description></item>"
    entries = "".join(entry.format(number, web.url(f"/posts/{number}")) for number in range(pages))
    return f"<rss version='2.0'><channel><title>News</title>{entries}</channel></rss>"


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


@pytest.fixture
def dependency_services(isolated, monkeypatch):
    with Services() as services:
        for name, address in services.variables.items():
            monkeypatch.setenv(name, address)
        yield services


@embedded_only
@with_local_files
def test_sources_are_added_watched_and_retried(engine, page, tmp_path):
    notes = tmp_path / "notes.jsonl"
    notes.write_text("{broken\n")
    visit(page, "sources")
    with background(engine):
        add_source(page, tmp_path / "missing.md", "once")
        told(page, "missing.md")
        add_source(page, notes, "once")
        expect(page.locator("[data-state=failed]")).to_be_visible()
        write_lines(notes, [{"text": JITTER}])
        page.get_by_role("button", name="Retry").click()
        expect(page.get_by_text("1 added")).to_be_visible()
        expect(page.get_by_role("img", name=": 1 item")).to_be_visible()
        add_source(page, notes, "every day")
        expect(page.locator("[data-state=waiting]")).to_be_visible()
        notes.unlink()
        engine.watch("run")
        expect(page.locator("[data-state=failing]")).to_be_visible()
        visit(page, "ideas")
        page.get_by_role("link", name="1 of your watches is failing").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Sources")


@embedded_only
def test_retry_acts_on_the_chosen_job_when_another_has_arrived(engine, page, tmp_path):
    def cancelled_job(name):
        (id,) = engine.enqueue([write_lines(tmp_path / name, [{"text": JITTER}])])["job_ids"]
        engine.jobs("cancel", id)

    page.set_viewport_size({"width": 1000, "height": 1000})
    cancelled_job("first.jsonl")
    visit(page, "sources")
    expect(current_row(page)).to_contain_text("first.jsonl")
    cancelled_job("second.jsonl")
    expect(rows(page)).to_contain_text(["second.jsonl", "first.jsonl"])
    page.keyboard.press("r")
    told(page, "Queued again")
    assert [job["name"] for job in engine.jobs(status="queued")["jobs"]] == [str(tmp_path / "first.jsonl")]


@embedded_only
def test_no_job_shows_as_open_once_the_server_is_gone_or_the_token_revoked(engine, page, tmp_path):
    engine.enqueue([write_lines(tmp_path / "notes.jsonl", [{"text": JITTER}])])
    sign_in_with(page, tokens.add(engine.settings, "guest", frozenset({"read"}), ""))
    visit(page, "sources")
    queued = page.locator("[data-state=queued]")
    page.route("**/page/sources", lambda route: route.abort("connectionrefused"))
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(queued).to_be_hidden()
    page.unroute("**/page/sources")
    expect(queued).to_be_visible()
    tokens.revoke(engine.settings, "guest")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


@embedded_only
def test_a_private_feed_whose_pages_fail_says_so_and_its_owner_can_mend_it(engine, web, page):
    web.routes["/feed?token=dummy-secret"] = feed(web, 3)
    engine.watch("add", web.url("/feed?token=dummy-secret"), every="1d")
    (watch,) = engine.watch("run")["watches"]
    visit(page, "sources")
    expect(section(page, "Watches").locator(".state")).to_have_text("degraded")
    expect(section(page, "Jobs").locator(".state")).to_have_text("failed")
    expect(section(page, "Jobs")).to_contain_text("3 kept only as the feed's teaser")
    expect(page.locator("main")).not_to_contain_text("dummy-secret")
    page.get_by_role("link", name="Details").click()
    expect(page.locator("main p", has_text="answered 404 Not Found")).to_have_count(3)

    web.routes["*"] = lambda request: html_page(request.path, *[f"{request.path}. {JITTER}"] * 4)
    page.go_back()
    add_source(page, watch["target"], "every hour")
    expect(section(page, "Watches")).to_contain_text("every 1h")
    with background(engine):
        page.get_by_role("button", name="Retry").click()
        expect(section(page, "Watches").locator(".state")).to_have_text("ok")
    assert len(web.asked("/feed")) == 2


@embedded_only
def test_every_failure_of_a_job_can_be_read(engine, page, tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"text": "A good line, at some length."}\n' + "{broken\n" * 5)
    engine.enqueue(["notes.jsonl"])
    visit(page, "sources")
    with background(engine):
        expect(page.locator("[data-state=failed]")).to_be_visible()
    expect(page.locator("main .fault")).to_have_count(3)
    page.get_by_role("link", name="All 5 failures").click()
    expect(page.locator("main .fault")).to_have_count(5)


@embedded_only
def test_removing_a_watch_stops_its_job(engine, web, page):
    is_removed = threading.Event()
    web.routes["/feed"] = lambda request: is_removed.wait(60) and Reply(feed(web, 3))
    engine.watch("add", web.url("/feed"), every="1d")
    run = threading.Thread(target=engine.watch, args=["run"])
    run.start()
    visit(page, "sources")
    expect(page.locator("[data-state=running]")).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Stop watching").click()
    expect(page.locator("[data-state=cancelled]")).to_be_visible()
    is_removed.set()
    run.join()
    assert not [request for request in web.requests if request.path.startswith("/posts")]


@embedded_only
def test_no_internal_name_or_install_path_is_shown(shop, page):
    shop.read("jitter")
    follow_up.queue_now(shop.engine)
    shop.engine.enqueue(["pack:retrieval"])
    shop.engine.ingest(["pack:retrieval"])
    visit(page, "sources")
    expect(rows(page)).to_contain_text(["pack:retrieval", "Planning the new ideas"])
    for view in "sources", "inbox", "search?query=rank+fusion", "node?id=pack:retrieval":
        visit(page, view)
        assert str(knowledge_packs.FOLDER) not in page.content(), view
        assert follow_up.WORKFLOW not in page.content(), view


@embedded_only
def test_an_empty_store_offers_to_follow_the_dependencies(dependency_services, engine, page, tmp_path):
    dependency_services.advisories = [advisory("TEST-2030-1", "kettle", "2.5.0")]
    files = {"pyproject.toml": '[project]\nname = "orchard"\ndependencies = ["kettle==2.4.0"]\n'}
    engine.init(path=str(write_files(tmp_path / "orchard", files | {"brew.py": POURING})))
    visit(page, "ideas")
    expect(page.locator("main")).to_contain_text("sends the names and versions")
    assert not dependency_services.heard()
    page.get_by_role("button", name="Follow my dependencies").click()
    expect(page.get_by_text("Ideas will appear here")).to_be_visible()
    engine.watch("run")
    expect(page.get_by_role("article")).to_contain_text("you have kettle 2.4.0")


@pytest.fixture
def drafting_model(model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_JUDGE_ENABLED", "false")
    model_server.always(PROPOSAL)
    return model_server


@embedded_only
def test_a_plan_drafted_by_an_llm_is_shown_without_what_failed_verification(drafting_model, shop, page):
    shop.read("jitter")
    visit(page, "ideas")
    page.keyboard.press("e")
    expect(page.get_by_role("alert")).to_contain_text("Made 1 plan")
    page.keyboard.press("o")
    for words in "as drafted by an LLM", "Return a random number between zero and delay", "A delay can be near zero":
        expect(page.get_by_text(words)).to_be_visible()
    expect(page.get_by_role("article")).not_to_contain_text("JitterSource")
    assert len(drafting_model.requests) == 1


@pytest.fixture
def broker(isolated, redis_url, monkeypatch, tmp_path):
    monkeypatch.setenv("GRAFTWORK_BROKER", redis_url)
    monkeypatch.setenv("GRAFTWORK_QUEUE_EVOLVE_DELAY_SECONDS", "0")
    monkeypatch.setenv("GRAFTWORK_ALLOWED_ROOTS", str(tmp_path))


@pytest.mark.parametrize("location", ["neo4j"], indirect=True)
@with_local_files
def test_on_neo4j_a_celery_worker_turns_a_source_into_a_plan(broker, shop, cli, page, tmp_path):
    visit(page, "sources")
    add_source(page, write_lines(tmp_path / "notes.jsonl", [{"title": "Jitter", "text": JITTER}]), "once")
    expect(page.locator("[data-state=queued]")).to_be_visible()
    with cli.start("worker", "--processes", 1, "--fetchers", 0) as worker:
        try:
            planning = rows(page).filter(has_text="Planning the new ideas")
            expect(planning.locator(".state")).to_have_text("done", timeout=240_000)
        finally:
            worker.terminate()
    expect(page.get_by_text("1 added")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("1")
    expect(page.get_by_role("article")).to_contain_text("shop/retry.py")
    page.keyboard.press("a")
    told(page, "Accepted")
    assert len(shop.listed(status="accepted")) == 1
    for view in "inbox", "skipped", "search?query=jitter", "node?id=file:shop/retry.py&line=3":
        visit(page, view)
        expect(page.get_by_role("heading", level=1)).not_to_have_text("This cannot be shown")
