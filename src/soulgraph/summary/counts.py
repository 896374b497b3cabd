"""What the logs say of a span of time: calls stopped, memories given and used, and the cost.

Each function returns None for a span that its log does not reach, so that "not counted" never reads as zero.
"""

from collections import Counter, defaultdict

from soulgraph.core.items import Handoff
from soulgraph.core.times import parse_time
from soulgraph.graph import guards as guard_nodes
from soulgraph.graph import items
from soulgraph.protocol.results.summary import Cost, GivenMemory, Guarding, Memories, StoppedCalls
from soulgraph.recall import injection_log
from soulgraph.recall.excerpt import excerpt
from soulgraph.recall.injection_log import OUTCOMES, USED, InjectionLog
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.summary.span import Span

MOST_USED = 3
_OCCASIONS = {  # by the kind of event
    "session_started": "session starts",
    "prompt_submitted": "prompts",
    "turn_ended": "prompts",
    "tool_call": "tool calls",
    "tool_finished": "tool calls",
    "subagent_started": "sub-agents",
}


def guarding(store: Store, span: Span, sessions: set[str]) -> Guarding | None:
    """Count what each guard did. For one project, a global guard counts only in these sessions of the project."""
    events, principles = guard_nodes.log(store.graph), store.cached(PrincipleCache).all
    since = parse_time(events[0]["time"]) if len(events) >= guard_nodes.LOG_LENGTH else 0
    if since >= span.end:
        return None
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for event in events:
        if event["event"] in ("denied", "asked", "sent back") and parse_time(event["time"]) in span:
            rule = principles.get(event["id"])
            if rule and (span.covers(rule.project_id) or event["session"] in sessions):
                counts[rule.id][event["event"]] += 1
    rules = [
        StoppedCalls(id=key, text=principles[key].text, denied=n["denied"], asked=n["asked"], sent_back=n["sent back"])
        for key, n in sorted(counts.items(), key=lambda pair: -pair[1].total())
    ]
    return {"counted_since": span.late_start(since), "rules": rules}


def memories(store: Store, span: Span) -> Memories | None:
    entries = store.cached(InjectionLog).entries()
    since = entries[0].at if entries else span.end
    if len(entries) < injection_log.KEPT:  # nothing has been dropped
        since = min(since, store.usage.counted_since() or since)
    if since >= span.end:
        return None
    entries = [one for one in entries if one.at in span]
    handed = [
        one.ids for one in entries if one.ids and one.event not in OUTCOMES and _is_in(store, span, one.project_id)
    ]
    known = {item.id: item for item in items.by_id(store.graph, (key for ids in handed for key in ids))}
    # A handoff note is logged with the messages that it cites, which were not given themselves.
    handed = [ids[:1] if isinstance(known.get(ids[0]), Handoff) else ids for ids in handed]
    given = Counter(key for ids in handed for key in ids if key in known)
    rules = {key for key in given if known[key].kind == "principle"}
    used = Counter(key for one in entries if one.event == USED for key in one.ids if key in given and key not in rules)
    return {
        "counted_since": span.late_start(since),
        "rules": len(rules),
        "given": len(given) - len(rules),
        "used": len(used),
        "most_used": [
            GivenMemory(**known[key].to_json(), given=given[key], used=times)
            | {"text": excerpt(known[key].text, {}, 200)}
            for key, times in used.most_common(MOST_USED)
        ],
    }


def cost(store: Store, span: Span) -> Cost | None:
    since = store.usage.counted_since()
    if since is None or since >= span.end:
        return None
    uses = store.usage.between(span.start, span.end)
    injected = Counter[str]()
    for use in dict.fromkeys(uses):  # a snapshot that was served may be reported twice
        if use.what == "injected" and _is_in(store, span, use.project_id):
            injected[_OCCASIONS[use.occasion]] += use.tokens
    answers = [use for use in uses if use.what == "model answer"]
    return {
        "counted_since": span.late_start(since),
        "injected_tokens": injected.total(),
        "injected_at": dict(injected.most_common()),
        "model_calls": sum(use.what == "model call" for use in uses),
        "model_tokens": sum(use.tokens for use in answers),
        "model_dollars": round(sum(use.dollars for use in answers), 4) or None,
    }


def _is_in(store: Store, span: Span, logged_id: str | None) -> bool:
    """Whether the span covers the project that had this id, which may have been merged into another since."""
    project = store.projects.get(logged_id) if logged_id else None
    return span.covers(project.id if project else None)
