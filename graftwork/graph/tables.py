"""Everything that a store keeps besides the graph. Nothing can be written that is not declared here.

To add a table, add a line. A change to what a table holds needs a step in `migrations/`, unless the table is a
cache that names its own version. A type from a higher layer is imported under TYPE_CHECKING.
"""

from typing import TYPE_CHECKING, Any

from graftwork.graph import scrubs
from graftwork.graph.scrubs import Scrub
from graftwork.graph.table import Cell, Counters, Table

if TYPE_CHECKING:
    from graftwork.core.report import Failure
    from graftwork.jobs.records import Record as JobRecord  # noqa: F401

Record = dict[str, Any]

# The store itself
STORE_FORMAT = Cell[int]("meta", "format")
REVISION = Cell[int]("meta", "revision")
REVISION_STAMP = Cell[str]("meta", "stamp")
JOURNAL = Table[Record]("cache", "journal:")
EMBEDDER = Cell[str]("meta", "embedder")
TENANT = Cell[str]("meta", "tenant", exported=True)
IMPORTING = Cell[str]("local", "importing")
ERASURES = Cell[int]("meta", "erasures")
ITEM_COUNTS = Counters("meta", "items:")
PROBES = Table[bool]("local", "doctor:")
LEASES = Table[Any]("lease", independent=True)
SPEND = Table[dict[str, float]]("spend", exported=True)
OVERRUNS = Table[dict[str, float]]("cache", "overruns:")

# The project and its code
PROJECT = Cell[Record]("project", "project", exported=True)
IN_PROJECT = Cell[bool]("local", "in_project")
PROJECT_MACHINE = Cell[str]("local", "project_machine")
HOMES = Cell[dict[str, str]]("project", "homes", exported=True)  # each folder that it has had, to the first
CODE_ROOT = Cell[str]("local", "code_root")
CODE_UNREAD = Cell[dict[str, int]]("project", "unread_code", exported=True)  # how many files, by language
CODE_FILES = Cell[dict[str, list[str]]]("local", "code_files")
SOURCE = Table[str]("source", exported=True)  # by file id; the others by path
CODE_FACTS = Table[str]("code_facts", exported=True)
CODE_BODIES = Table[str]("code_body", exported=True)
CODE_USES = Table[str]("code_uses", exported=True)
CODE_USED_NAMES = Table[list[list[str]]]("code_used_names", exported=True)
CODE_NEEDS = Table[list[str]]("code_needs", exported=True)
CODE_MANIFESTS = Table[list[Any]]("code_manifest", exported=True)
CODE_DEPENDENCIES = Table[Record]("code_dependencies", exported=True)
INSTALLED_MODULES = Cell[dict[str, list[str]]]("project", "installed_modules", exported=True)
CODE_SECRETS = Table[list[Any]]("code_secrets", exported=True)
INDEX_SEGMENTS = Table[list[Any]]("cache", "index_segment:")
INDEX_MERGES = Cell[int]("cache", "index_merges")
INDEX_SHARDS = Table[str]("cache", "index_shard:")
SECURITY_SCANS = Table[list[Any]]("cache", "bandit:")

# Items
PINS = Table[Record]("pin", exported=True, private=Scrub.BY_KEY)
ANNOTATIONS = Table[list[str]]("annotation", exported=True, private=Scrub.BY_KEY)
RESTORED = Table[bool]("kept", exported=True, private=Scrub.BY_KEY)
TOMBSTONES = Table[str]("tombstone", exported=True)
LINKS = Table[list[Record]]("follow", exported=True, private=Scrub.WITH_OWNER)
FOLLOWED = Table[str]("local", "followed:")
SKETCHES = Table[Any]("sketch", exported=True)
SKETCH_BUCKETS = Table[Any]("sketch_bucket", exported=True)

# Scores and decisions
DECISIONS = Table[list[Any]]("decision", exported=True)
DECISION_COUNT = Cell[int]("project", "decisions", exported=True)
OFFERED = Table[bool]("offered", exported=True)  # the interests and watches that a merge has come across
LAST_COMMIT = Cell[str]("local", "last_commit")
DIGESTED = Table[str]("digested", exported=True)  # when `digest --new` showed it; the keys are ids and hashes
PROFILE = Table[Record]("cache", "profile.", private=scrubs.learnt_weights)
REFRESHED = Cell[str]("cache", "refreshed")
SCORING_BASIS = Cell[Any]("cache", "appraisal_basis")
CLAIM_VECTORS = Table[Record]("claim_vectors", private=Scrub.BY_KEY)
FORMER_IDEAS = Table[str]("former_idea", exported=True)
JUDGEMENTS = Table[Any]("judgement", exported=True, private=scrubs.judgements)
JUDGE_FAILURE = Cell[str]("local", "judge_failure")

# Sources
CURSORS = Table[Any]("cursor", exported=True)
TURNS = Table[Any]("cache", "turn:", independent=True)
LISTED = Table[list[str]]("listed", exported=True, holds_paths=True)  # the feeds and posts that a list names
CONTENT_KINDS = Table[str]("cache", "kind:")
RECEIPTS = Table[Record]("cache", "receipt:")
RELEASES_READ = Table[Record]("cache", "releases:")
REPOSITORIES_READ = Table[Record]("repository_read", private=Scrub.BY_KEY)
X_THREADS = Table[list[str]]("x_thread", exported=True)
X_CURSORS = Table[Record]("x_cursor", exported=True)
X_HELD = Table[Record]("cache", "x_held:", private=scrubs.held_posts)

# The queue
WATCHES = Table[Record]("watch", exported=True, holds_paths=True)
REVOCATIONS = Table[float]("revocation", exported=True)
JOBS = Table["JobRecord"]("job", holds_paths=True)
JOB_FAILURES = Table[list["Failure"]]("job_failure")
ENDED_JOBS = Table["JobRecord"]("job_ended", private=scrubs.job_results)
LATEST_JOBS = Table[str]("job_latest")
JOB_LOADS = Table[list[Any]]("job_load", private=scrubs.job_loads, holds_paths=True)
JOB_COUNTS = Counters("meta", "jobs:")
TASKS = Table[Record]("task")

# Agents and workflows
AGENT_RUNS = Table[Any]("local", "agent-run:", private=Scrub.IF_REPEATS)
AGENT_FAILURES = Table[dict[str, float]]("local", "failure:")
SAVED_AGENTS = Table[str]("saved_agent", exported=True)
WORKFLOW_RUNS = Table[Any]("workflow_run", exported=True, private=scrubs.workflow_runs)


def declared() -> list[Table[Any]]:
    """Every table. A cell counts as a table with one key."""
    found = [value.table if isinstance(value, Cell) else value for value in globals().values()]
    return [table for table in found if isinstance(table, Table)]


_BY_KIND: dict[str, list[Table[Any]]] = {}
for _declared in sorted(declared(), key=lambda table: -len(table.prefix)):
    _BY_KIND.setdefault(_declared.kind, []).append(_declared)
del _declared


def exported() -> list[Table[Any]]:
    """The tables that an export holds, in its order."""
    return sorted((table for table in declared() if table.exported), key=lambda table: (table.kind, table.prefix))


def is_exported(kind: str, key: str) -> bool:
    table = table_of(kind, key)
    return table is not None and table.exported


def table_of(kind: str, key: str) -> Table[Any] | None:
    """The table that a row belongs to."""
    return next((table for table in _BY_KIND.get(kind, ()) if key.startswith(table.prefix)), None)
