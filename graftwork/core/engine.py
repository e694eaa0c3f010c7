"""What every operation is handed: the settings, the store, the model, the caller, and hooks from the layers above."""

import copy
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeVar

from graftwork import graph
from graftwork.core.actor import OPERATOR, ActorContext
from graftwork.core.settings import Settings
from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.graph.store import Store

if TYPE_CHECKING:
    from graftwork.classifiers.embedder import Embedder
    from graftwork.core.items import Ref
    from graftwork.core.tool import Tool
    from graftwork.jobs.records import Task

T = TypeVar("T")


class ToolRunner(Protocol):
    """The registry of tools, as the layers below it see it. The package `graftwork.tools` is one."""

    def load(self, name: str) -> "Tool[..., Any]": ...

    def execute(self, engine: "Engine", name: str, arguments: Mapping[str, Any]) -> Any: ...


class CodeView(NamedTuple):
    """Some of the project's files."""

    name: str
    sees: Callable[[str], bool]


class Engine:
    """Safe to share between threads. Nothing is opened or loaded until it is used."""

    def __init__(self, settings: Settings, tools: ToolRunner) -> None:
        self.settings = settings
        self.tools = tools
        self.location = graph.find(settings.general.store)
        self.actor: ActorContext = OPERATOR
        self.progress: Callable[[str, int], None] = lambda stage, done: None
        """Told the name of a stage, and how many things it has finished so far."""
        self.narrate: Callable[[str], None] = lambda line: None
        """Told each line of a long operation's running account."""
        self.notify: Callable[[Sequence[Task]], None] = lambda tasks: None
        """Told of the tasks that have just been recorded; or, with none, that the watches have changed."""
        self.ask_workers: Callable[[Ref], list[str]] = lambda ref: []
        """Each worker's reason why it could never read this, which is empty where it could."""
        self.ensure_wanted: Callable[[], None] = lambda: None
        """Called before each request and payment. It raises if the work has been cancelled or taken over."""
        self.has_workers = bool(settings.general.broker)
        """Whether something other than the caller runs queued jobs."""
        self.is_direct = True
        """Whether a call's arguments are the operator's own, rather than a remote caller's or a stored plan's."""
        self.code_view: CodeView | None = None
        """If set, the index of the code has only these files."""
        self._held: dict[str, tuple[Hashable, Any]] = {}
        self._locks: dict[str, threading.RLock] = {}

    def acting_as(self, actor: ActorContext) -> Self:
        """A view for another caller, which shares the open store, the model and the caches."""
        view = copy.copy(self)
        view.actor = actor
        view.is_direct = False
        return view

    def viewing(self, code_view: CodeView | None) -> Self:
        """A view that looks things up in some of the code, or in all of it. It shares all else."""
        view = copy.copy(self)
        view.code_view = code_view
        return view

    def cached(self, name: str, version: Hashable, build: Callable[[], T]) -> T:
        """Keep one value under `name`, and build it again when `version` changes.

        If `build` writes to the store, never ask for the value inside a transaction: each would wait for the other.
        """
        with self._locks.setdefault(name, threading.RLock()):
            if name not in self._held or self._held[name][0] != version:
                self._held[name] = version, build()
            value: T = self._held[name][1]
            return value

    @property
    def store(self) -> Store:
        return self.cached("store", None, lambda: graph.open_store(self.location))

    @property
    def has_store(self) -> bool:
        """Whether a store exists or has been opened. One that does not exist reads as empty until it is written."""
        return "store" in self._held or graph.exists(self.location)

    @property
    def embedder_name(self) -> str:
        general = self.settings.general
        return f"{general.model}:{general.model_file}:{general.model_tokens}"

    @property
    def embedder(self) -> "Embedder":
        self._check_embedder()
        return self.load_embedder()

    def claim_embedder(self) -> None:
        """Within each transaction that writes vectors, since a reindex may have begun while they were made."""
        self._check_embedder()
        if not tables.EMBEDDER.get(self.store):  # every batch would otherwise wait for this one row
            self.store.atomically(self._claim_unclaimed, keys=[tables.EMBEDDER.address])

    def _claim_unclaimed(self) -> None:
        self._check_embedder()
        tables.EMBEDDER.set(self.store, self.embedder_name)

    def _check_embedder(self) -> None:
        stored = tables.EMBEDDER.get(self.store) if self.has_store else None
        if stored not in (None, self.embedder_name):
            raise UsageError(
                f"this store's vectors are from {stored}, but {self.embedder_name} is configured; "
                "run `graftwork reindex` to make them again"
            )

    def load_embedder(self) -> "Embedder":
        """The configured model, whichever one made the store's vectors."""
        from graftwork.classifiers.embedder import Embedder

        general = self.settings.general
        return self.cached("embedder", None, lambda: Embedder(general.model, general.model_file, general.model_tokens))

    def close(self) -> None:
        if "store" in self._held:
            self.store.close()
        self._held.clear()


class EngineHolder:
    """What the Python API hands to its users: it has an engine, and does not show it."""

    _engine: Engine


def engine_of(holder: Engine | EngineHolder) -> Engine:
    return holder if isinstance(holder, Engine) else holder._engine
