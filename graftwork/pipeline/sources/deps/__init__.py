"""The target `deps`: advisories and release notes of the project's own dependencies.

`selection` decides whose names may leave the machine. `advisories` asks OSV about those. `packages` finds each direct
dependency's newer versions and repository, and `releases` reads their notes there.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from graftwork.code.dependencies import Dependency
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.pipeline.sources.deps import selection
from graftwork.pipeline.sources.deps.settings import TARGET, Deps

MOST_NAMED = 30


def reference(engine: Engine) -> Ref:
    """It carries this machine's private indexes, since the worker that reads it may not be set up with them."""
    rules = [list(rule) for rule in selection.rules_here(engine)]
    return Ref("deps", TARGET, remote=True, data={"rules": rules}, group=TARGET)


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    chosen = selection.choose(engine, ref)
    if chosen.changed_root and not engine.actor.remote:
        yield Ref("project", chosen.changed_root, note="its manifests have changed, so it is read again")
    yield from _withheld(chosen, MOST_NAMED)
    if not chosen.public:
        return
    # Each is a reference of its own, so that one service's failure neither stops nor repeats the other's work.
    for reader, name in ("deps.advisories", "advisories"), ("deps.packages", "release notes"):
        yield replace(ref, kind=reader, location=f"{TARGET}: {name}", watch="")


def preview(ref: Ref, engine: Engine) -> Iterator[Found]:
    """List the names that a real run would send, and send nothing."""
    chosen = selection.choose(engine, ref)
    settings = engine.settings.read(Deps)
    by_ecosystem = defaultdict(list)
    for dependency in chosen.public:
        by_ecosystem[dependency.ecosystem, selection.wants_notes(dependency)].append(dependency)
    for (ecosystem, wants_notes), dependencies in by_ecosystem.items():
        names = sorted({f"{d.name} {d.version or ''}".strip() for d in dependencies})
        services = f"{settings.osv} and {settings.insights}" if wants_notes else settings.osv
        yield note(f"would send {len(names)} of {ecosystem} to {services}: {', '.join(names)}")
    yield from _withheld(chosen, None)


def note(text: str) -> Outcome:
    return Outcome("skipped", TARGET, text, times=0)


def _withheld(chosen: selection.Selection, most: int | None) -> Iterator[Outcome]:
    for why, dependencies in chosen.withheld.items():
        yield note(f"not sent, {why}: {_names(dependencies, most)}")


def _names(dependencies: Iterable[Dependency], most: int | None) -> str:
    names = list(dict.fromkeys(dependency.name for dependency in dependencies))
    shown = names[:most]
    more = f" and {len(names) - len(shown)} more, which --dry-run lists" if len(shown) < len(names) else ""
    return ", ".join(shown) + more
