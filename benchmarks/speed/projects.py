"""The stores that several rows start from."""

from functools import cache

from benchmarks.speed import inputs
from benchmarks.speed.timing import Setup


def project(**options):
    """Items are scored against a real project, as they are for users."""
    setup = Setup(inputs.package("httpx", "0.28.1"), **options)
    setup.run("init", ".", "--interest", "faster connection pooling")
    return setup


@cache
def large():
    """A store of 100,000 posts, and what it took to ingest them."""
    setup = project()
    return setup, setup.run("ingest", inputs.posts(100_000))
