"""Ingests, jobs and inner runs report their failures instead of raising them. Those must not pass for success."""

from collections.abc import Sequence
from typing import Any

from graftwork.workflows.traces import StepStatus

Outcome = tuple[StepStatus, str]
DONE: Outcome = "done", ""
LANDED = ("added", "updated", "unchanged", "skipped", "posts", "job_ids")


def outcome(result: Any) -> Outcome:
    match result:
        case {"ingested": dict(report)}:
            return outcome(report)
        case {"failed": int(failed), "errors": [{"item": item, "reason": why}, *_]} if failed:
            return "partial" if any(map(result.get, LANDED)) else "failed", f"{failed} failed; {item}: {why}"
        case {"run_id": inner, "status": "failed" | "partial" as status}:
            unbound = [
                f"the toolset {each['toolset']} is not bound: {each['reason']}" for each in result.get("unbound", ())
            ]
            why = result.get("error") or "; ".join(unbound) or f"its own run, {inner}, ended as {status}"
            return "partial" if status == "partial" else "failed", why
        case {"idea": idea, "failed": True, "status": status, "reason": why, "notes": list(notes)}:
            return "failed", " ".join([f"{idea} is {status}: {why}", *notes])
        case {"job_id": job, "status": "queued" | "running" | "cancelled" as status}:
            return "partial", f"its job, {job}, is {status}"
        case {"job_id": _, "report": _}:
            return _of_job(result)
        case {"watches": list(), "jobs": list(jobs)}:
            return _together([_of_job(job) for job in jobs])
        case list():
            return _together([outcome(each) for each in result])
    return DONE


def _of_job(job: dict[str, Any]) -> Outcome:
    reported = outcome(job["report"])
    return ("failed", job["error"]) if job["error"] and reported == DONE else reported


def _together(outcomes: Sequence[Outcome]) -> Outcome:
    if not (flaws := [each for each in outcomes if each != DONE]):
        return DONE
    return "failed" if all(status == "failed" for status, _ in outcomes) else "partial", flaws[0][1]
