"""Starting and stopping the two servers."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import anyio

from graftwork import tools
from graftwork.access import policy
from graftwork.core.actor import ActorContext
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, UsageError, reason
from graftwork.graph import tables
from graftwork.server import mcp
from graftwork.server.intents import verbs
from graftwork.server.options import Mcp, Serving, rights_named
from graftwork.workers.loop import background
from graftwork.workers.scheduler import schedule

GRACE_SECONDS = 5


def run_stdio(engine: Engine) -> None:
    """The agent counts as remote, because whatever it has read can steer it."""
    agent = ActorContext("stdio", rights_named(engine.settings.read(Mcp).rights), policy.tenant(engine))
    server = mcp.build(engine, lambda context: engine.acting_as(agent))
    with _working(engine):
        anyio.run(mcp.serve_stdio, server)


def run_http(engine: Engine, listening: Callable[[str, str], None]) -> None:
    """`listening` is told the server's address, and a link that signs a browser in once."""
    import uvicorn

    from graftwork.server import gate, http

    callers = gate.Callers(engine)
    config = uvicorn.Config(
        http.build(callers),
        log_level="warning",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    with listen(engine.settings.read(Serving)) as listener, _working(engine):
        host, port = listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        listening(address, f"{address}/#code={callers.new_code()}")
        stop = threading.Event()
        threading.Thread(target=schedule, args=[engine, stop], name="schedule", daemon=True).start()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        stop.set()


def listen(options: Serving) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {options.host}:{options.port}: {reason(error)}; try --port") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _working(engine: Engine) -> Iterator[None]:
    engine.progress = lambda stage, done: None
    threading.Thread(target=_warm, args=[engine], name="warm", daemon=True).start()
    with background(engine):
        yield


def _warm(engine: Engine) -> None:
    """Load the model, the vectors and the router before the first call. If that fails, the call will say why."""
    with suppress(GraftworkError):
        if engine.has_store and tables.EMBEDDER.get(engine.store):
            tools.execute(engine, "graph_search", {"query": "start"})
        if mcp.mode(engine) == "intent":
            verbs.router(engine)
