"""The server's settings."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from graftwork.core.actor import ALL_RIGHTS, Right
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.errors import UsageError
from graftwork.graph import STORE_FOLDER


@dataclass(frozen=True)
class Serving:
    SECTION: ClassVar[str] = "server"
    host: str = "127.0.0.1"
    port: int = 8765
    allowed_hosts: tuple[str, ...] = ()
    max_request_bytes: int = 2_000_000
    token: str = ""
    """A reference to the owner's token, in place of the generated file."""


@dataclass(frozen=True)
class Mcp:
    SECTION: ClassVar[str] = "mcp"
    tool_mode: str = ""
    answer_tokens: int = 2000
    rights: tuple[str, ...] = ("read", "write")
    """Of the agent on stdio."""


def rights_named(names: Iterable[str]) -> frozenset[Right]:
    wanted = {part.strip() for name in names for part in name.split(",")}
    if not wanted or not wanted <= ALL_RIGHTS:
        raise UsageError("rights are one or more of: read, write, spend, admin")
    return frozenset(right for right in ALL_RIGHTS if right in wanted)


def project_folders(engine: Engine) -> list[Path]:
    """The folder that the agent was started in, and the one that holds the store; never a home folder or above.

    The root that the store names is not used, since a store can arrive with a cloned repository.
    """
    store = Path(engine.location)
    home = Path.home().resolve()
    folders = [Path.cwd()]
    if store.name == STORE_FOLDER:
        folders.append(store.parent)
    return [folder for folder in folders if not home.is_relative_to(folder) and folder != folder.parent]


def apply_flags(engine: Engine, folders: Iterable[str | Path], **flags: object) -> None:
    """Lay a command's flags over the settings, and add `folders` to the allowed roots."""
    roots = (*engine.settings.general.allowed_roots, *(str(Path(folder).expanduser().resolve()) for folder in folders))
    engine.settings = Settings(engine.settings.flags | flags | {"allowed_roots": roots})
