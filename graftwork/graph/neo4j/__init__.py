"""The store for a fleet: Neo4j 5.26 or later."""
