"""What each view shows, to whom, and on which screen."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from graftwork.core.items import Item
from graftwork.pipeline.ingest import ingest_found
from graftwork.server import tokens
from tests.conftest import embedded_only, write_files, write_lines
from tests.server.page.steps import press, row_ids, rows, search, sign_in_with, told, visit, with_local_files
from tests.web_server import WebServer, html_page

pytestmark = embedded_only
VIEWS = "ideas", "inbox", "skipped", "search", "sources", "compare"
CHATTER = Item("social:x:1", "SocialPost", "", "good morning all lol", "https://x.example/1", "x_post", discovered=True)


def test_an_idea_is_read_copied_decided_and_taken_back_by_keyboard(planned, page):
    idea = planned.show(planned.ideas()["ideas"][0]["id"])
    card = page.get_by_role("article", name=idea["name"])
    for text in idea["plan"]["evidence"][0]["quote"], "2026-11-02", "articles.jsonl", "fetchkit/retry.py":
        expect(card).to_contain_text(text)
    expect(card.get_by_role("group").get_by_role("link", name="fetchkit/client.py")).to_be_visible()
    page.keyboard.press("o")
    expect(card.get_by_role("heading", name="Checks")).to_be_visible()
    for key, field in ("c", "markdown"), ("b", "prompt"):
        page.keyboard.press(key)
        assert page.evaluate("navigator.clipboard.readText()") == idea[field]

    page.keyboard.press("a")
    told(page, "Accepted")
    expect(page.get_by_text("Nothing today")).to_be_visible()
    assert planned.show(idea["id"])["status"] == "accepted"
    page.keyboard.press("u")
    expect(card).to_be_focused()
    page.keyboard.press("d")
    page.keyboard.type("we already add jitter\n")
    expect(card).to_be_hidden()
    page.get_by_role("link", name="Dismissed").click()
    expect(card).to_contain_text("dismissed: we already add jitter")


def test_an_attempt_is_shown_with_its_branch_its_tests_and_its_log_as_text(planned, page):
    idea = planned.ideas()["ideas"][0]
    planned.review(idea["id"], "accept")
    identity = "-c", "user.name=Tester", "-c", "user.email=tester@example.invalid"
    for command in ["init"], ["add", "."], [*identity, "commit", "-m", "Start"]:
        subprocess.run(["git", *command], cwd="fetchkit", check=True, capture_output=True)
    attempt = planned.implement(idea["id"], "echo '<b>working</b>'; touch new.py", test="true")
    visit(page, f"idea?id={idea['id']}")
    summary = page.locator("summary", has_text=attempt["branch"])
    expect(summary).to_contain_text("tests passed")
    summary.click()
    expect(page.get_by_text("<b>working</b>")).to_be_visible()


def test_the_inbox_keeps_its_place_and_a_skipped_item_is_restored(filled, page):
    assert ingest_found(filled, [CHATTER])["skipped"]
    page.keyboard.press("2")
    expect(rows(page)).to_contain_text(["Jitter", "Sourdough"])
    page.keyboard.press("j")
    page.keyboard.press("a")
    told(page, "Accepted: Sourdough")
    expect(rows(page)).to_be_focused()
    page.keyboard.press("u")
    expect(rows(page)).to_have_count(2)
    page.keyboard.press("3")
    expect(rows(page)).to_contain_text(["good morning"])
    page.keyboard.press("r")
    expect(page.get_by_text("Nothing was skipped")).to_be_visible()
    assert filled.graph_search("good morning")["results"][0]["document_id"] == CHATTER.id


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


def test_ingested_markup_stays_text(planned, page, tmp_path):
    markup = """<img src=x onerror=alert(1)><script>alert(2)</script>"'></a></svg> [x](javascript:alert(3))"""
    row = {"id": markup, "title": f"{markup} retry", "text": f"{markup} A budget caps each retry.", "author": markup}
    planned.ingest([write_lines(tmp_path / "markup.jsonl", [row | {"url": "javascript:alert(4)"}])])
    item = next(entry["id"] for entry in planned.inbox()["items"] if markup in entry["name"])
    planned.store.update({item: {"url": "javascript:alert(5)", markup: markup}})
    for view in "inbox", "search?query=retry", f"idea?id={item}", f"node?id={item}":
        visit(page, view)
        expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1)><script>")
        expect(page.locator("main :is(img, script, [onerror], a:not([href^='#/'], [href^='http']))")).to_have_count(0)


