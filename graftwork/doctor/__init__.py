"""The doctor. Each check is a module whose `probes(engine)` yields the things to try."""

from collections.abc import Collection, Iterator
from importlib import import_module

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.doctor.probe import Finding, finding
from graftwork.errors import GraftworkError, reason

CHECKS = ("config", "auth", "secrets", "transport_security", "graph_connections", "queue", "model")


class Diagnosis(TypedDict):
    ok: bool
    findings: list[Finding]


def examine(engine: Engine, only: Collection[str] = ()) -> Diagnosis:
    findings = [each for check in CHECKS if check in (only or CHECKS) for each in _findings(engine, check)]
    return Diagnosis(ok=all(each["status"] != "fail" for each in findings), findings=findings)


def _findings(engine: Engine, check: str) -> Iterator[Finding]:
    try:
        probes = list(import_module(f"{__name__}.{check}").probes(engine))
    except GraftworkError as error:
        yield Finding(check=check, subject="settings", status="fail", detail=reason(error), fix="correct that first")
        return
    if not probes:
        yield Finding(check=check, subject="", status="ok", detail="nothing of this kind is configured", fix="")
    for probe in probes:
        yield finding(check, probe)
