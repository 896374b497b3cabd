"""Steps of a `forget` that put right what stays. Each does only what the turns around the forgotten ones need."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import batched

from soulgraph.core.items import CorrectionSignal, Episode, Item, Pattern, Principle, Signal, Verdict, only
from soulgraph.core.tools import EDITING_TOOLS, PERSONS_TOOLS
from soulgraph.fixes.past_failures import PastFailures
from soulgraph.graph import episodes, files, items, signals
from soulgraph.recall.evidence import EvidenceEdges
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.recall.keyword_matches import KeywordIndex
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.entities import mentions
from soulgraph.reflection.files import step as file_links
from soulgraph.reflection.findings import Findings
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.derived_items import pattern_id
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.signals import exchanges
from soulgraph.reflection.signals.demands import demands_among
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.step import ChangedDemands, record
from soulgraph.store import forgetting, session_rows
from soulgraph.store.cached import Cached
from soulgraph.store.forget_plan import ForgetPlan
from soulgraph.store.store import Store

_BATCH = 500  # episodes
_ABOUT_FILES = ("decision", "lesson")
_PRINCIPLES_DUE = "forgetting:principles"  # state key: stored principles or patterns may have to change
# The caches that are slow to load, and are kept when only messages are forgotten.
_KEPT: Sequence[type[Cached]] = (
    *(EvidenceEdges, InjectionLog),  # they hold no words
    *(Findings, KeywordIndex),  # the cleaners have updated the first, and the second follows it
    *(PrincipleCache, PrincipleUpdater, ChangedDemands),  # `renew_caches` updates them
)


def note_principles_at_stake(store: Store, changing: Sequence[Item]) -> None:
    """Note for `update_principles` if any stored principle or pattern is among these items, or rests on one."""
    groups = {demand.group for demand in demands_among(only(Signal, changing)).values() if demand.group}
    has_record = any(signal.type in ("verdict", "finding") for signal in only(Signal, changing))
    is_among = any(item.kind in ("principle", "pattern") for item in changing)
    if has_record or is_among or episodes.existing_ids(store.graph, [*groups, *map(pattern_id, groups)]):
        store.state.set(_PRINCIPLES_DUE, True)


def renew_caches(store: Store, plan: ForgetPlan, forgotten: Sequence[Item]) -> None:
    """Drop what is held in memory. If only messages and what rests on them were deleted, update the slow caches."""
    ids = {item.id for item in forgotten}
    rest_on_messages = all(item.kind == "episode" or not ids.isdisjoint(item.sources) for item in forgotten)
    if not (forgotten and rest_on_messages) or plan.project_id or plan.others or plan.emptied:
        store.reload()
        return
    store.reload(keep=_KEPT if plan.actions else (*_KEPT, PastFailures))
    principles = store.cached(PrincipleCache)
    principles.set({key: one for key, one in principles.all.items() if key not in ids})
    demands = (signal.id for signal in only(Signal, forgotten) if signal.type == "demand")
    store.cached(ChangedDemands).demands |= dict.fromkeys(demands)
    groups = [one.id for one in only(Principle, forgotten)] + [one.principle_id for one in only(Pattern, forgotten)]
    if (verdicts := only(Verdict, forgotten)) or groups:
        store.cached(PrincipleUpdater).reload_verdicts(verdicts)
        store.cached(PrincipleUpdater).reread(groups)


def _plan(store: Store) -> ForgetPlan:
    return forgetting.pending(store) or ForgetPlan([])


def _nearby(store: Store) -> list[Episode]:
    """Return the episodes that the pending plan wants reflected on again."""
    plan = _plan(store)
    found = episodes.by_id(store.graph, plan.nearby)
    found += [one for session in plan.sessions for one in episodes.select(store.graph, session=session)]
    return list({one.id: one for one in found}.values())


def _prompts_near(store: Store, nearby: Sequence[Episode]) -> Iterator[PromptInContext]:
    """Yield the prompts that these episodes belong to or precede, reading no more of their sessions than that takes."""
    for session, members in session_rows.split(store, nearby):
        done = session.own(signals.actions_with_tools(store.graph, [session.name], EDITING_TOOLS + PERSONS_TOOLS))
        prompts, stretches = session.exchanges(members)
        for rows in stretches:
            yield from (one for one in exchanges.of_thread(session.load(rows), done) if one.episode.seq in prompts)


def reflect_on_nearby_episodes(store: Store) -> None:
    """Derive the signals and decisions of the turns around the forgotten ones again."""
    nearby = _nearby(store)
    for prompts in batched(_prompts_near(store, nearby), _BATCH):
        stored = signals.said_in(store.graph, (one.episode.id for one in prompts))
        note_principles_at_stake(store, [signal for signal in stored if signal.type == "demand"])
        record(store, prompts)
    for batch in batched(nearby, _BATCH):
        decision_sync.read(store, batch)
    decision_sync.update_timelines(store)
    if _plan(store).sessions:  # their texts may have been redacted
        mentions.link(store, nearby)
        mentions.embed(store)


def update_principles(store: Store) -> None:
    """Derive the principles again if any is at stake. Otherwise leave that to a reflection, since it can be slow."""
    if store.state.get(_PRINCIPLES_DUE):
        store.cached(PrincipleUpdater).update()
        store.state.delete(_PRINCIPLES_DUE)


def link_nearby_memories_to_files(store: Store) -> None:
    graph, nearby = store.graph, _nearby(store)
    if _plan(store).actions:  # any memory of the session may be about a file that only those had named
        memories = files.memories_of(graph, sorted({one.session for one in nearby if one.session}))
    else:
        said = {one.id: one for near in nearby for one in items.neighbours(graph, near.id, "SAID_IN", incoming=True)}
        memories = [one for one in said.values() if isinstance(one, CorrectionSignal) or one.kind in _ABOUT_FILES]
    file_links.link(store, memories, cache(partial(files.first_uses, graph)))
    file_links.drop_unlinked_files(store)


def ask_for_a_reflection(store: Store) -> None:
    """Have the daemon reflect soon, as it does whenever episodes are announced, and so fill the soul files again."""
    store.announce(_nearby(store))


def leave_to_reflection(store: Store, failures: Mapping[str, str]) -> None:
    """Keep these failures for `status`, and have the next reflection go over the sessions that were not mended."""
    store.revisit(one.session for one in _nearby(store) if one.session)
    store.state.set("failed_steps", store.state.get("failed_steps", {}) | dict(failures))
