"""Brings the stored code graph in line with the project's folder.

Files are written first and their links after, in many transactions. The project's own node loses its fingerprint with
the first of them and gets it back with the last, so a run that finds it missing knows to link everything again.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from graftwork.code.dependencies.lockfiles import is_lockfile
from graftwork.code.facts import file_id
from graftwork.code.manifests import is_manifest
from graftwork.code.messages import Job, Parsed
from graftwork.code.survey import Survey, survey
from graftwork.core import leases, project
from graftwork.core.engine import Engine
from graftwork.core.items import Outcome, Status
from graftwork.core.project import PROJECT_ID
from graftwork.errors import SourceError
from graftwork.graph import tables
from graftwork.graph.model import Node, Patch, digest
from graftwork.graph.store import Store

if TYPE_CHECKING:
    from graftwork.code.children import Children
    from graftwork.code.linking.staleness import Staleness

EMPTY = "the project's folder is empty, so its graph is kept as it was until the folder holds a file again"
BATCH_NODES = 1000
MOST_UNINDEXED_BYTES = 25_000_000
"""So much takes about a second to index."""


def sync(engine: Engine, root: Path, dry_run: bool = False) -> list[Outcome]:
    if not root.is_dir():
        raise SourceError("the project's folder is missing; `graftwork init PATH` names its new place")
    run = _Sync(engine, root, dry_run)
    if run.has_work and dry_run:
        run.update()
    elif run.has_work:
        with leases.exclusive(engine.store, "code"):
            if engine.store.revision() != run.revision:  # another run came first, and the folder may have moved on
                run = _Sync(engine, root, dry_run)
            run.update()
    return list(run.outcomes())


def changed(engine: Engine, root: Path) -> list[str]:
    """The files that the next run would add, update or remove."""
    from graftwork.code.parsing import parse

    found = survey(engine, root)
    stored = stored_fingerprints(engine.store)
    stale = found.stale(tables.CODE_FILES.get(engine.store) or {}, stored)
    jobs = [Job(str(root), PROJECT_ID, path, 0, stored.get(path, "")) for path in stale]
    edited = [job.path for job in jobs if parse(job, only_compare=True).fingerprint != job.stored]
    return sorted([*edited, *found.gone(stored)])


def stored_fingerprints(store: Store) -> dict[str, str]:
    return {owner.removeprefix("file:"): owned.fingerprint for owner, owned in store.group(PROJECT_ID).items()}


class _Sync:
    def __init__(self, engine: Engine, root: Path, dry_run: bool) -> None:
        self.engine = engine
        self.store = engine.store
        self.root = root
        self.dry_run = dry_run
        self.found: Survey = survey(engine, root)
        self.revision = self.store.revision()
        self.stored = stored_fingerprints(self.store)
        self.seen: dict[str, list[str]] = tables.CODE_FILES.get(self.store) or {}
        self.stale = self.found.stale(self.seen, self.stored)
        self.gone = self.found.gone(self.stored)
        # An unmounted volume or a checkout under way looks the same as a project whose files were all deleted.
        if self.gone and self.found.is_empty and tables.CODE_ROOT.get(self.store) in (None, str(root)):
            raise SourceError(EMPTY)
        mark = self.store.owners([PROJECT_ID]).get(PROJECT_ID)
        self.was_linked = mark is not None and mark.fingerprint == self._version()
        is_counted = self.found.unread == (tables.CODE_UNREAD.get(self.store) or {})
        self.has_work = bool(self.stale or self.gone) or not self.was_linked or not is_counted
        self.staleness: Staleness | None = None
        """Which links are out of date. None until something is written."""
        self.written: set[str] = set()
        self.statuses: dict[str, Status] = {}
        self.remarks: list[Outcome] = []

    def update(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        from graftwork.code.children import Children

        with closing(Children(str(self.root))) as children, ThreadPoolExecutor(1, "index") as indexer:
            self._read_files(children)
            if not self.dry_run:
                indexing = indexer.submit(self._index_if_large)  # while the children link
                self._finish(children)
                indexing.result()

    def _index_if_large(self) -> None:
        """A small change is left to the index's next reader, so that a run which nobody reads after stays quick."""
        if sum(self.found.sizes.get(path, 0) for path in self.written) > MOST_UNINDEXED_BYTES:
            from graftwork.code.index.upkeep import catch_up

            catch_up(self.store)

    def _read_files(self, children: "Children") -> None:
        root = str(self.root)
        jobs = [Job(root, PROJECT_ID, path, self.found.sizes[path], self.stored.get(path, "")) for path in self.stale]
        batch = [Patch(file_id(path)) for path in self.gone]
        done = 0
        for chunk in children.parse(jobs):
            batch += [patch for parsed in chunk if (patch := self._account(parsed))]
            done += len(chunk)
            self.engine.progress("files", done)
            if sum(len(patch.nodes) for patch in batch) >= BATCH_NODES:
                self._write(batch)
                batch = []
        self._write(batch)

    def outcomes(self) -> Iterator[Outcome]:
        root = str(self.root)
        found = self.found
        counts = Counter(self.statuses.values())
        skipped = found.skipped.copy()
        for path in found.stamps.keys() - self.statuses.keys() - found.failed.keys():
            if why := self.seen[path][2]:
                skipped[why] += 1
            else:
                counts["unchanged"] += 1
        yield from (Outcome(status, root, times=times) for status, times in counts.items())
        yield from (Outcome("skipped", root, why, times) for why, times in skipped.most_common())
        yield from (Outcome("failed", str(self.root / path), why) for path, why in found.failed.items())
        yield from self.remarks
        if self.gone:
            some = f"{self.gone[0]} and {len(self.gone) - 1} more" if len(self.gone) > 1 else self.gone[0]
            removed = "to be removed from the graph" if self.dry_run else "removed from the graph"
            yield Outcome("unchanged", some, removed, times=0)

    def _version(self) -> str:
        return digest(self.root.name, self.stored)

    def _account(self, parsed: Parsed) -> Patch | None:
        path = parsed.path
        if parsed.failed:
            self.found.failed[path] = parsed.failed
            return None
        self.seen[path] = [self.found.stamps[path], parsed.fingerprint, parsed.skipped]
        if parsed.note:
            self.remarks.append(Outcome("unchanged", path, parsed.note, times=0))
        if parsed.patch:
            self.statuses[path] = "updated" if path in self.stored else "added"
        elif parsed.skipped and path in self.stored:
            self.gone.append(path)
            return Patch(file_id(path))
        return parsed.patch

    def _write(self, patches: list[Patch]) -> None:
        if self.dry_run or not patches:
            return
        from graftwork.code.linking.staleness import Staleness

        by_path = {patch.owner.removeprefix("file:"): patch for patch in patches}
        if self.was_linked:
            self.staleness = self.staleness or Staleness(self.store, self.root.name, self.stored)
            self.staleness.note(by_path)
        _keep_vectors(self.store, [patch for path, patch in by_path.items() if path in self.stored])
        self.store.apply([self._project_patch(""), *patches])
        self.written.update(by_path)
        for path, patch in by_path.items():
            self.stored[path] = patch.fingerprint
            if patch.is_removal:
                del self.stored[path]

    def _finish(self, children: "Children") -> None:
        needs_linking = bool(self.written) or not self.was_linked
        unlinked = self._link(children) if needs_linking else {}
        if any(is_manifest(path) or is_lockfile(path) for path in self.written):
            from graftwork.code.dependencies.stored import record_environment

            record_environment(self.store, self.root)

        def record() -> None:
            if needs_linking:
                version = self._version()
                self.store.apply([self._project_patch("" if unlinked else version)])
                project.change(self.engine, code_version=version)
            tables.CODE_FILES.set(
                self.store, {path: self.seen[path] for path in self.found.stamps if path in self.seen}
            )
            tables.CODE_UNREAD.set(self.store, self.found.unread)
            tables.CODE_ROOT.set(self.store, str(self.root))

        self.store.atomically(record)

    def _link(self, children: "Children") -> dict[str, str]:
        """Returns why any file could not be linked."""
        from graftwork.code.linking.relink import relink
        from graftwork.code.linking.staleness import layout_of

        layout = layout_of(self.store, self.root.name, self.stored)
        stale = self.staleness.paths(layout) if self.staleness else None
        unlinked = relink(self.store, children, layout, self.stored, stale)
        self.found.failed |= unlinked
        self.statuses = {path: status for path, status in self.statuses.items() if path not in unlinked}
        return unlinked

    def _project_patch(self, fingerprint: str) -> Patch:
        props = {"name": self.root.name}
        at_root = sorted(path for path in self.stored if "/" not in path)
        manifests = tables.CODE_MANIFESTS.get_many(self.store, at_root)
        described = [manifests[path][2] for path in at_root if path in manifests]
        if description := next(filter(None, described), ""):
            props["description"] = description
        return Patch(PROJECT_ID, fingerprint, nodes=[Node(PROJECT_ID, "Repository", props)])


def _keep_vectors(store: Store, edited: list[Patch]) -> None:
    """Most edits leave most descriptions as they were."""
    described = {passage.node for patch in edited for passage in patch.passages if passage.embed}
    vectors = {(old.title, old.text): old.vector for old in store.passages(described) if old.vector}
    if not vectors:
        return
    for patch in edited:
        for position, passage in enumerate(patch.passages):
            if passage.embed:
                patch.passages[position] = passage._replace(vector=vectors.get((passage.title, passage.text)))
