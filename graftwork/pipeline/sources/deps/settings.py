"""The settings of the target `deps`."""

from dataclasses import dataclass
from typing import ClassVar

TARGET = "deps"
SYSTEMS = "pypi", "npm", "go", "cargo", "maven"
"""The ecosystems in which a private package can be told from a public one. deps.dev knows them by these names."""
PAUSE = 0.02
"""Between requests to OSV and deps.dev, neither of which sets a limit."""


@dataclass(frozen=True)
class Deps:
    SECTION: ClassVar[str] = "deps"
    osv: str = "https://api.osv.dev"
    insights: str = "https://api.deps.dev"
    releases: int = 30
    private: tuple[str, ...] = ()
    public_indexes: tuple[str, ...] = ()
