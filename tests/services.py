"""A real Redis and a real Neo4j on loopback ports. `python -m tests.services` runs the pair until it is stopped.

Neo4j Community is GPL. It is fetched with Maven into a cache folder and only ever run as a server.
"""

import contextlib
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

NEO4J_VERSION = "5.26.30"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "graftwork", f"neo4j-{NEO4J_VERSION}")
POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>graftwork</groupId><artifactId>test-server</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{NEO4J_VERSION}</version>
</dependency></dependencies></project>"""


class Unavailable(Exception):
    """This machine cannot provide the service."""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name):
    if not (path := shutil.which(name)):
        raise Unavailable(f"{name} is not installed")
    return path


class Server:
    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()
        self.folder.mkdir(parents=True, exist_ok=True)

    def start(self):
        with open(self.folder / "output.log", "ab") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log)
        deadline = time.monotonic() + 240
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(Exception):
                self.ping()
                return self
            time.sleep(0.1)
        self.kill()
        raise Unavailable(f"{type(self).__name__} did not start: {(self.folder / 'output.log').read_text()[-2000:]}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def ping(self):
        import redis

        redis.Redis.from_url(self.url).ping()


class Neo4j(Server):
    def __init__(self, folder, quick_start=True):
        """`quick_start` trades peak speed for less compiling and planning, which suits tests and not benchmarks."""
        super().__init__(folder)
        self.java = [program("java"), "-Xmx2g", "-XX:+UseParallelGC", *["-XX:TieredStopAtLevel=1"] * quick_start]
        self.java += ["-cp", f"{libraries()}/*"]
        settings = (
            f"server.bolt.enabled=true\nserver.bolt.listen_address=127.0.0.1:{self.port}\n"
            f"server.bolt.advertised_address=127.0.0.1:{self.port}\nserver.http.enabled=false\n"
            "dbms.usage_report.enabled=false\nserver.memory.pagecache.size=1g\ndb.tx_log.preallocate=false\n"
            "dbms.security.auth_enabled=false\n"
        )
        if quick_start:  # each test empties the graph, so every plan would be out of date after ten seconds
            settings += "dbms.cypher.min_replan_interval=1h\n"
        (self.folder / "neo4j.conf").write_text(settings)

    @property
    def url(self):
        return f"bolt://127.0.0.1:{self.port}"

    def command(self):
        folders = f"--home-dir={self.folder}", f"--config-dir={self.folder}"
        return [*self.java, "org.neo4j.server.CommunityEntryPoint", *folders]

    def ping(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        empty_neo4j(self.url, "RETURN 1")


def empty_neo4j(url, query="MATCH (n) DETACH DELETE n"):
    import neo4j

    auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ.get("NEO4J_PASSWORD", "")
    with neo4j.GraphDatabase.driver(url, auth=auth, notifications_min_severity="OFF") as driver:
        driver.execute_query(query)


def libraries():
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / "lib").exists():
            (CACHE / "pom.xml").write_text(POM)
            command = [program("mvn"), "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=partial"]
            fetched = subprocess.run(command, cwd=CACHE, capture_output=True, text=True)
            if fetched.returncode:
                raise Unavailable(f"Maven could not fetch Neo4j: {fetched.stdout[-1000:]}")
            (CACHE / "partial").rename(CACHE / "lib")
    return CACHE / "lib"


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        contextlib.suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory() as scratch,
        Redis(Path(scratch, "redis")) as broker,
        Neo4j(Path(scratch, "neo4j"), quick_start=False) as graph,
    ):
        print(f"export GRAFTWORK_STORE={graph.url} GRAFTWORK_BROKER={broker.url}")
        print("# Loopback only, with no password. Their data goes when you press Ctrl-C.", flush=True)
        signal.pause()
