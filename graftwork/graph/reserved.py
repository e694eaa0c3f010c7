"""The labels, ids, properties and edge types that Graftwork keeps for itself."""

import re

from graftwork.classifiers.verdict import Verdict
from graftwork.graph.model import CODE_LABELS

GUARDED_LABELS = frozenset(
    """EvolutionCandidate Plan EvolutionCycle Memory Workflow WorkflowStep TeamConfig AgentTemplate Prompt RunTrace
    ToolCall Attempt""".split()  # noqa: SIM905
)
"""Only their own tools make or change these."""
INGESTED_LABELS = frozenset({*CODE_LABELS, "Package", "OutsideApi", "Repository", "KnowledgePack", "SocialPost"})
"""Only an ingest makes these. They take added properties."""
SHARED_IDS = {"concept": "Concept", "person": "Person"}
KEPT_IDS = re.compile(
    "(agent|article|attempt|code|cycle|duplicate|edge|failure|file|idea|memory|outside|pack|package|plan|prompt|receipt|redirect"
    "|repository|run|social|team|workflow):"
)
"""An ingest or a run could later claim an id that starts so."""
KEPT_PROPERTIES = frozenset(Verdict.__annotations__).union(
    {"id", "discovered", "skipped", "ingested_at", "text_origin", "companion_id", "written_by"}
)
TEXT_PROPERTIES = frozenset({"name", "title", "text", "content", "source", "url", "path", "content_type", "record_id"})
READ_PROPERTIES = TEXT_PROPERTIES.union(
    {"published_at", "aliases", "pillar", "links", "line", "end_line", "qualname", "signature", "doc", "test"}
)
"""What others' nodes are read by, and so cannot be added to them even where it is missing."""
CODE_EDGES = frozenset({"CONTAINS", "IMPORTS", "DEPENDS_ON", "CALLS", "REFERENCES", "INHERITS", "OVERRIDES", "DEFINES"})
OPEN_EDGES = ("RELATES_TO", "MENTIONS", "ABOUT")
"""The edges that may point at a guarded node."""
KEPT_EDGES = frozenset({"EVOLUTION_CANDIDATE_OF", "HAS_PLAN"})
