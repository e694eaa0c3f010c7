MATCH (n:Concept) WHERE n.pillar = 'ORCH' RETURN n
MATCH (n:Concept) RETURN n.name ORDER BY n.name
MATCH (n:Concept) RETURN count(*)
MATCH (n:Concept) RETURN count(n) AS concepts, count(n.pillar) AS placed
MATCH (n:Concept {name: $name}) RETURN n.id
MATCH (n:Concept) WHERE n.name IN $names RETURN n.id
MATCH (n:Concept) WHERE n.pillar IS NULL RETURN n.name
MATCH (n:Concept) WHERE 'llm' IN n.aliases RETURN n.name
MATCH (n:Concept) RETURN DISTINCT n.pillar
MATCH (n:Concept) UNWIND n.aliases AS alias RETURN n.name, alias
MATCH (n:Article) RETURN n.title ORDER BY n.id
MATCH (n:Article) RETURN n.id, n.type, n.label
MATCH (n:Article) WHERE n.type = 'paper' RETURN n.id
MATCH (n:Article {label: 'red'}) RETURN n
MATCH (n:Article) WHERE n.title IS NULL RETURN n.id
MATCH (n:Article) WHERE n.title = $title RETURN n.title AS title
MATCH (n:Article) RETURN n['title'] AS a, n.`type` AS b
MATCH (n:Article) WHERE 'title' IN keys(n) RETURN n.id
MATCH (n:Concept) RETURN n.title, n.type, n.label
MATCH (n:Article) RETURN n {.id, .title, .type} AS map
MATCH (n:Article) RETURN n {.*} AS map
MATCH (n:Article) RETURN properties(n)
MATCH (n:Article) RETURN {title: n.name, type: 'x'} AS made
MATCH (n:Article) WHERE n.name CONTAINS 'type' OR n.name = 'title' RETURN n.id
MATCH (n:Article) RETURN n.mixed ORDER BY n.id
MATCH (n:Article) WHERE n.mixed = 1 RETURN n.id
MATCH (n:SocialPost) RETURN n.id, n.engagement
MATCH (n:Article) WHERE n.score > 0.5 AND n.score <= 0.9 RETURN n.id
MATCH (n:Article) WHERE NOT n.score > 0.5 RETURN n.id
MATCH (n:Article) WHERE n.score <> 0.9 RETURN n.id
MATCH (n:Article) WHERE n.is_permanent RETURN n.id
MATCH (n:Article) WHERE n.published_at >= '2026-06' RETURN n.id
MATCH (n:Article) WHERE n.name STARTS WITH 'Q' OR n.name ENDS WITH 'é' RETURN n.id
MATCH (n:Article) WHERE toLower(n.name) CONTAINS 'queue' RETURN n.id
MATCH (n:Article) WHERE n.name =~ '(?i)q.*' RETURN n.id
MATCH (n:Article) RETURN n.id ORDER BY n.score DESC, n.id LIMIT 2
MATCH (n:Article) RETURN n.id ORDER BY n.id SKIP 1 LIMIT $most
MATCH (n:Article) RETURN min(n.score) AS low, max(n.score) AS high, round(avg(n.score), 2) AS mean
MATCH (n:Function) RETURN sum(n.line) AS total
MATCH (n:Article) RETURN n.id, coalesce(n.title, n.name) AS shown, size(n.name) AS length
MATCH (n:Article) RETURN n.id, CASE WHEN n.score > 0.5 THEN 'high' ELSE 'low' END AS band
MATCH (n:Article) RETURN toUpper(substring(n.name, 0, 2)) AS a, split(n.id, ':')[0] AS b, n.name + '!' AS c
MATCH (n:Article) RETURN n.id, left(n.published_at, 4) AS year, toString(n.score) AS shown
MATCH (n {id: 'article:1'}) RETURN labels(n), n.name
MATCH (n) WHERE n.name IS NOT NULL RETURN labels(n)[0] AS label, count(*) AS n
MATCH (n) WHERE n:Person OR n:Concept RETURN n.id
MATCH (n:Person|Concept) RETURN n.id
MATCH (n:Absent) RETURN n
MATCH (n:Absent) RETURN count(n)
MATCH ()-[r]->() RETURN type(r) AS type, count(*) AS n
MATCH (a)-[r:ABOUT]->(c) RETURN a.id, r.rank, c.name
MATCH (a)-[r:LINKS_TO]->(b) RETURN r, r.type, r.label, properties(r) AS props
MATCH (c:Concept)<-[:ABOUT]-(a) RETURN c.name, count(a) AS n ORDER BY n DESC, c.name
MATCH (c:Concept)<-[:ABOUT]-(a) WITH c, count(*) AS n WHERE n > 1 RETURN c.name
MATCH (c:Concept)<-[:ABOUT]-(a) WITH c, a ORDER BY a.id RETURN c.name, collect(a.id) AS items
MATCH (c:Concept)<-[:ABOUT]-(a) RETURN count(DISTINCT a) AS items
MATCH (a)-[:ABOUT]->(c)<-[:ABOUT]-(b) WHERE a.id < b.id RETURN a.id, b.id, c.name
MATCH (p:Person)<-[:CREATED_BY_PERSON]-(s:SocialPost)-[:ABOUT]->(c) RETURN p.name, c.name
MATCH (a {id: 'article:1'})--(b) RETURN b.id
MATCH (a)-[:ABOUT|LINKS_TO]->(b) RETURN a.id, b.id
MATCH (a:Article) OPTIONAL MATCH (a)-[:ABOUT]->(c) RETURN a.id, c.name
MATCH (a:Article) WHERE NOT (a)-[:ABOUT]->() RETURN a.id
MATCH (a:Article) WHERE EXISTS { MATCH (a)-[:ABOUT]->(:Concept {pillar: 'ORCH'}) } RETURN a.id
MATCH (a:Article) RETURN a.id, COUNT { (a)-[:ABOUT]->() } AS n
MATCH (a:Function {name: 'c'})<-[:CALLS*1..3]-(b) RETURN DISTINCT b.name
MATCH p = (:Function {name: 'a'})-[:CALLS*]->(:Function {name: 'c'}) RETURN length(p), [n IN nodes(p) | n.name] AS names
MATCH p = shortestPath((a:Function {name: 'a'})-[:CALLS*]->(b:Function {name: 'c'})) RETURN p
MATCH (n:Concept) WHERE any(alias IN n.aliases WHERE alias STARTS WITH 'l') RETURN n.id
MATCH (n:Person) RETURN n.name AS name UNION MATCH (n:Concept) RETURN n.name AS name
UNWIND $rows AS row MATCH (n:Article {title: row.title}) RETURN n.id
MATCH (c:Concept) CALL (c) { MATCH (c)<-[:ABOUT]-(a) RETURN count(a) AS n } RETURN c.name, n
MATCH (n:Article) /* it's no CREATE */ WHERE n.name <> 'LOAD CSV; CALL x.y()' RETURN n.id // DELETE
RETURN 7 / 2 AS a, 7.0 / 2 AS b, 7 % 2 AS c, [x IN range(1, 3) WHERE x > 1] AS d, date('2026-01-02') AS e
MATCH (n) RETURN count(n)
MATCH () RETURN count(*) AS n
MATCH (n), (m {id: 'code:a'}) RETURN count(*) AS n
MATCH (n) WHERE NOT (n)--() RETURN count(n)
MATCH (n) WHERE n.value IS NOT NULL OR n.contents IS NOT NULL RETURN count(n)
MATCH (n) WHERE NOT n:Article RETURN count(n)
OPTIONAL MATCH (n {kind: 'meta'}) RETURN n
MATCH (a)-[*0..1]->(b) RETURN count(*) AS n
MATCH (a:Person) RETURN COUNT { MATCH (n) } AS n
MATCH (n) UNWIND labels(n) AS label RETURN DISTINCT label
MATCH (n) RETURN labels(n) AS labels, count(*) AS n
MATCH (n:Person) UNWIND keys(n) AS key RETURN key
CALL db.labels() YIELD label WHERE label STARTS WITH '_' OR label = 'Person' RETURN label
