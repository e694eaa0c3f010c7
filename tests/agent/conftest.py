import asyncio
import threading

import pytest

from graftwork import tools
from graftwork.agent.remote import pin
from graftwork.core.actor import ActorContext
from graftwork.graph.model import where
from tests.agent import remote_servers
from tests.conftest import write_lines
from tests.model_server import model_server

__all__ = ["model_server"]

NOTES = [  # invented
    {
        "id": "1",
        "title": "Retry budgets",
        "text": "A retry budget caps retries at a tenth of all requests.",
        "author": "Sample Author",
    },
    {"id": "2", "title": "Sourdough", "text": "Bread rises slowly in a cold kitchen."},
]
REMOTE = """
[tls.own]
ca_file = "{ca}"
[credentials.static]
token = "env:TRACKER_TOKEN"
[credentials.oidc]
issuer = "{issuer}"
client_id = "graftwork"
client_secret = "env:CLIENT_SECRET"
audience = "tracker"
tls = "own"
[toolsets.tracker]
url = "{url}"
tls = "own"
credential = "oidc"
tools = ["find_tickets"]
needs = ["read"]
pins = {{ find_tickets = "{pin}" }}
"""


@pytest.fixture
def note(engine, tmp_path):
    """Fills the store, and gives the id of the note on retry budgets."""
    tools.execute(engine, "ingest", {"targets": [write_lines(tmp_path / "notes.jsonl", NOTES)]})
    return engine.store.select(where("Article", name="Retry budgets"))[0].id


@pytest.fixture
def authority(tmp_path):
    return remote_servers.Authority(tmp_path, "authority")


@pytest.fixture
def issuer(authority):
    with remote_servers.Issuer(authority.issue("issuer")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def tracker(engine, authority, issuer, monkeypatch):
    """A remote toolset in the config, and the agent `triage`, which uses it."""
    server = remote_servers.Tracker(issuer)
    monkeypatch.setenv("TRACKER_TOKEN", remote_servers.STATIC_TOKEN)
    monkeypatch.setenv("CLIENT_SECRET", remote_servers.CLIENT_SECRET)
    with remote_servers.serving(server, authority.issue("tracker")) as server.url:
        pinned = pin(asyncio.run(server.mcp.list_tools())[0])
        configure(engine, REMOTE.format(ca=authority.file, issuer=issuer.url, url=server.url, pin=pinned))
        save(engine, "triage", toolset_ids=["graph", "tracker"])
        yield server


def configure(engine, text):
    engine.settings.folder.mkdir(parents=True, exist_ok=True)
    (engine.settings.folder / "config.toml").write_text(text)
    vars(engine.settings).pop("file", None)


def reconfigure(engine, old, new):
    text = (engine.settings.folder / "config.toml").read_text()
    assert old in text
    configure(engine, text.replace(old, new))


def save(engine, name, **fields):
    return tools.execute(engine, "agents", {"action": "save", "name": name, "prompt": "Be brief.", **fields})


def orchestrate(engine, action, **arguments):
    return tools.execute(engine, "graph_orchestrate", {"action": action, **arguments})


def ask(engine, task="What is a retry budget?", agent="graftwork-expert", **options):
    return orchestrate(engine, "execute_agent", agent_name=agent, task=task, **options)


def caller(engine, *rights, subject="someone"):
    return engine.acting_as(ActorContext(subject, frozenset(rights)))


def calls(store, run):
    """Each traced call's tool, decision and outcome."""
    found = store.select(where("ToolCall").having("id", "prefix", [run["run_id"]]), "position")
    return [(node.name, node.props["decision"], node.props["outcome"]) for node in found]
