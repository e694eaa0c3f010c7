"""Fills a view's template. Templates escape every value."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from graftwork.access import policy
from graftwork.code.facts import file_id
from graftwork.core.engine import Engine
from graftwork.errors import NotFound
from graftwork.evolution import documents
from graftwork.evolution.comparing.tables import licence_sentence
from graftwork.graph.model import CODE_LABELS
from graftwork.pipeline.candidates.decisions import standing
from graftwork.server.page import actions, diagrams, wording
from graftwork.server.page.views import FORMS, VIEWS, Query, Values
from graftwork.text.markup import readable
from graftwork.text.plurals import counted


def render(engine: Engine, name: str, query: Query, fields: Values | None = None) -> str:
    """`fields` are those of the view's form, if it was submitted."""
    if name not in (VIEWS if fields is None else FORMS):
        raise NotFound(f"the page has no view named {name!r}")
    values = VIEWS[name](engine, query) if fields is None else FORMS[name](engine, query, fields)
    return TEMPLATES.get_template(f"{name}.html").render(values, view=name, query=query, may=_may(engine))


def link(view: str, query: Query | None = None, /, **changes: Any) -> str:
    given = {key: value for key, value in {**(query or {}), **changes}.items() if value}
    return f"#/{view}?{urlencode(given)}".rstrip("?")


def _may(engine: Engine) -> Callable[[str], bool]:
    """Whether the visitor may change things with a tool. The page shows no control that would be refused."""
    denied = policy.current(engine).deny
    return lambda tool: "write" in engine.actor.rights and tool not in denied


TEMPLATES = Environment(
    loader=PackageLoader("graftwork.server.page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=wording.without_install_path,
)
TEMPLATES.globals.update(
    actions=actions,
    diagrams=diagrams,
    documents=documents,
    wording=wording,
    readable=readable,
    counted=counted,
    link=link,
    file_id=file_id,
    standing=standing,
    licence_sentence=licence_sentence,
    CODE=CODE_LABELS,
)
TEMPLATES.filters.update(site=wording.site, thousands="{:,}".format)
TEMPLATES.tests.update(unplanned=wording.needs_plan)
