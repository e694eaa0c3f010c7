"""A private source may repeat its credential in any field."""

import pytest

from graftwork.graph.transfer import export_rows
from tests.conftest import embedded_only
from tests.web_server import web

__all__ = ["web"]
pytestmark = embedded_only
SECRET = "s3cr3tT0kenValue123456"
ADDRESSES = [
    f"http://{{host}}{{path}}?token={SECRET}",
    f"http://me:{SECRET}@{{host}}{{path}}",
    f"http://{SECRET}:x-oauth-basic@{{host}}{{path}}",
]


def stored(engine):
    return str(list(export_rows(engine.store))).casefold()


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_author_who_is_given_as_a_private_address_is_left_out(engine, web, address):
    profile = address.format(host=web.host, path="/me")
    web.routes["/posts.json"] = [
        {"title": "Backoff", "text": f"Retry with jitter, says {profile}", "author": profile},
        {"title": "Pools", "text": "Keep connections open.", "author": "Ada Lovelace"},
    ]
    assert engine.ingest([address.format(host=web.host, path="/posts.json")], embed=False)["added"] == 2
    assert SECRET.casefold() not in stored(engine)
    assert "person:name:ada lovelace" in stored(engine)


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_heading_that_repeats_the_credential_names_its_passages_without_it(engine, web, address):
    web.routes["/notes.md"] = f"# Notes for {SECRET}\n\nRetry with jitter.\n\n## More\n\nKeep connections open."
    assert engine.ingest([address.format(host=web.host, path="/notes.md")], embed=False)["added"] == 1
    assert SECRET.casefold() not in stored(engine)
