"""An action lands once, on the thing that the user is looking at, and the user keeps their place."""

import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from graftwork.core.items import Item
from graftwork.pipeline.ingest import ingest_found
from graftwork.server import http
from tests.conftest import embedded_only
from tests.evolution.shop import idea_id, note
from tests.server.page.steps import current_row, loaded, press, row_ids, rows, told, visit

pytestmark = embedded_only
OTHERS = {
    "breaker": ("Circuit breakers", "A circuit breaker stops calling a failing download host until it has recovered."),
    "typos": ("Typo tolerance", "Product search can match misspelt keywords by their edit distance."),
}


@pytest.fixture
def stocked(shop):
    shop.evolve("jitter", "fusion", "admission", "bread", *(note(key, *words) for key, words in OTHERS.items()))
    return shop


@pytest.fixture
def slow_server(monkeypatch):
    """Inside the block, no call of a tool is answered."""
    is_open = threading.Event()
    is_open.set()
    call = http.call

    def held_call(*arguments):
        is_open.wait(60)
        return call(*arguments)

    @contextmanager
    def holding():
        is_open.clear()
        try:
            yield
        finally:
            is_open.set()

    monkeypatch.setattr(http, "call", held_call)
    return holding


def decisions(shop, ids):
    """Each idea's whole record."""
    return [[entry["decision"] for entry in shop.call("show", id=id)["decisions"]] for id in ids]


def click_twice(page, button):
    """Two clicks 150 ms apart by their own clock, however slow this machine is."""
    box = button.bounding_box()
    session = page.context.new_cdp_session(page)
    start = page.evaluate("Date.now()") / 1000
    for moment in start, start + 0.15:
        for phase in "mousePressed", "mouseReleased":
            click = {"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": 1, "timestamp": moment}
            session.send("Input.dispatchMouseEvent", {"type": phase, **click})


def skip_two(engine):
    posts = [
        Item(f"social:x:{number}", "SocialPost", "", text, f"https://x.example/{number}", "x_post", discovered=True)
        for number, text in enumerate(["good morning all lol", "pizza tonight haha"])
    ]
    assert ingest_found(engine, posts)["skipped"] == 2


def test_a_double_click_decides_one_idea(stocked, page):
    visit(page, "inbox")
    ids = row_ids(page)
    click_twice(page, page.get_by_role("button", name="Accept").first)
    told(page, "Accepted")
    assert row_ids(page) == ids[1:]
    assert decisions(stocked, ids[:2]) == [["accept"], []]


def test_a_double_click_restores_one_item_and_undo_skips_it_again(filled, page):
    skip_two(filled)
    page.keyboard.press("2")
    expect(rows(page)).to_have_count(2)
    page.keyboard.press("a")
    told(page, "Accepted")
    page.keyboard.press("3")
    click_twice(page, page.get_by_role("button", name="Restore").first)
    told(page, "Restored")
    assert len(filled.skipped()["items"]) == 1
    page.keyboard.press("u")
    told(page, "Undone")
    assert len(filled.skipped()["items"]) == 2
    assert len(filled.ideas(status="accepted")["ideas"]) == 1


def test_a_double_click_removes_one_watch_and_only_after_asking(engine, web, page):
    for path in "/a", "/b":
        engine.watch("add", web.url(path), every="1d")
    visit(page, "sources")
    click_twice(page, page.get_by_role("button", name="Remove").first)
    expect(page.get_by_role("dialog")).to_contain_text(web.url("/a"))
    assert len(engine.watch()["watches"]) == 2
    click_twice(page, page.get_by_role("button", name="Stop watching"))
    told(page, "No longer watching")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert [watch["target"] for watch in engine.watch()["watches"]] == [web.url("/b")]


def test_undo_puts_the_row_back_where_it_was(stocked, page):
    visit(page, "inbox")
    ids = row_ids(page)
    press(page, "aad")
    page.keyboard.type("no\n")
    told(page, "Dismissed")
    page.keyboard.press("u")
    told(page, "Undone")
    assert row_ids(page) == ids[2:]
    page.keyboard.press("a")
    told(page, "Accepted")
    assert decisions(stocked, ids[:4]) == [["accept"], ["accept"], ["dismiss", "undo", "accept"], []]


def test_keys_act_on_the_idea_that_the_user_has_scrolled_to(stocked, page):
    page.set_viewport_size({"width": 1000, "height": 420})
    ids = row_ids(page)
    rows(page).nth(2).evaluate("row => row.scrollIntoView()")
    page.keyboard.press("c")
    told(page, "Copied")
    assert ids[2] in page.evaluate("navigator.clipboard.readText()")
    page.evaluate("scrollTo(0, 0)")
    expect(current_row(page)).to_have_attribute("data-row", ids[0])
    rows(page).first.evaluate("row => scrollBy(0, row.getBoundingClientRect().bottom - 20)")
    page.keyboard.press("a")
    told(page, "Accepted")
    assert decisions(stocked, ids[:3]) == [[], ["accept"], []]


