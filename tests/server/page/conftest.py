"""The review page, in real Chromium. The tests of a file share one browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.evolution.shop import shop
from tests.model_server import model_server
from tests.web_server import web

__all__ = ["model_server", "shop", "web"]
FLAGS = "gpu", "quic", "background-networking", "component-update", "sync"
COSTLY_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
"""With these, each test's window renders the address bar's menus and starts a spare process."""
PLAYWRIGHT_DISABLES = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning"
)
"""Chromium heeds only the last `--disable-features`, so ours repeats Playwright's."""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright's event loop would be in the way of other tests."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{flag}" for flag in FLAGS)]
        flags.append(f"--disable-features={PLAYWRIGHT_DISABLES},{COSTLY_FEATURES}")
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
