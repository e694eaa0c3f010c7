"""Anyone can send the user a link to the page, so its address is outside text."""

import pytest
from playwright.sync_api import expect

from tests.conftest import embedded_only
from tests.server.page.steps import visit


@embedded_only
@pytest.mark.parametrize("up", ["../", "%2e%2e/", "..\\"])
def test_an_address_cannot_have_another_route_shown_as_a_view(engine, page, up):
    engine.call("MemoryStoreTool", content="Retry with jitter.", tags=["<h1 id=planted>planted</h1>"])
    visit(page, f"{up}data/v1/memory/stats")
    expect(page.locator("#planted")).to_have_count(0, timeout=1000)
    expect(page.get_by_role("heading", level=1)).to_have_text("This cannot be shown")
