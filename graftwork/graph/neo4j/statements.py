"""The schema and the statements that write it.

Every graph node has the hidden label `_Node` beside its own. Bookkeeping nodes have labels that start with `_` and no
relationships, so a pattern with a relationship never finds them.
"""

from typing import Any

from graftwork.graph.model import CODE_LABELS, ITEM_LABELS, Operator, Where

# Neo4j lists a node's labels in the order in which it first met them. These go first, so `labels(n)[0]` is real.
LABELS = [
    *ITEM_LABELS,
    *CODE_LABELS,
    *("Person", "Concept", "Package", "KnowledgePack", "Memory", "EvolutionCandidate", "Plan", "EvolutionCycle"),
    "OutsideApi",
    "Attempt",
    *("Workflow", "WorkflowStep", "TeamConfig", "AgentTemplate", "Prompt", "RunTrace", "ToolCall"),
]
CREATE_LABELS = "UNWIND $rows AS label CALL db.createLabel(label) RETURN count(*)"
SCHEMA = (
    "CREATE CONSTRAINT lock_id IF NOT EXISTS FOR (n:_Lock) REQUIRE n.key IS UNIQUE",
    "CREATE CONSTRAINT node_id IF NOT EXISTS FOR (n:_Node) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT owner_id IF NOT EXISTS FOR (n:_Owner) REQUIRE n.owner IS UNIQUE",
    "CREATE CONSTRAINT state_key IF NOT EXISTS FOR (n:_State) REQUIRE (n.kind, n.key) IS UNIQUE",
    "CREATE INDEX node_name IF NOT EXISTS FOR (n:_Node) ON (n._gw_folded)",
    "CREATE INDEX node_potential IF NOT EXISTS FOR (n:_Node) ON (n.evolution_potential)",
    "CREATE INDEX node_ingested IF NOT EXISTS FOR (n:_Node) ON (n.ingested_at)",
    "CREATE INDEX node_skipped IF NOT EXISTS FOR (n:_Node) ON (n.skipped)",
    "CREATE INDEX owner_group IF NOT EXISTS FOR (n:_Owner) ON (n.group)",
    "CREATE INDEX waiting_source IF NOT EXISTS FOR (n:_Waiting) ON (n.from)",
    "CREATE INDEX waiting_target IF NOT EXISTS FOR (n:_Waiting) ON (n.to)",
    "CREATE INDEX passage_node IF NOT EXISTS FOR (n:_Passage) ON (n.node)",
    "CREATE INDEX passage_space IF NOT EXISTS FOR (n:_Passage) ON (n.space)",
    "CREATE INDEX passage_unembedded IF NOT EXISTS FOR (n:_Passage) ON (n.unembedded)",
    """CREATE FULLTEXT INDEX words IF NOT EXISTS FOR (n:_Passage) ON EACH [n.words]
    OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}""",
    """CREATE VECTOR INDEX vectors IF NOT EXISTS FOR (n:_Passage) ON n.vector
    OPTIONS {indexConfig: {`vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false}}""",
    "CALL db.awaitIndexes(600)",
)

ROWS = "UNWIND $rows AS row"
NODE = "properties(n), n._gw_label, n.id"
PASSAGE = "p.node, p.seq, p.space, p.heading, p.body, p.place, p.embed"
EDGE = "a.id, type(r), b.id, properties(r), coalesce(r._gw_owners, [])"
WAITING = "w.from, w.relation, w.to, w.props, w.owners"

NEAREST = "CYPHER 25 MATCH (p:_Passage) SEARCH p IN (VECTOR INDEX vectors FOR $vector LIMIT $pool)"
NEAREST_BEFORE_2026 = "CALL db.index.vector.queryNodes('vectors', $pool, $vector) YIELD node AS p"

