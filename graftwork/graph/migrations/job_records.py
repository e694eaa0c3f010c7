"""A job's checkpoints are held for each source, its report counts partial items, and it says when it was asked for."""

from typing import Any

from graftwork.graph.store import Store


def run(store: Store) -> None:
    for kind in "job", "job_ended":
        store.put(kind, {key: _upgraded(job) for key, job in store.states(kind).items()})
    calls = [key for key, load in store.states("job_load").items() if load == [["evolve", {}]]]
    follow_ups = {id for id, job in store.states("job").items() if job["name"] == "self_evolution_v2"}
    workflow = [["workflow", {"action": "run", "name": "self_evolution_v2"}]]
    store.put("job_load", {key: workflow for key in calls if key.partition("/")[0] in follow_ups})


def _upgraded(job: dict[str, Any]) -> dict[str, Any]:
    """What the job has read so far counts as the caller's, which every one of its references waits for."""
    incomplete = ["*"] if job.pop("incomplete") else []
    held = [["caller", *checkpoint] for checkpoint in job["checkpoints"]]
    return job | {
        "checkpoints": {"held": held, "incomplete": incomplete},
        "report": job["report"] | {"partial": 0},
        "asked_at": 0.0,
        "repeatable": True,
    }
