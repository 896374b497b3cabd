"""What the daemon answers while it is still looking for secrets that were stored under earlier redaction rules.

A message can be checked on its own, so it is recalled if the current rules find nothing in it. A derived item cannot:
it may quote a secret without the key name by which the rules would know it. So none is recalled until the end.
"""

from dataclasses import asdict, fields
from typing import Annotated, Any, Literal

from pydantic import Field

from soulgraph.core.events import PromptSubmitted, Reply, SessionEnded, SessionStarted, StoreEvent
from soulgraph.core.items import Episode, Item
from soulgraph.core.times import parse_optional_time
from soulgraph.daemon import answering
from soulgraph.daemon.op import DeclaredOp, store_op
from soulgraph.hooks.cold import session_start_text
from soulgraph.ingest.redact import redact, redact_with_spans
from soulgraph.protocol.results.memory import RecallResult
from soulgraph.recall import injection, wording
from soulgraph.recall.context import RecallContext
from soulgraph.recall.injection import Injection
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.recall.memories import RecalledMemory
from soulgraph.reflection import context_budget
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

# The store's ops that run as usual. Guards are among them, since they must hold from the first call.
_AS_USUAL = ("ping", "active_guards", "guards_fired", "count_snapshot", "take_back_answer")


def stand_in(op: DeclaredOp[..., Any], args: dict[str, Any]) -> DeclaredOp[..., Any] | None:
    """Return the op that answers this request meanwhile, or None if the request has to wait."""
    if op.name == answer_event.name:
        return answer_event
    if op.name == recall.name and not args.get("explain"):
        return recall
    return op if op.name in _AS_USUAL else None


@store_op()
def answer_event(store: Store, *, event: Annotated[StoreEvent, Field(discriminator="kind")]) -> list[dict[str, Any]]:
    """Give a session the snapshot, as a hook would without a daemon, and give a prompt the checked messages."""
    if isinstance(event, SessionEnded):
        return list(map(asdict, answering.answer_in_store(store, event)))
    context = ""
    if isinstance(event, SessionStarted):
        context = redact(session_start_text(store.home, event.cwd))
    elif isinstance(event, PromptSubmitted):
        log, project_id = store.cached(InjectionLog), store.projects.id_at(event.place)
        occasion = RecallContext(project_id, None, event.session, event.cwd, event.branch, *log.held(event.session))
        checked = _checked(injection.recall(store, event.prompt, occasion))
        if (context := checked.context) and event.session:
            log.record(event.session, event.hook, project_id, [one.item.id for one in checked.memories])
    answering.count_injected(store, event, context_budget.tokens(context), store.now())
    return [asdict(Reply(context))]


@store_op()
def recall(
    store: Store,
    view: Visibility,
    *,
    query: str,
    project: str | None = None,
    as_of: str | None = None,
    explain: Literal[False] = False,
) -> RecallResult:
    occasion = RecallContext(view.project(project) or view.here, parse_optional_time(as_of))
    return _checked(injection.recall(store, query, occasion)).to_json()


def _checked(found: Injection) -> Injection:
    """Return only the memories that consist of messages in which there is nothing to redact."""
    kept = [pair for pair in zip(found.memories, found.lines, strict=True) if _is_clean(pair[0])]
    lines = [line for _, line in kept]
    return Injection(wording.block([], lines), memories=[memory for memory, _ in kept], lines=lines)


def _is_clean(memory: RecalledMemory) -> bool:
    shown = (part for field in fields(memory) if isinstance(part := getattr(memory, field.name), Item))
    return all(isinstance(one, Episode) and redact_with_spans(one.text, one.pasted)[0] == one.text for one in shown)
