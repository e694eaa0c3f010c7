"""The graph model and its two stores. No code outside this folder knows which store it has."""

from pathlib import Path

from graftwork.errors import UsageError, require
from graftwork.graph.migrations import migrate
from graftwork.graph.model import STORE_FOLDER
from graftwork.graph.moving import follow_folder
from graftwork.graph.store import Store

__all__ = ["STORE_FOLDER", "exists", "find", "open_store"]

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
    for folder in here, *here.parents:
        if (folder / STORE_FOLDER).is_dir():
            return str(folder / STORE_FOLDER)
    return str(here / STORE_FOLDER)


def exists(location: str) -> bool:
    return "://" in location or Path(location, DATABASE_FILE).exists()


def open_store(location: str) -> Store:
    """Open a store, and bring it to today's format and folder."""
    store = _connect(location)
    migrate(store)
    follow_folder(store, location)
    return store


def _connect(location: str) -> Store:
    if "://" in location:
        require("neo4j", "fleet")
        from graftwork.graph.neo4j.store import Neo4jStore

        return Neo4jStore(location)
    from graftwork.graph.sqlite.store import SqliteStore

    return SqliteStore(Path(location, DATABASE_FILE))