STORED = f"{ROWS} MATCH (n:_Node {{id: row}}) RETURN collect(n.id)"
STORED_SHARED = f"{ROWS} MATCH (n:_Node {{id: row}}) WHERE n._gw_shared RETURN collect(n.id)"
DISOWN_EDGES = f"""{ROWS} MATCH (a:_Node {{id: row[0]}}), (b:_Node {{id: row[2]}}) WITH a, b, row
MATCH (a)-[r]->(b) WHERE type(r) = row[1] SET r._gw_owners = [owner IN r._gw_owners WHERE NOT owner IN row[3]]
WITH r WHERE r._gw_owners = [] DELETE r"""
DISOWN_WAITING = f"""{ROWS} MATCH (w:_Waiting {{from: row[0]}}) WHERE w.relation = row[1] AND w.to = row[2]
SET w.owners = [owner IN w.owners WHERE NOT owner IN row[3]] WITH w WHERE w.owners = [] DELETE w"""
DROP_PASSAGES = f"{ROWS} MATCH (p:_Passage {{node: row}}) DELETE p"
EDGES_AT = f"""{ROWS} MATCH (:_Node {{id: row}})-[r]-() WITH DISTINCT r, startNode(r) AS a, endNode(r) AS b
RETURN {EDGE}"""
DROP_NODES = f"{ROWS} MATCH (n:_Node {{id: row}}) DETACH DELETE n"
CREATE_NODES = f"{ROWS} CREATE (n:_Node:$($label)) SET n = row"
REPLACE_NODES = f"{ROWS} MATCH (n:_Node {{id: row.id}}) REMOVE n:$(n._gw_label) SET n = row, n:$(row._gw_label)"
SET_PROPS = (
    f"{ROWS} MATCH (n:_Node {{id: row.id}}) WITH n, row, n._gw_shared AS shared SET n = row, n._gw_shared = shared"
)
TAKE_WAITING = f"""CALL () {{ {ROWS} MATCH (w:_Waiting {{from: row}}) RETURN w
UNION {ROWS} MATCH (w:_Waiting {{to: row}}) RETURN w }} WITH w, [{WAITING}] AS edge DELETE w RETURN edge"""
ENDS = f"{ROWS} MATCH (a:_Node {{id: row[0]}}), (b:_Node {{id: row[1]}})"
CREATE_EDGES = f"{ENDS} CREATE (a)-[r:$($type)]->(b) SET r = row[2] RETURN count(*)"
JOIN_EDGES = f"""{ENDS} WITH a, b, row MATCH (a)-[r]->(b) WHERE type(r) = $type
WITH r, row, r._gw_owners AS before SET r = row[2], r._gw_owners = before + row[2]._gw_owners RETURN row[0], row[1]"""
PUT_WAITING = f"""{ROWS} MERGE (w:_Waiting {{from: row[0], relation: row[1], to: row[2]}})
SET w.props = row[3], w.owners = coalesce(w.owners, []) + row[4]"""
SET_VECTOR = "CALL db.create.setNodeVectorProperty(p, 'vector', row.vector)"
PUT_PASSAGES = f"{ROWS} CREATE (p:_Passage) SET p = row.props WITH p, row WHERE row.vector IS NOT NULL {SET_VECTOR}"
PUT_VECTORS = f"""{ROWS} MATCH (p:_Passage {{node: row.node}})
WHERE p.seq = row.seq AND p.heading = row.heading AND p.body = row.body REMOVE p.unembedded WITH p, row {SET_VECTOR}"""
CLEAR_VECTORS = "MATCH (p:_Passage) WHERE p.embed REMOVE p.vector SET p.unembedded = p.space"
SWEEP = f"""{ROWS} MATCH (n:_Node {{id: row}}) WHERE n._gw_shared AND NOT EXISTS {{ (n)--() }}
AND NOT EXISTS {{ (:_Waiting {{from: row}}) }} AND NOT EXISTS {{ (:_Waiting {{to: row}}) }} DELETE n"""
DROP_OWNERS = f"{ROWS} MATCH (o:_Owner {{owner: row}}) DELETE o"
PUT_OWNERS = f"{ROWS} MERGE (o:_Owner {{owner: row.owner}}) SET o = row"
DROP_STATE = f"{ROWS} MATCH (s:_State {{kind: $kind, key: row}}) DELETE s"
PUT_STATE = f"{ROWS} MERGE (s:_State {{kind: $kind, key: row[0]}}) SET s.value = row[1]"
COUNT_CHANGE = """MERGE (s:_State {kind: $kind, key: $key})
SET s.value = toString(coalesce(toInteger(s.value), 0) + 1)"""
REVISION = "MATCH (s:_State {kind: $kind}) WHERE s.key STARTS WITH $key RETURN sum(toInteger(s.value))"


def quoted(name: str) -> str:
    """A label, type or key as an identifier. Cypher reads `\\u0060` as a backtick even inside backticks."""
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def condition(where: Where) -> tuple[str, dict[str, Any]]:
    """A filter on `n`, and its parameters."""
    parts = [f"n:{'|'.join(map(quoted, where.labels))}" if where.labels else "true"]
    values = {}
    for number, (key, operator, value) in enumerate(where.tests):
        values[f"v{number}"] = list(value) if operator in ("in", "prefix") else value
        parts.append(_test(f"n.{quoted(key)}", operator, f"$v{number}", value))
    return " AND ".join(parts), values


def _test(left: str, operator: Operator, parameter: str, value: Any) -> str:
    if operator == "missing":
        return f"{left} IS NULL"
    if operator == "!=":
        return f"coalesce({left} <> {parameter}, true)"
    if operator == "prefix":
        starts = [f"{left} STARTS WITH {parameter}[{index}]" for index in range(len(value))]
        return f"({' OR '.join(starts) or 'false'})"
    return f"{left} {operator} {parameter}"