def test_undo_after_taking_back_makes_that_decision_again(stocked, page):
    visit(page, "inbox")
    ids = row_ids(page)[:2]
    page.keyboard.press("d")
    page.keyboard.type("too costly\n")
    page.keyboard.press("d")
    page.keyboard.type("too costly\n")
    page.keyboard.press("1")
    page.get_by_role("link", name="Dismissed").click()
    expect(rows(page)).to_have_count(2)
    page.keyboard.press("t")
    told(page, "Taken back")
    page.keyboard.press("u")
    told(page, "Undone")
    for id in ids:
        idea = stocked.call("show", id=id)
        assert (idea["status"], idea["decisions"][-1]["reason"]) == ("dismissed", "too costly")


def test_keys_pressed_before_the_server_answers_each_land_on_their_own_row(stocked, page, slow_server):
    visit(page, "inbox")
    ids = row_ids(page)
    with slow_server():
        press(page, "ad")
        page.keyboard.press("Enter")
        press(page, "aauaa1")
        expect(page.locator("main")).to_have_attribute("aria-busy", "true")
        page.keyboard.press("a")  # the inbox is still on screen, but the user has left it
    expect(page.get_by_role("heading", level=1)).to_have_text("Ideas")
    assert decisions(stocked, ids) == [
        ["accept"],
        ["dismiss"],
        ["accept"],
        ["accept", "undo", "accept"],
        ["accept"],
        [],
    ]


def test_two_posts_with_one_idea_are_one_row(shop, page):
    shop.read("jitter", "jitter-page", "fusion")
    visit(page, "inbox")
    expect(rows(page)).to_have_count(2)
    rows(page).filter(has_not_text="fusion").get_by_role("button", name="Accept").click()
    told(page, "Accepted")
    visit(page, "inbox")
    assert row_ids(page) == [idea_id("fusion")]


def test_a_page_opened_earlier_cannot_set_back_what_is_done(stocked, page):
    first = row_ids(page)[0]
    stocked.call("review", id=first, decision="implemented")
    page.keyboard.press("a")
    told(page, "implemented by now")
    page.keyboard.press("u")
    told(page, "nothing to undo")
    assert decisions(stocked, [first]) == [["implemented"]]
    assert first not in row_ids(page)


def test_back_returns_to_the_same_row_and_order_without_what_was_decided_meanwhile(stocked, page):
    page.set_viewport_size({"width": 1000, "height": 420})
    visit(page, "inbox")
    ids = row_ids(page)
    press(page, "jjjak")
    told(page, "Accepted")
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("o")
    expect(page.get_by_role("article")).to_be_visible()
    page.go_back()
    expect(current_row(page)).to_have_attribute("data-row", ids[2])
    assert (row_ids(page), page.evaluate("scrollY")) == (ids[:3] + ids[4:], scrolled)
    page.keyboard.press("o")
    page.get_by_role("article").get_by_role("button", name="Accept").click()
    expect(page.get_by_role("button", name="Mark done")).to_be_visible()
    page.go_back()
    expect(current_row(page)).to_have_attribute("data-row", ids[4])
    assert row_ids(page) == ids[:2] + ids[4:]


def test_a_failed_save_keeps_the_reason_and_a_proxys_page_gets_a_plain_message(stocked, page):
    first = row_ids(page)[0]
    page.route("**/review", lambda route: route.fulfill(status=502, content_type="text/html", body="<h1>Bad</h1>"))
    page.keyboard.press("d")
    page.keyboard.type("we tried this in March\n")
    expect(page.get_by_role("dialog")).to_contain_text("Something other than Graftwork answered (HTTP 502)")
    expect(page.get_by_label("Why?")).to_have_value("we tried this in March")
    page.unroute("**/review")
    page.keyboard.press("Enter")
    told(page, "Dismissed")
    assert [entry["reason"] for entry in stocked.call("show", id=first)["decisions"]] == ["we tried this in March"]

    page.route("**/page/inbox", lambda route: route.fulfill(content_type="text/html", body="<h1>Log in</h1>"))
    page.keyboard.press("2")
    expect(page.get_by_role("alert")).to_contain_text("Something other than Graftwork")
    loaded(page)


def test_showing_more_keeps_the_order_though_the_ranking_has_changed(stocked, page):
    visit(page, "inbox?limit=3")
    ids = row_ids(page)
    stocked.engine.store.update({stocked.call("show", id=ids[2])["item"]: {"evolution_potential": 0.999}})
    assert stocked.call("inbox")["items"][0]["idea"] == ids[2]
    page.get_by_role("link", name="Show more").click()
    expect(rows(page)).to_have_count(6)
    assert row_ids(page)[:3] == ids
