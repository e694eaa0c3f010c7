"""The graph model and its two stores. No code outside this folder knows which store it has."""

from pathlib import Path

from graftwork.errors import UsageError, require
from graftwork.graph.migrations import migrate
from graftwork.graph.store import Store

STORE_FOLDER = ".graftwork"
DATABASE_FILE = "graph.db"
NEO4J_SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")


def find(setting: str) -> str:
    """Where the store is: as configured, else the nearest one at or above this folder, else a new one in it."""
    scheme, is_url, rest = setting.partition("://")
    if is_url and scheme not in NEO4J_SCHEMES:
        raise UsageError(f"a store is a folder or a neo4j://, neo4j+s:// or bolt:// URL, not {scheme}://")
    if is_url and "@" in rest:
        raise UsageError("give Neo4j's credentials in NEO4J_USERNAME and NEO4J_PASSWORD, not in the store's URL")
    if setting:
        return setting if is_url else str(Path(setting).expanduser().resolve())
    here = Path.cwd()
    return str(next((f for f in (here, *here.parents) if (f / STORE_FOLDER).is_dir()), here) / STORE_FOLDER)


def exists(location: str) -> bool:
    return "://" in location or Path(location, DATABASE_FILE).exists()


def open_store(location: str) -> Store:
    """Open a store, and bring it to today's format."""
    store = _connect(location)
    migrate(store)
    return store


def _connect(location: str) -> Store:
    if "://" in location:
        require("neo4j", "fleet")
        from graftwork.graph.neo4j import Neo4jStore

        return Neo4jStore(location)
    from graftwork.graph.sqlite import SqliteStore

    return SqliteStore(Path(location, DATABASE_FILE))
