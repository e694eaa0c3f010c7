import shutil
import socket

import pytest

from graftwork.classifiers.cache import cache_folder
from graftwork.core.settings import General
from graftwork.errors import UsageError
from tests.classifiers.conftest import ELSEWHERE, LOCKING, add, potential, verdict
from tests.conftest import embedded_only
from tests.engines import open_engine

CALL = "tool", "classify", '{"text": "Bloom filters avoid disk reads."}'


@pytest.fixture
def hub():
    """A loopback port that stands for the model hub. It is closed until a test listens on it."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield port, {"HF_ENDPOINT": f"http://127.0.0.1:{port.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}


@pytest.fixture
def other_model(engine, tmp_path, monkeypatch):
    """The default model, in a folder and with other bytes, so that it counts as another."""
    engine.load_embedder()
    folder = shutil.copytree(cache_folder() / "models" / General.model, tmp_path / "model")
    with open(folder / General.model_file, "ab") as weights:
        weights.write(b"\x32\x01x")  # the ONNX file's doc_string
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return str(folder)


@embedded_only
def test_a_warm_start_makes_no_network_call(engine, cli, hub):
    engine.load_embedder()
    port, env = hub
    port.listen()
    port.setblocking(False)
    done = cli(*CALL, env=env | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "bloom filter" in done.stdout
    assert "huggingface_hub" not in done.stderr
    with pytest.raises(BlockingIOError):
        port.accept()


@embedded_only
def test_with_no_model_and_no_network_the_error_says_what_to_do(cli, hub, tmp_path):
    done = cli(*CALL, status=2, env=hub[1] | {"XDG_CACHE_HOME": str(tmp_path / "cache")})
    [line] = done.stderr.splitlines()
    assert all(part in line for part in ("could not be downloaded", "Connect once", "GRAFTWORK_MODEL", "--no-embed"))


@embedded_only
def test_a_folder_without_a_model_is_named(location, tmp_path):
    with pytest.raises(UsageError, match=r"has no onnx/model_quantized\.onnx"):
        verdict(open_engine(location, model=str(tmp_path)), "text")


@embedded_only
def test_another_model_is_refused_until_the_store_is_reindexed(library, location, other_model):
    add(library, ELSEWHERE[:1], first=9)
    with open_engine(location, model=other_model) as other:
        for refused in lambda: verdict(other, "text"), lambda: add(other, LOCKING), lambda: other.call("inbox"):
            with pytest.raises(UsageError, match="graftwork reindex"):
                refused()
        other.call("reindex")
        assert potential(other, LOCKING[2]) > 0.6 > potential(other, ELSEWHERE[0])
        assert "stale lock" in verdict(other, LOCKING[2])["concepts"]
