"""Every setting is known and valid, and every name that a template or entry uses leads somewhere."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from graftwork import llm, sections, tools
from graftwork.access import policy, registry
from graftwork.agent import templates, toolsets
from graftwork.core.engine import Engine
from graftwork.doctor.probe import Caution, Probe
from graftwork.errors import UsageError
from graftwork.graph.model import where
from graftwork.sections import flag_names, hint

ENTRIES = registry.Toolset, registry.Credential, registry.TlsProfile


def probes(engine: Engine) -> Iterator[Probe]:
    fix = f"correct it in {engine.settings.folder / 'config.toml'}"
    yield Probe("config.toml", partial(_file, engine), fix)
    yield Probe("environment", partial(_variables, engine), "unset it")
    if engine.settings.general.allowed_roots:
        yield Probe("allowed_roots", partial(_roots, engine), fix)
    if policy.current(engine).deny:
        yield Probe("[policy]", partial(_denials, engine), fix)
    for kind in ENTRIES:
        for name in registry.names(engine, kind):
            yield Probe(f"[{kind.TABLE}.{name}]", partial(_entry, engine, kind, name), fix)
    if engine.has_store:
        yield Probe("agent templates", partial(_templates, engine), "save it again with the tool `agents`")


def _file(engine: Engine) -> str:
    settings = engine.settings
    known = {section.SECTION for section in sections.every()} | {kind.TABLE for kind in ENTRIES}
    for name, table in settings.file.items():
        if isinstance(table, dict) and name not in known:
            raise UsageError(f"nothing reads the section [{name}]{hint(name, known)}")
    for section in sections.every():
        settings.read(section)
    return "every setting is valid" if settings.file else "there is none, so the defaults hold"


def _variables(engine: Engine) -> str:
    known = {f"GRAFTWORK_{name.upper()}" for name in flag_names(sections.every())}
    given = sorted(name for name in os.environ if name.startswith("GRAFTWORK_"))
    if unknown := [name for name in given if name not in known]:
        raise Caution(f"{unknown[0]} is not a setting{hint(unknown[0], known)}")
    return ", ".join(given) or "no GRAFTWORK_ variable is set"


def _roots(engine: Engine) -> str:
    for root in engine.settings.general.allowed_roots:
        if not Path(root).expanduser().is_dir():
            raise UsageError(f"{root} is not a folder")
    return "each is a folder"


def _denials(engine: Engine) -> str:
    known = {*(tool.name for tool in tools.every()), *toolsets.BUILT_IN, *registry.names(engine, registry.Toolset)}
    for name in policy.current(engine).deny:
        if name.partition("__")[0] not in known:
            raise UsageError(f"{name} is no tool or toolset, so nothing is denied by it{hint(name, known)}")
    return "each denied tool exists"


def _entry(engine: Engine, kind: type[registry.Entry], name: str) -> str:
    entry = toolsets.resolve(engine, name) if kind is registry.Toolset else registry.entry(engine, kind, name)
    for key, other in ("tls", registry.TlsProfile), ("credential", registry.Credential):
        if named := getattr(entry, key, ""):
            registry.entry(engine, other, named)
    return "valid"


def _templates(engine: Engine) -> str:
    ids = {templates.BUNDLED.id, *(node.id for node in engine.store.select(where("AgentTemplate"), fields=["name"]))}
    for id in sorted(ids):
        template = templates.BUNDLED if id == templates.BUNDLED.id else templates.load(engine, id)
        llm.model_name(engine, template.model_preference)
        for toolset in template.toolset_ids:
            toolsets.resolve(engine, toolset)
    return f"{len(ids)} found, and each name in them resolves"
