"""Queries to paste into a graph browser. They return paths, which browsers draw."""

QUERIES = {
    "Principles with their evidence": (
        "MATCH (p:Principle) WITH p ORDER BY p.at DESC LIMIT 5 "
        "OPTIONAL MATCH path = (p)-[:PROMOTED_FROM|EVIDENCE|SAID_IN*1..3]->() RETURN p, path"
    ),
    "Decisions that changed, with what was said": (
        "MATCH history = (:Decision)-[:SUPERSEDES]->(:Decision) WITH history LIMIT 20 "
        "UNWIND nodes(history) AS d OPTIONAL MATCH said = (d)-[:SAID_IN]->() RETURN history, said"
    ),
    "The latest conversation": (
        "MATCH (s:Session) WITH s ORDER BY s.last_at DESC LIMIT 1 MATCH (s)<-[:IN]-(e) "
        "OPTIONAL MATCH path = (e)-[:NEXT|MENTIONS]->() RETURN e, path LIMIT 200"
    ),
}
