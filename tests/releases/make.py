"""Writes this format's fixture, once: `python -m tests.releases.make`."""

import lzma
import shutil
import tempfile
from pathlib import Path

from graftwork import GraphPlan, Step, WorkflowStore
from graftwork.graph.model import FORMAT
from graftwork.knowledge_packs import FOLDER
from tests.cli.test_command_line import INTEREST, NOTE, PROJECT
from tests.conftest import Cli, write_files, write_lines
from tests.engines import open_engine
from tests.evolution.test_claim_ideas import RIVAL
from tests.jobs.posts import write_posts

kept, folder = Path(__file__).with_name(f"format-{FORMAT}"), Path(tempfile.gettempdir(), "sample")
kept.mkdir()
folder.mkdir()
with open_engine(folder / "store") as engine:
    engine.init(str(write_files(folder / "project", PROJECT)), [INTEREST])
    notes = write_lines(folder / "notes.jsonl", [{"id": "jitter", "title": "Jitter", "text": NOTE}])
    engine.ingest([notes, write_posts(folder / "posts.jsonl", 4), shutil.copy(FOLDER / "reliable-queues.yaml", folder)])
    engine.evolve()
    engine.review(engine.ideas()["ideas"][-1]["id"], "dismiss", "not for us")
    engine.ingest([str(write_files(folder, {"rival.md": RIVAL}) / "rival.md")])
    engine.review(engine.ideas(source="rival.md")["ideas"][0]["id"], "implemented")
    engine.forget("social:x:1800000000000000003")
    engine.watch("add", notes, every="1d")
    engine.memory_store_tool("The team ships on Tuesdays.")
    engine.graph_write("add_node", node_id="note:own", node_type="Note", properties={"nested": {"a": [1]}})
    WorkflowStore(engine).save_workflow("find", GraphPlan([Step("find", "graph_search", {"query": "${task}"})]), "")
    engine.enqueue([notes])
    engine.ideas()  # so that the export finds no verdict to renew
    engine.store.purge()
    (kept / "export.jsonl.xz").write_bytes(lzma.compress(Cli(engine.location)("export", "-").stdout.encode()))
    (kept / "graph.db.xz").write_bytes(lzma.compress((folder / "store/graph.db").read_bytes()))
shutil.rmtree(folder)
