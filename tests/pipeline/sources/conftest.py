import pytest

from tests.web_server import web  # noqa: F401


@pytest.fixture
def location(tmp_path):
    """Readers do not depend on the store, so these tests use the embedded one."""
    return str(tmp_path / "store")
