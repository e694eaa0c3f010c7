"""What a user does on the page, and what they see."""

import pytest
from playwright.sync_api import expect

with_local_files = pytest.mark.parametrize("served", [{"allowed_roots": ["."]}], indirect=True)


def visit(page, view):
    """Load the page anew, on this view."""
    page.goto("about:blank")
    page.goto(f"/#/{view}")
    loaded(page)


def loaded(page):
    expect(page.locator("main[aria-busy=false] h1")).to_be_attached()


def rows(page):
    return page.locator("[data-row]:visible")


def row_ids(page):
    return rows(page).evaluate_all("rows => rows.map(row => row.dataset.row)")


def current_row(page):
    return page.locator("[data-row].current:visible")


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def told(page, words):
    expect(page.get_by_role("status")).to_contain_text(words)


def add_source(page, target, how):
    page.get_by_label("A page, feed").fill(str(target))
    page.get_by_label("Read it").select_option(label=how)
    page.get_by_role("button", name="Add").press("Enter")


def sign_in_with(page, token):
    page.keyboard.press("?")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Token")).to_be_hidden()


def search(page, query, source=""):
    visit(page, "search")
    page.get_by_role("searchbox").fill(query)
    page.get_by_label("Source").fill(source)
    page.keyboard.press("Enter")
    expect(page.locator("main :is([data-list], .empty)")).to_be_visible()
