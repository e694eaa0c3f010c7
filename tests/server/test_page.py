"""The review page, in real Chromium."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from graftwork.core.items import Item
from graftwork.pipeline.ingest import ingest_found
from graftwork.server import tokens
from graftwork.workers.loop import background
from tests.conftest import embedded_only, write_lines
from tests.server.conftest import JITTER
from tests.web_server import WebServer

pytestmark = [embedded_only, pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")]
FLAGS = "gpu", "quic", "background-networking", "component-update", "sync"
VIEWS = "ideas", "inbox", "skipped", "search", "sources"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{flag}" for flag in FLAGS)]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser, served):
    """Signed in by the link that `serve` opens. No script may fail, break the policy or ask another site."""
    faults = []
    with browser.new_context(base_url=served.url, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(served.url) or faults.append(request.url))
        page.goto(f"/#code={served.callers.new_code()}")
        expect(page.get_by_role("heading", level=1)).to_have_text("Ideas")
        yield page
    assert not faults


@pytest.fixture
def planned(filled):
    filled.interests("add", ["retrying HTTP requests with backoff"])
    assert filled.evolve()["analyzed"]
    return filled


def visit(page, view):
    page.goto("about:blank")
    page.goto(f"/#/{view}")
    expect(page.locator("main[aria-busy=false] h1")).to_be_attached()


def test_an_idea_is_read_copied_decided_and_taken_back_by_keyboard(planned, page):
    idea = planned.show(planned.ideas()["ideas"][0]["id"])
    card = page.get_by_role("article", name="Jitter for retry backoff")
    for text in idea["plan"]["evidence"][0]["quote"], "2026-11-02", "articles.jsonl", "fetchkit/retry.py":
        expect(card).to_contain_text(text)
    expect(card.get_by_role("group").get_by_role("link", name="fetchkit/client.py")).to_be_visible()
    page.keyboard.press("o")
    expect(card.get_by_role("heading", name="What to check")).to_be_visible()
    for key, field in ("c", "markdown"), ("b", "prompt"):
        page.keyboard.press(key)
        assert page.evaluate("navigator.clipboard.readText()") == idea[field]

    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    expect(page.get_by_text("Nothing today")).to_be_visible()
    assert planned.show(idea["id"])["status"] == "accepted"
    page.keyboard.press("u")
    expect(card).to_be_focused()
    page.keyboard.press("d")
    page.keyboard.type("we already add jitter\n")
    expect(card).to_be_hidden()
    page.get_by_role("link", name="Dismissed").click()
    expect(card).to_contain_text("dismissed: we already add jitter")


def test_an_attempt_is_shown_with_its_log_as_text(planned, page):
    idea = planned.ideas()["ideas"][0]
    planned.review(idea["id"], "accept")
    identity = "-c", "user.name=Tester", "-c", "user.email=tester@example.invalid"
    for command in ["init"], ["add", "."], [*identity, "commit", "-m", "Start"]:
        subprocess.run(["git", *command], cwd="fetchkit", check=True, capture_output=True)
    attempt = planned.implement(idea["id"], "echo '<b>working</b>'; touch new.py")
    visit(page, f"idea?id={idea['id']}")
    page.get_by_text(attempt["branch"]).click()
    expect(page.get_by_text("<b>working</b>")).to_be_visible()


def test_the_inbox_keeps_its_place_and_a_skipped_item_is_restored(filled, page):
    chatter = Item(
        "social:x:1", "SocialPost", "", "good morning all lol", "https://x.example/1", "x_post", discovered=True
    )
    assert ingest_found(filled, [chatter])["skipped"]
    page.keyboard.press("2")
    rows = page.locator("[data-row]")
    expect(rows).to_contain_text(["Jitter", "Sourdough"])
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_contain_text("Accepted: Sourdough")
    expect(rows).to_be_focused()
    page.keyboard.press("u")
    expect(rows).to_have_count(2)
    page.keyboard.press("3")
    expect(rows).to_contain_text(["good morning"])
    page.keyboard.press("r")
    expect(page.get_by_text("Nothing was skipped")).to_be_visible()
    assert filled.graph_search("good morning")["results"][0]["document_id"] == chatter.id


def test_search_filters_and_leads_to_a_node_and_its_neighbours(filled, page):
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("retry backoff\n")
    expect(page.get_by_role("link", name="Jitter for retry backoff")).to_be_visible()
    page.get_by_label("Kind").select_option("code")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("link", name="Jitter for retry backoff")).to_be_hidden()
    page.get_by_role("link", name=re.compile("retry.request")).click()
    page.get_by_role("group").get_by_role("link", name="backoff_delay").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("backoff_delay")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("retry_request")


@pytest.mark.parametrize("served", [{"allowed_roots": ["."]}], indirect=True)
def test_sources_are_added_watched_and_retried(engine, page, tmp_path):
    def add(target, how):
        page.get_by_label("A page, feed").fill(str(target))
        page.get_by_label("Read it").select_option(label=how)
        page.get_by_role("button", name="Add").click()

    notes = tmp_path / "notes.jsonl"
    notes.write_text("{broken\n")
    visit(page, "sources")
    with background(engine):
        add(tmp_path / "missing.md", "once")
        expect(page.get_by_role("status")).to_contain_text("missing.md")
        add(notes, "once")
        expect(page.locator("[data-state=failed]")).to_be_visible()
        write_lines(notes, [{"text": JITTER}])
        page.get_by_role("button", name="Retry").click()
        expect(page.get_by_text("1 added")).to_be_visible()
        expect(page.get_by_role("img", name=": 1 item")).to_be_visible()
        add(notes, "every day")
        expect(page.locator("[data-state=waiting]")).to_be_visible()
        notes.unlink()
        engine.watch("run")
        expect(page.locator("[data-state=failing]")).to_be_visible()
        visit(page, "ideas")
        page.get_by_role("link", name="1 of your watches is failing").click()
        page.get_by_role("button", name="Remove").click()
        expect(page.get_by_text("Nothing is watched")).to_be_visible()


def test_ingested_markup_stays_text(planned, page, tmp_path):
    markup = """<img src=x onerror=alert(1)><script>alert(2)</script>"'></a></svg> [x](javascript:alert(3))"""
    row = {"id": markup, "title": f"{markup} retry", "text": f"{markup} {JITTER}", "author": markup}
    planned.ingest([write_lines(tmp_path / "markup.jsonl", [row | {"url": "javascript:alert(4)"}])])
    item = next(entry["id"] for entry in planned.inbox()["items"] if markup in entry["name"])
    planned.store.update({item: {"url": "javascript:alert(5)", markup: markup}})
    for view in "inbox", "search?query=retry", f"idea?id={item}", f"node?id={item}":
        visit(page, view)
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main :is(img, script, [onerror], a:not([href^='#/'], [href^='http']))")).to_have_count(0)


