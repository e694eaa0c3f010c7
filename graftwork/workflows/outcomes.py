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
        case {"failed": int(failed), "errors": [_, *_]} if failed:
            return _of_failed_items(result)
        case {"run_id": _, "status": "failed" | "partial"}:
            return _of_inner_run(result)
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


def _of_failed_items(report: dict[str, Any]) -> Outcome:
    first = report["errors"][0]
    why = f"{report['failed']} failed; {first['item']}: {first['reason']}"
    some_landed = any(report.get(count) for count in LANDED)
    return ("partial" if some_landed else "failed"), why


def _of_inner_run(run: dict[str, Any]) -> Outcome:
    unbound = [f"the toolset {each['toolset']} is not bound: {each['reason']}" for each in run.get("unbound", ())]
    why = run.get("error") or "; ".join(unbound) or f"its own run, {run['run_id']}, ended as {run['status']}"
    return run["status"], why


def _of_job(job: dict[str, Any]) -> Outcome:
    reported = outcome(job["report"])
    return ("failed", job["error"]) if job["error"] and reported == DONE else reported


def _together(outcomes: Sequence[Outcome]) -> Outcome:
    flaws = [each for each in outcomes if each != DONE]
    if not flaws:
        return DONE
    all_failed = all(status == "failed" for status, _ in outcomes)
    return ("failed" if all_failed else "partial"), flaws[0][1]