def test_every_empty_view_says_what_to_do(page):
    advices = "graftwork init", "Add a source", "Add a watch", "by words", "Add a feed", "A repository's address"
    for view, advice in zip(VIEWS, advices, strict=True):
        visit(page, view)
        expect(page.locator("main")).to_contain_text(advice)
    visit(page, "node?id=nothing")
    expect(page.get_by_role("alert")).to_contain_text("no node")


@pytest.mark.parametrize("text_size", [16, 32])
def test_every_view_fits_a_phone_and_labels_its_controls(planned, page, text_size):
    page.set_viewport_size({"width": 360, "height": 740})
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": text_size}})
    for view in *VIEWS, "search?query=retry", "node?id=file:fetchkit/retry.py":
        visit(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        assert page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)") > 0.9 * text_size
        expect(page.locator(":is(input:not([type=hidden]), select, textarea):not(label *)")).to_have_count(0)


def test_a_link_signs_in_once_and_a_reader_sees_no_button_that_changes_anything(planned, page, served):
    code = served.callers.new_code()
    assert [served.client.post("/sign-in", json={"code": code}).status_code for _ in range(2)] == [200, 401]
    ingest_found(planned, [CHATTER])
    planned.watch("add", "articles.jsonl", every="1d")
    planned.enqueue(["articles.jsonl"])
    sign_in_with(page, tokens.add(planned.settings, "reader", frozenset({"read"}), ""))
    for view in "ideas", "inbox", "skipped", "sources":
        visit(page, view)
        expect(rows(page).first).to_be_visible()
        expect(page.locator("main :is(form, button:not([data-copy]))")).to_have_count(0)
    visit(page, "compare")
    expect(page.locator("main form")).to_have_count(0)


def test_another_site_cannot_submit_for_a_signed_in_user(planned, page, served):
    with WebServer() as site:
        site.routes["/"] = f'<!doctype html><form method=post action="{served.url}/v1/agent/tools/reindex"><button>Go'
        other = page.context.new_page()
        other.goto(site.base)
        other.get_by_role("button").click()
        expect(other.locator("body")).to_contain_text("another site")
    assert not page.context.cookies()
    assert "default-src 'none'" in served.client.get("/").headers["Content-Security-Policy"]


def test_whatever_a_hit_shows_as_its_source_filters_the_search(filled, web, page, tmp_path):
    entry = f"<item><title>Retry budgets</title><link>{web.url('/budgets')}</link></item>"
    web.routes["/feed"] = f"<rss version='2.0'><channel><title>News</title>{entry}</channel></rss>"
    web.routes["/budgets"] = html_page("Retry budgets", *["A retry budget caps the retries of failed requests."] * 9)
    reading = write_files(tmp_path / "reading", {"waits, short.md": "# Short waits\n\nRetry after a short backoff.\n"})
    filled.ingest([web.url("/feed"), str(reading)])
    hit_from = {
        "reading": "Short waits",
        "waits, short.md": "Short waits",
        "articles.jsonl ": "Jitter for retry backoff",
        web.host: "Retry budgets",
        web.url("/feed"): "Retry budgets",
        "tests": "test_retry.py",
        str(tmp_path / "fetchkit" / "tests"): "test_retry.py",
    }
    for source, title in hit_from.items():
        search(page, "retry", source)
        expect(rows(page).first, source).to_be_visible()
        expect(rows(page).filter(has_not_text=title), source).to_have_count(0)
    search(page, "xqzvk wjplmt")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


@pytest.mark.parametrize("name", ["fetchkit/long.py", "reading/long.txt"])
def test_a_hit_opens_at_its_line_and_the_whole_can_be_read(filled, page, tmp_path, name):
    lines = [f"# remark {number}" if name.endswith("py") else f"Remark {number}." for number in range(1, 2501)]
    lines[970] = "zanzibar_handshake = 1"
    write_files(tmp_path, {name: "\n".join(lines)})
    filled.ingest([name.partition("/")[0]])
    search(page, "zanzibar_handshake")
    page.keyboard.press("o")
    expect(page.locator("mark")).to_have_text(lines[970])
    expect(page.locator("mark")).to_be_in_viewport()
    expect(page.locator("main")).to_contain_text("Lines 1 to 2,000 of 2,500")
    page.get_by_role("link", name="Later lines").first.click()
    expect(page.locator("main")).to_contain_text(lines[-1])


