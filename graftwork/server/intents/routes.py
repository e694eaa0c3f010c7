"""The routes in routes.toml, joined to the registry's tools."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import cycle
from typing import Any

from graftwork import tools
from graftwork.core.tool import Tool

FILLS = 2
"""Seeing a template with several subjects teaches the router that the subject does not matter."""
SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Route:
    tool: Tool[..., Any]
    fixed: dict[str, Any]
    takes: dict[str, str]
    templates: list[str]
    examples: list[str]
    """The templates with samples in their slots, and the cues."""
    open_ended: bool

    @cached_property
    def only_reads(self) -> bool:
        defaults = {name: None if f.is_required() else f.default for name, f in self.tool.input.model_fields.items()}
        rights = self.tool.rights(defaults | dict.fromkeys(self.takes, "given") | self.fixed)
        return rights <= {"read"} and not self.open_ended


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("routes.toml").read_text("utf-8"))


def subjects() -> list[str]:
    return [sample for some in _table()["samples"].values() for sample in some]


@cache
def every() -> list[Route]:
    table = _table()
    samples: dict[str, Iterator[str]] = {slot: cycle(some) for slot, some in table["samples"].items()}

    def filled(template: str) -> str:
        return SLOT.sub(lambda slot: next(samples[slot[1]]) if slot[1] in samples else slot[0], template)

    routes = []
    for row in table["route"]:
        templates = row["examples"].splitlines()
        cues = filter(None, row.get("cues", "").split(", "))
        examples = list(dict.fromkeys([*(filled(template) for template in templates for _ in range(FILLS)), *cues]))
        fixed = row.get("set", {})
        takes = row.get("takes", {})
        routes.append(Route(tools.load(row["tool"]), fixed, takes, templates, examples, "open_ended" in row))
    return routes
