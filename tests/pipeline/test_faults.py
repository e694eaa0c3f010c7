"""The embedded store under kills, a full disk, and several processes at once."""

import random
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import apsw
import httpx

from graftwork.graph.model import where
from tests import services
from tests.conftest import embedded_only, graph_of, write_files
from tests.engines import open_engine
from tests.jobs.posts import write_posts
from tests.workers.test_fleet import until

pytestmark = embedded_only
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def calm(*targets, project=None):
    engine = open_engine("calm")
    if project:
        engine.call("init", path=str(project))
    engine.call("ingest", targets=list(targets))
    return graph_of(engine.store)


def is_sound(location):
    return apsw.Connection(f"{location}/graph.db").execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_fifty_kills_at_random_moments(cli, location, tmp_path):
    """Each round brings more posts and changed code, so that every kill falls on a run with work to do."""
    chance, project, files = random.Random(1), tmp_path / "project", []

    def change(round):
        body = f"from m{(round + 1) % 9} import f\n\ndef f():\n    'Index step {round}.'\n\ndef g{round}():\n    f()\n"
        write_files(project, {f"m{round % 9}.py": body})
        files.append(write_posts(f"posts{round}.jsonl", 20, first=20 * round))

    change(0)
    cli("init", project)
    started = time.monotonic()
    cli("ingest", project, *files)
    usual, acknowledged, kills = time.monotonic() - started, 0, 0
    while kills < 50:
        change(len(files))
        with cli.start("ingest", project, *files, **QUIET) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0.2, 1.3) * usual)
            process.send_signal(signal.SIGINT if len(files) % 10 == 0 else signal.SIGKILL)
        assert process.returncode in (0, 130, -signal.SIGINT, -signal.SIGKILL)
        if process.returncode:
            kills += 1
        else:  # it got to its end first, which does not count; the next ones aim earlier
            acknowledged, usual = 20 * len(files), 0.9 * usual
        assert open_engine(location).store.count(where("SocialPost")) >= acknowledged
    cli("ingest", project, *files)
    cli("inbox")
    assert is_sound(location)
    assert without_profile(graph_of(open_engine(location).store)) == without_profile(calm(*files, project=project))


def without_profile(rows):
    """Verdicts are refreshed when they are read, so items that an earlier state of the code scored may lag."""
    lagging = "evolution_potential", "evolution_reasoning", "matching_kg_topics", "action", "profile_version"
    for row in rows:
        for key in lagging:
            row.get("properties", {}).pop(key, None)
    return [row for row in rows if not row.get("id", row.get("source", "")).startswith("idea:")]


def test_a_full_disk_is_reported_and_loses_nothing(cli, location):
    first, second = write_posts("first.jsonl", 20), write_posts("second.jsonl", 600, first=20)
    cli("ingest", first)
    room = 1_000_000, 1_000_000
    error = cli("ingest", second, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)).stderr
    assert error.count("\n") == 1
    assert "cannot be used" in error
    assert open_engine(location).store.count(where("SocialPost")) >= 20
    cli("ingest", second)
    assert is_sound(location)
    assert graph_of(open_engine(location).store) == calm(first, second)


def test_two_ingests_beside_a_server(cli, location):
    files, port = [write_posts(f"{n}.jsonl", 600, first=600 * n) for n in range(2)], services.free_port()
    token = {"SECRET": "a made-up token for this test".replace(" ", "-"), "GRAFTWORK_SERVER_TOKEN": "env:SECRET"}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {token['SECRET']}"})

    def search():
        with suppress(httpx.ConnectError):
            return client.post(
                "/v1/agent/tools/graph_search", json={"query": "run 1199"}, timeout=60
            ).raise_for_status()

    server = cli.start("serve", "--port", port, env=token, **QUIET)
    try:
        ingests = [cli.start("ingest", file, **QUIET) for file in files]
        until(lambda: search() and None not in [process.poll() for process in ingests])
        assert [process.returncode for process in ingests] == [0, 0]
        assert "in run 1199" in search().text
    finally:
        server.kill()
        server.wait()
    assert graph_of(open_engine(location).store) == calm(*files)


def test_writers_that_all_find_no_store_lose_nothing(location):
    for round in range(10):
        stores = [open_engine(f"{location}{round}").store for _ in range(4)] * 2
        with ThreadPoolExecutor(8) as pool:
            assert sorted(pool.map(lambda store: store.increment("cursor", "n"), stores)) == list(range(1, 9))
