"""The lines that a finding lists."""

from collections.abc import Iterable

from graftwork.code.dependencies import Dependency
from graftwork.code.uses import Use
from graftwork.pipeline.news.shapes import Place


def ordered_places(uses: Iterable[Use], manifests: Iterable[Place]) -> list[Place]:
    """The product's uses, then the manifests, and the tests last."""
    by_file = sorted(uses, key=lambda use: (use.path, use.line))
    shipped = [Place(use.path, use.line, _symbol(use)) for use in by_file if not use.test]
    tests = [Place(use.path, use.line, _symbol(use)) for use in by_file if use.test]
    return list(dict.fromkeys([*shipped, *manifests, *tests]))


def _symbol(use: Use) -> str:
    return "" if use.symbol_id.startswith("file:") else use.symbol_id


def manifests_of(dependencies: Iterable[Dependency]) -> list[Place]:
    places = (Place(dependency.manifest, dependency.line) for dependency in dependencies if dependency.manifest)
    return list(dict.fromkeys(places))
