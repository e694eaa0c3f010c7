"""Ingests, jobs and inner runs report their failures instead of raising them. Those must not pass for success."""

from typing import Any

from graftwork.pipeline.workflows.traces import StepStatus

LANDED = ("added", "updated", "unchanged", "skipped", "posts")


def outcome(result: Any) -> tuple[StepStatus, str]:
    match result:
        case {"ingested": dict(report)}:
            return outcome(report)
        case {"failed": int(failed), "errors": [{"item": item, "reason": why}, *_]} if failed:
            return "partial" if any(map(result.get, LANDED)) else "failed", f"{failed} failed; {item}: {why}"
        case {"run_id": inner, "status": "failed" | "partial" as status, "task": _} | {
            "run_id": inner,
            "failed": True as status,
        }:
            return "partial" if status == "partial" else "failed", f"its own run, {inner}, did not end well"
        case {"watches": list(), "jobs": list(jobs)}:
            return outcome([job["report"] if job["report"]["failed"] else {"job_error": job["error"]} for job in jobs])
        case {"job_error": str(why)}:
            return "failed", why
        case list():
            flaws = [each for each in map(outcome, result) if each[0] != "done"]
            lost = len(flaws) == len(result) and all(status == "failed" for status, _ in flaws)
            return ("failed" if lost else "partial", flaws[0][1]) if flaws else ("done", "")
    return "done", ""
