"""Keeps the copy of the graph that answers users' Cypher up to date. It lives in a sandbox, and is saved to a file."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from graftwork.graph.cypher.sandbox import Sandbox, Sandboxes
from graftwork.graph.model import Props
from graftwork.graph.sqlite import journal
from graftwork.graph.sqlite.journal import Version
from graftwork.graph.store import Store

SAVED = re.compile(r"cypher-(\d+)-(\w*)\.kgl")
PAGE = 5000
UNSAVED_IDS = 200
UNSAVED_WRITES = 100
"""The file is written again once a new process would have more than either to catch up on."""
UNSAVED_IDS_WHILE_RUNNING = 5000
"""A server keeps its copy, so it need not make each caller wait for the file."""


class CypherCopy:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        self._folder = folder
        self._sandboxes = Sandboxes("graftwork.graph.sqlite.cypher_engine")

    def answer(self, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
        with self._sandboxes.borrowed() as sandbox:
            with self._store.snapshot():
                self._refresh(sandbox)
            return sandbox.query(query, params, seconds, limit)

    def close(self) -> None:
        self._sandboxes.close()

    def _refresh(self, sandbox: Sandbox) -> None:
        now = journal.version(self._store)
        held = sandbox.version
        if held == now:
            return
        sandbox.version = None  # until it is whole again
        saved = self._newest_saved()
        touched = self._touched_since(held, now)
        if touched is None:
            touched = self._load(sandbox, saved, now)
        if touched is None:
            self._build(sandbox, now)
        elif touched:
            self._catch_up(sandbox, touched)
        if touched is None or not self._is_recent(saved, now, UNSAVED_IDS_WHILE_RUNNING if held else UNSAVED_IDS):
            self._save(sandbox, now)
        sandbox.version = now

    def _touched_since(self, old: Version | None, now: Version) -> set[str] | None:
        return journal.touched_between(self._store, old, now) if old else None

    def _load(self, sandbox: Sandbox, saved: Version | None, now: Version) -> set[str] | None:
        """Returns what the saved copy has to catch up on, or None if it cannot be used."""
        touched = self._touched_since(saved, now)
        if saved and touched is not None and sandbox.call("load", self._path(saved)):
            return touched
        return None

    def _is_recent(self, saved: Version | None, now: Version, most_ids: int) -> bool:
        if not saved or now.revision - saved.revision > UNSAVED_WRITES:
            return False
        touched = self._touched_since(saved, now)
        return touched is not None and len(touched) <= most_ids

    def _build(self, sandbox: Sandbox, now: Version) -> None:
        if now.revision:
            with suppress(OSError):
                (self._folder / "cypher-wanted").touch()  # so that writes are journalled while it is built
        sandbox.call("clear")
        for nodes in self._store.scan():
            sandbox.call("add_nodes", nodes)
        edges = (edge for edge, _, is_live in self._store.all_edges() if is_live)
        while page := list(islice(edges, PAGE)):
            sandbox.call("add_edges", page)

    def _catch_up(self, sandbox: Sandbox, ids: set[str]) -> None:
        nodes = self._store.nodes(ids)
        new = sandbox.call("replace_nodes", ids, nodes)
        woken = [edge for edge in self._store.edges(new, "in") if edge.source not in ids]
        sandbox.call("add_edges", self._store.edges(nodes, "out") + woken)

    def _save(self, sandbox: Sandbox, now: Version) -> None:
        """The file only spares the next process some time, so failing to write it is no error."""
        if not now.revision or not sandbox.call("save", self._path(now)):
            return
        with suppress(OSError):
            # If `forget` has run meanwhile, it has deleted the other copies, and this one holds what it erased.
            is_purged = list(self._folder.glob(journal.COPIES)) == [Path(self._path(now))]
            journal.discard_copies(self._folder, keep=None if is_purged else Path(self._path(now)))

    def _newest_saved(self) -> Version | None:
        names = (SAVED.fullmatch(path.name) for path in self._folder.glob(journal.COPIES))
        return max((Version(int(name[1]), name[2]) for name in names if name), default=None)

    def _path(self, version: Version) -> str:
        return str(self._folder / f"cypher-{version.revision}-{version.stamp}.kgl")