def test_making_plans_says_what_happened_and_done_asks_for_none(shop, page):
    shop.read("bread")
    visit(page, "ideas")
    page.keyboard.press("e")
    expect(page.get_by_role("alert")).to_contain_text("No new plan was made. Set aside 1 idea.")
    shop.read("jitter")
    visit(page, "ideas")
    page.keyboard.press("e")
    expect(page.get_by_role("alert")).to_contain_text("Made 1 plan.")
    shop.review("jitter", "implemented")
    shop.review("bread", "accept")
    shop.edit({"shop/retry.py": "def retry_delay(attempt):\n    return 0\n"})
    shop.evolve()
    assert shop.show("jitter")["plan"]["stale"]
    visit(page, "ideas?status=implemented")
    expect(rows(page)).to_have_count(1)
    expect(page.locator(".notice")).to_have_count(0)
    visit(page, "ideas?status=accepted")
    expect(rows(page)).to_have_count(1)
    expect(page.get_by_role("button", name="Make plans")).to_have_count(0)


def test_a_better_idea_without_a_plan_is_not_hidden_and_each_says_what_the_project_has(shop, page):
    shop.evolve("fusion")
    shop.read("jitter", "lru")
    shop.engine.store.update({shop.show("jitter")["id"]: {"evolution_score": 0.99}})
    assert shop.call("ideas", limit=1)["better_waiting"] == 1
    visit(page, "ideas?limit=1")
    assert row_ids(page) == [shop.show("jitter")["id"], shop.show("fusion")["id"]]
    expect(rows(page).first).to_contain_text("no plan yet")
    expect(rows(page).last).to_contain_text(shop.show("fusion")["kind"])
    expect(rows(page).first).to_contain_text("The project has no “")
    shop.evolve()
    page.get_by_role("link", name="Set aside").click()
    because = shop.show("lru")["set_aside_because"]
    assert "has it already" in because
    expect(rows(page)).to_contain_text([because])


def test_dependency_ideas_show_their_versions_their_lines_and_each_other(engine, page, tmp_path):
    code = "import kettle\n\n\ndef brew():\n    kettle.fill()\n    return kettle.pour()\n"
    manifest = '[project]\nname = "orchard"\ndependencies = ["kettle==2.4.0"]\n'
    notes = (
        "# Kettle 3.0\n\n## Deprecated\n\n- `kettle.pour()` is deprecated. Use `kettle.tip()` instead.\n\n"
        "## Removed\n\n- `kettle.fill()` has been removed.\n"
    )
    write_files(tmp_path, {"orchard/pyproject.toml": manifest, "orchard/brew.py": code, "notes.md": notes})
    engine.init(path="orchard")
    engine.ingest(["notes.md"])
    engine.evolve()
    visit(page, "inbox")
    page.get_by_role("link", name="1 more idea in it").click()
    card = page.get_by_role("article", name=re.compile("pour"))
    for words in "dependency", "you have kettle 2.4.0", "move to kettle.tip", "brew.py:6 return kettle.pour()":
        expect(card).to_contain_text(words)
    card.get_by_text("1 more idea").click()
    card.get_by_role("link", name=re.compile("fill")).click()
    page.get_by_role("link", name="brew.py:5", exact=True).click()
    expect(page.locator("mark")).to_have_text("kettle.fill()")
    write_files(tmp_path, {"orchard/brew.py": code.replace("pour", "tip")})
    engine.evolve()
    visit(page, "ideas?status=closed")
    expect(card).to_contain_text("Closed: the project no longer uses")


@with_local_files
def test_a_comparison_lists_what_the_project_lacks_and_no_link_starts_one(shop, page, tmp_path):
    features = "## Features\n\n- Hedged requests: send a second request when the first is slow.\n"
    features += "- A circuit breaker stops the retries of a download after many failures.\n"
    write_files(tmp_path / "rival", {"README.md": f"# rival\n\nA shop that retries its downloads.\n\n{features}"})
    visit(page, f"compare?target={tmp_path / 'rival'}")
    assert not shop.call("inbox")["items"]
    page.get_by_label("A repository's address").fill("nowhere")
    page.keyboard.press("Enter")
    told(page, "nowhere")
    expect(page.get_by_label("A repository's address")).to_have_value("nowhere")
    page.get_by_label("A repository's address").fill(str(tmp_path / "rival"))
    page.keyboard.press("Enter")
    expect(rows(page).filter(has_text="circuit breaker")).to_contain_text("README.md:8")
    first = row_ids(page)[0]
    press(page, "a")
    told(page, "Accepted")
    assert shop.call("show", id=first)["status"] == "accepted"