def test_every_empty_view_says_what_to_do(page):
    for view, advice in zip(
        VIEWS, ["graftwork init", "Add a source", "Add a watch", "by words", "Add a feed"], strict=True
    ):
        visit(page, view)
        expect(page.locator("main")).to_contain_text(advice)
    visit(page, "node?id=nothing")
    expect(page.get_by_role("alert")).to_contain_text("no node")


def test_every_view_fits_a_phone_and_labels_its_controls(planned, page):
    page.set_viewport_size({"width": 360, "height": 740})
    for view in *VIEWS, "search?query=retry", "node?id=file:fetchkit/retry.py":
        visit(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        expect(page.locator(":is(input:not([type=hidden]), select, textarea):not(label *)")).to_have_count(0)


def test_a_link_signs_in_once_and_a_token_keeps_its_rights(planned, page, served):
    code = served.callers.new_code()
    assert [served.client.post("/sign-in", json={"code": code}).status_code for _ in range(2)] == [200, 401]
    page.keyboard.press("?")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Token").fill(tokens.add(planned.settings, "reader", frozenset({"read"}), ""))
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_contain_text("needs the write right")


def test_another_site_cannot_submit_for_a_signed_in_user(planned, page, served):
    with WebServer() as site:
        site.routes["/"] = f'<!doctype html><form method=post action="{served.url}/v1/agent/tools/reindex"><button>Go'
        other = page.context.new_page()
        other.goto(site.base)
        other.get_by_role("button").click()
        expect(other.locator("body")).to_contain_text("another site")
    assert not page.context.cookies()
    assert "default-src 'none'" in served.client.get("/").headers["Content-Security-Policy"]
