// Rules in force, with their evidence
MATCH (p:Principle) WHERE p.status IN ['rule', 'mature']
UNWIND coalesce(p.sources, ['']) AS source
OPTIONAL MATCH (said:Item {uuid: source})
WITH p, said ORDER BY said.at
RETURN p.content AS rule, p.status AS status, p.confidence AS confidence, p.scope AS scope, p.project AS project,
  collect(said.name) AS evidence
ORDER BY confidence DESC, rule;

// How the strongest rules were learned (picture)
MATCH (p:Principle)-[:PROMOTED_FROM]->() WHERE p.status IN ['rule', 'mature']
WITH p ORDER BY p.confidence DESC, p.uuid LIMIT 2
MATCH path = (p)-[:PROMOTED_FROM]->()-[:EVIDENCE]->()-[:SAID_IN]->()
RETURN path LIMIT 40;

// Candidates that are closest to becoming rules
MATCH (p:Principle) WHERE p.status = 'candidate'
RETURN p.content AS candidate, p.confidence AS confidence, p.project AS project, p.uuid AS id
ORDER BY confidence DESC, candidate LIMIT 25;

// Guards, and how often each was broken
MATCH (g:Guard) WITH g
MATCH (p:Item {uuid: g.principle})
OPTIONAL MATCH (e:GuardEvent {principle: g.principle}) WHERE e.name IN ['denied', 'asked', 'sent back']
RETURN p.content AS rule, p.project AS project, g.state AS state, g.form AS guard, count(e) AS broken,
  max(e.created_at) AS last_broken
ORDER BY broken DESC, rule;

// One topic's decisions across projects
WITH 'database' AS wanted // a topic, or any word in lower case
MATCH (d:Decision) WHERE d.repeats IS NULL AND (d.topic = wanted OR toLower(d.content) CONTAINS wanted)
RETURN d.project AS project, d.status AS status, d.valid_at AS since, d.invalid_at AS until, d.content AS decision
ORDER BY project, since;

// The decisions that held on a day
WITH '2100-01-01' AS day // at its start, in UTC; a day in the future gives those that hold now
MATCH (d:Decision) WHERE d.repeats IS NULL AND toString(d.valid_at) < day
  AND (d.invalid_at IS NULL OR toString(d.invalid_at) >= day)
RETURN d.project AS project, d.topic AS topic, d.valid_at AS since, d.content AS decision
ORDER BY since DESC LIMIT 100;

// What replaced what
MATCH (new:Item)-[:SUPERSEDES]->(old:Item)
RETURN new.kind AS kind, new.project AS project, old.invalid_at AS changed, old.content AS before, new.content AS after
ORDER BY changed DESC LIMIT 100;

// Decisions that changed, with what was said (picture)
MATCH history = (new:Decision)-[:SUPERSEDES]->(:Decision)
WITH history ORDER BY new.at DESC LIMIT 5
UNWIND nodes(history) AS d
OPTIONAL MATCH said = (d)-[:SAID_IN]->()
RETURN history, said;

// The most corrected files
MATCH (file:RepositoryFile)<-[:ABOUT]-(c:Signal) WHERE c.type = 'correction'
WITH file, c ORDER BY c.at DESC
RETURN c.project AS project, file.name AS file, count(c) AS corrections, collect(c.name)[..3] AS latest
ORDER BY corrections DESC, file LIMIT 25;

// What you correct most, by project
MATCH (c:Signal) WHERE c.type = 'correction'
RETURN c.project AS project, coalesce(c.category, 'other') AS category, count(c) AS corrections
ORDER BY corrections DESC, project, category LIMIT 50;

// The files with the most memories (picture)
MATCH path = (file:RepositoryFile)<-[:ABOUT]-(memory) WHERE memory.invalid_at IS NULL
WITH file, path ORDER BY memory.at DESC
WITH file, collect(path) AS paths ORDER BY size(paths) DESC, file.name LIMIT 3
UNWIND paths[..10] AS path
RETURN path;

// The end of the latest conversation, and what it mentions (picture)
MATCH (s:Session) WHERE s.session IS NOT NULL AND s.thread = ''
WITH s ORDER BY s.last_at DESC LIMIT 1
MATCH (s)<-[:IN]-(turn)
WITH turn ORDER BY turn.at DESC LIMIT 15
OPTIONAL MATCH path = (turn)-[:NEXT|MENTIONS]->()
RETURN turn, path LIMIT 100;
