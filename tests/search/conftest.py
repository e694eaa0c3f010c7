import pytest

from tests.conftest import write_files
from tests.model_server import model_server
from tests.search.library import PROJECT, add, shelf

__all__ = ["model_server"]


@pytest.fixture
def library(engine):
    """A few invented articles from two sites."""
    add(engine, *shelf())
    return engine


@pytest.fixture
def project(engine, tmp_path):
    root = write_files(tmp_path / "courier", PROJECT)
    engine.call("init", path=str(root))
    return root
