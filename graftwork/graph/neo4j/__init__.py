"""The store for a fleet: Neo4j 5.26 or later."""

from graftwork.graph.neo4j.store import Neo4jStore

__all__ = ["Neo4jStore"]
