"""The packages and runtimes that the project depends on.

The code sync stores what each manifest and lockfile says (`stored`). `resolving` joins those into dependencies,
`versions` compares their versions, and `osv` tells whether an advisory touches one.
"""

from typing import TYPE_CHECKING

from graftwork.code.dependencies.model import Dependency, package_key

if TYPE_CHECKING:
    from graftwork.core.engine import Engine

__all__ = ["Dependency", "installed", "package_key"]


def installed(engine: "Engine") -> list[Dependency]:
    """Every dependency, direct ones first. It reads the store alone, since a worker may not see the folder."""
    from graftwork.code.dependencies import import_names, resolving, stored
    from graftwork.code.uses import outside_uses
    from graftwork.core import project
    from graftwork.graph import tables

    def build() -> list[Dependency]:
        if not engine.has_store:
            return []
        dependencies = resolving.resolve(stored.declarations(engine.store))
        recorded = tables.INSTALLED_MODULES.get(engine.store) or {}
        return import_names.with_import_names(dependencies, outside_uses(engine).modules, recorded)

    return engine.cached("dependencies", project.load(engine).code_version, build)
