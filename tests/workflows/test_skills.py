from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graftwork import tools
from graftwork.core.actor import ActorContext
from graftwork.errors import UsageError
from graftwork.workflows import SkillCompiler, WorkflowStore, run_workflow
from graftwork.workflows.skill_text import mapping, parse
from graftwork.workflows.skills import plan_of
from tests.conftest import ROOT, embedded_only, write_files
from tests.pipeline.x.stand_ins import post, url
from tests.pipeline.x.test_parsers import seeded
from tests.workflows.conftest import statuses, step_of

SKILL = """---
name: triage
description: Look at a topic.
---
# Triage

### Step 1: Look it up [skill: graph_search]

### Step 2: Count [depends_on: none]
[skill: graph-query]
```yaml
cypher: "MATCH (n:Workflow) RETURN count(n) AS n"
```

### Step 3: Write it up [depends_on: look-it-up, Step 2]
Say what matters.

#### Tone
Plain. An example of the format:

```markdown
### Step 9: not a step [depends_on: nothing]
```

## Notes
Not part of a step.
"""
TEAM = "name: Triage team\ntask_pattern: triage a topic\nspecialist_ids: [searcher, writer]\n"


def needs(text):
    return {step.id: list(step.depends_on) for step in plan_of(tools, parse(text)[1]).steps}


@pytest.mark.parametrize("saved_as", [SKILL, "\ufeff" + SKILL.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_a_skill_becomes_a_workflow_and_a_team(engine, saved_as):
    folder = write_files("skill", {"SKILL.md": saved_as, "references/team.yaml": TEAM})
    compiled = SkillCompiler.compile_skill(folder, engine)
    assert compiled == SkillCompiler.compile_skill(folder / "SKILL.md", engine)
    assert (compiled["workflow_id"], compiled["steps_in_prose"]) == ("workflow:triage@1", ["write_it_up"])
    look, count, write = WorkflowStore(engine).load_workflow("triage").steps
    assert (look.tool, look.arguments) == ("graph_search", {"query": "${task}"})
    assert (count.tool, count.depends_on, write.depends_on) == ("graph_query", (), ("look_it_up", "count"))
    assert "Step 9" in write.instructions and "Not part" not in write.instructions
    team = engine.store.node(compiled["team_config_id"])
    assert (team.label, team.name, team.props["specialist_ids"]) == (
        "TeamConfig",
        "Triage team",
        ["searcher", "writer"],
    )


@embedded_only
def test_a_step_in_prose_says_that_it_needs_the_expert(engine):
    SkillCompiler.compile_skill(write_files("skill", {"skill.md": SKILL}), engine)
    run = run_workflow(engine, "triage", "caches")
    assert statuses(run) == {"look_it_up": "done", "count": "done", "write_it_up": "failed"}
    assert step_of(run, "count")["result"]["rows"] == [{"n": 1}]
    assert "needs the expert agent" in step_of(run, "write_it_up")["reason"]


@embedded_only
def test_the_expert_gets_the_step_and_earlier_results(engine, model_server, x):
    x.add(post(1, "words from outside"))
    text = f"1. **Read** [skill: browse_x_post]\n  ```yaml\n  url: {url(1)}\n  ```\n2. **Sum up**: in one line."
    SkillCompiler.compile_skill(write_files("brief", {"SKILL.md": text}), engine)
    model_server.always("One line.")
    run = run_workflow(engine, "brief", "my topic")
    assert run["status"] == "done" and step_of(run, "sum_up")["result"]["answer"] == "One line."
    said = " ".join(model_server.requests[0].said_by("user"))
    assert all(words in said for words in ("in one line.", "my topic", "words from outside"))


@embedded_only
def test_the_examples_in_the_manual(engine, tmp_path):
    manual = (ROOT / "docs/workflows.md").read_text()
    plan, skill = (
        manual.split(start)[1].split(end)[0] for start, end in [("```yaml\n", "```"), ("````markdown\n", "````")]
    )
    folder = write_files(tmp_path / "shelf", {"retry.py": 'def retry():\n    """Retry logic with backoff."""\n'})
    engine.call("init", path=str(folder))
    engine.call("ingest", targets=[str(write_files("notes", {"a.md": "Retry logic needs jittered backoff."}))])
    engine.call("workflow", action="save", name="where", plan=mapping(plan))
    assert step_of(run_workflow(engine, "where", "retry logic"), "place")["result"][0]["files"][0]["path"] == "retry.py"
    SkillCompiler.compile_skill(write_files("skill", {"SKILL.md": skill}), engine)
    assert list(statuses(run_workflow(engine, "triage", "retry")).values()) == ["done", "done", "failed"]


def test_the_three_forms():
    assert needs("1. **Fetch**: get it.\n   1. **Inner** detail\n2. **Fetch** again\n3. plain\n") == {
        "fetch": [],
        "fetch_2": ["fetch"],
    }
    assert needs("### Step 0: a [mcp_tool: t.u]\n### Step 1b: b [depends_on: a]") == {"a": [], "b": ["a"]}
    assert needs("Just do the thing.\n\n1. first\n2. second\n") == {"step": []}
    assert needs(
        "### Step 0: a [skill: other]\n1. **Bold** item\n### Step 1 - b\n### STEP 2. c [depends_on: other, 1]"
    ) == {"a": [], "b": ["a"], "c": ["a", "b"]}


@embedded_only
@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"SKILL.md": SKILL.replace("[depends_on: none]", "[depends_on: Step 3]")}, r"SKILL.md: line 9: .*cycle"),
        ({"SKILL.md": SKILL.replace("look-it-up", "lookup")}, r"line 15: .*'lookup', which is not a step"),
        ({"SKILL.md": "### Step 1: a\ntext\n[depends_on: a]"}, r"line 3: .*cycle: a needs a"),
        ({"SKILL.md": SKILL.replace("cypher:", "query:")}, r"line 9: .*the argument 'query'"),
        ({"SKILL.md": SKILL.replace("Look at a topic.", "[unclosed")}, r"not valid YAML on line \d"),
        ({"SKILL.md": SKILL, "references/team.yaml": "a: &a [*a]"}, r"team.yaml: .*aliases"),
        ({"SKILL.md": SKILL, "references/team.yaml": "a: " + "[" * 600}, r"team.yaml: .*nested too deeply"),
        ({"SKILL.md": SKILL.encode("utf-16")}, "not saved as UTF-8"),
        ({"SKILL.md": "---\nname: a\n---\n"}, "no steps"),
        ({"README.md": SKILL}, "there is no SKILL.md"),
    ],
)
def test_a_fault_is_named_with_its_line_and_nothing_is_saved(engine, files, words):
    with pytest.raises(UsageError, match=words):
        SkillCompiler.compile_skill(write_files("skill", files), engine)
    assert not engine.has_store


