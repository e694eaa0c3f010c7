"""What goes over a real Redis, and what happens when it cannot be trusted or does not answer."""

import json
import signal
import subprocess
import threading

import pytest
import redis

from graftwork.core.items import Ref
from graftwork.errors import UsageError
from graftwork.jobs import queue, watches
from graftwork.jobs.records import tasks
from graftwork.workers import broker, scheduler, sweeping
from tests import services
from tests.conftest import embedded_only, provided, write_lines
from tests.engines import open_engine
from tests.web_server import Reply
from tests.workers.test_fleet import until

pytestmark = embedded_only
FEED = Ref("web", "https://blog.example/feed?token=made-up", remote=True)


@pytest.fixture
def engine(location, redis_server):
    with open_engine(location, broker=redis_server.url) as opened:
        yield opened


def waiting(engine, lane):
    return [json.loads(message)["headers"] for message in broker.client(engine).lrange(f"graftwork.{lane}", 0, -1)]


def test_a_message_names_its_task_job_and_target_and_only_a_lost_one_is_sent_again(engine):
    id = queue.submit_ref(engine, FEED)
    [sent] = waiting(engine, "fetch")
    assert sent["task"] == "graftwork.read"
    assert f"'job': '{id}', 'target': 'https://blog.example/feed'" in sent["kwargsrepr"]
    for _ in range(2):
        sweeping.Sweeper(engine).tick()
        assert [headers["id"] for headers in waiting(engine, "fetch")] == [sent["id"]]
        broker.client(engine).flushall()


def test_an_idle_scheduler_leaves_the_store_alone_until_a_watch_is_added(engine, monkeypatch):
    store = engine.store
    reads = []
    monkeypatch.setattr(store, "states", lambda *given, real=store.states: reads.append(given) or real(*given))
    ticks = []
    monkeypatch.setattr(
        sweeping.Sweeper, "tick", lambda self, real=sweeping.Sweeper.tick: ticks.append(1) or real(self)
    )
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.005)
    stop = threading.Event()
    thread = threading.Thread(target=scheduler.schedule, args=[engine, stop])
    thread.start()
    try:
        until(lambda: len(ticks) > 3)
        reads.clear()
        until(lambda: len(ticks) > 50)
        assert not reads
        watches.add(engine, FEED.location, FEED, "1h", None)
        assert until(lambda: waiting(engine, "fetch"), 20)
    finally:
        stop.set()
        thread.join()


def test_celery_shows_a_running_task_and_ends_a_hung_one_and_workers_vet_a_watch(cli, engine, web, monkeypatch):
    web.routes["/slow"] = lambda _: Reply("Late words.", delay=60 if len(web.requests) == 1 else 0)
    env = {"GRAFTWORK_BROKER": engine.settings.general.broker, "GRAFTWORK_QUEUE_TASK_SECONDS": "12"}
    with cli.start("worker", "--processes", 1, "--fetchers", 1, env=env, stderr=subprocess.DEVNULL) as worker:
        try:
            [id] = engine.enqueue([web.url("/slow")])["job_ids"]
            until(lambda: web.requests)
            nodes = broker.make_app(engine).control.inspect().active()
            [[active]] = [running for running in nodes.values() if running]
            assert (active["name"], active["kwargs"]["job"]) == ("graftwork.read", id)
            monkeypatch.setenv("X_BEARER_TOKEN", "only-on-the-host")
            with pytest.raises(UsageError, match="no worker can read x:fsync: X search is not configured"):
                engine.watch("add", "x:fsync", every="1h")
            assert engine.watch("add", write_lines("notes.jsonl", [{"text": "A note."}]), every="1h")["watches"]
            until(lambda: queue.get(engine.store, id)["ended_at"])
            assert queue.get(engine.store, id)["report"]["added"] == 1
        finally:
            worker.terminate()
    assert worker.returncode == 0


def test_a_frozen_broker_does_not_hold_up_a_job(engine, redis_server, caplog):
    redis_server.process.send_signal(signal.SIGSTOP)
    queue.submit_ref(engine, FEED)
    assert "the work is recorded" in caplog.text and tasks(engine.store)


class TlsRedis(services.Redis):
    """Its certificate is self-signed, and names localhost."""

    def command(self):
        make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key.pem -out cert.pem"
        names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
        subprocess.run([services.program("openssl"), *make.split(), *names.split()], cwd=self.folder, check=True)
        options = (
            f"--port 0 --tls-port {self.port} --tls-auth-clients no --tls-cert-file cert.pem --tls-key-file key.pem"
        )
        return [services.program("redis-server"), "--bind", "127.0.0.1", "--save", "", *options.split()]

    def ping(self):
        redis.Redis("localhost", self.port, ssl=True, ssl_ca_certs=str(self.folder / "cert.pem")).ping()


def test_rediss_verifies_the_authority_and_the_name(location, tmp_path):
    with provided(TlsRedis, tmp_path / "redis") as server:
        trusting = f"?ssl_ca_certs={server.folder / 'cert.pem'}"
        cases = [("localhost", trusting, True), ("localhost", "", False), ("127.0.0.1", trusting, False)]
        for host, query, is_trusted in cases:
            engine = open_engine(location, broker=f"rediss://{host}:{server.port}/0{query}")
            assert connects(broker.client(engine).ping) is is_trusted
            with broker.make_app(engine).connection_for_write() as connection:
                assert connects(connection.ensure_connection, max_retries=0) is is_trusted
        with pytest.raises(UsageError, match="cannot turn ssl_cert_reqs off"):
            broker.make_app(open_engine(location, broker=f"rediss://localhost:{server.port}?ssl_cert_reqs=none"))


def connects(attempt, **options):
    try:
        attempt(**options)
    except Exception as error:
        assert "certificate" in str(error).lower()
        return False
    return True