@embedded_only
def test_a_remote_caller_compiles_only_under_the_allowed_roots(engine):
    remote = engine.acting_as(ActorContext("writer", frozenset({"read", "write"})))
    with pytest.raises(UsageError, match="allowed roots"):
        remote.call("workflow", action="compile", skill_dir=str(write_files("skill", {"SKILL.md": SKILL})))


@seeded
@given(st.data())
def test_any_graph_of_steps_is_read_back(data):
    count = data.draw(st.integers(1, 12))
    wanted = {f"s{n}": sorted(data.draw(st.sets(st.integers(0, n - 1))) if n else ()) for n in range(count)}
    form = data.draw(
        st.sampled_from(["### Step {n}: {id} {mark}", "{n}. **{id}** {mark}", "## Step {n}: {id}\n\n{mark}"])
    )
    name = data.draw(st.sampled_from(["s{}", "Step {}", "{}"]))
    marks = {id: f"[depends_on: {', '.join(map(name.format, before)) or 'none'}]" for id, before in wanted.items()}
    text = "\n".join(form.format(n=n, id=id, mark=mark) for n, (id, mark) in enumerate(marks.items()))
    assert needs(text) == {id: [f"s{n}" for n in before] for id, before in wanted.items()}


@seeded
@given(st.lists(st.sampled_from([*SKILL.split("\n"), "[skill: ", "]", "1. **", "**", "\n"]) | st.text(max_size=5)))
def test_any_text_gives_steps_or_a_usage_error(parts):
    with suppress(UsageError):
        assert needs("\n".join(parts))
