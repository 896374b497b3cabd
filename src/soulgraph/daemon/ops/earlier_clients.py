"""Ops that only clients of release 0.1.0 call: a connected device, or an MCP server that outlived an upgrade."""

from dataclasses import asdict, dataclass, replace
from typing import Any, cast

from soulgraph.agents.claude_code.hooks import read_event
from soulgraph.agents.common.agent import DEFAULT_AGENT
from soulgraph.core.events import Observed, StoreEvent, ToolFinished, TranscriptGrew
from soulgraph.core.items import PrincipleJson
from soulgraph.core.messages import Place
from soulgraph.core.records import mapping
from soulgraph.daemon import answering
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.guards import adopt
from soulgraph.guards.rule_discovery import WrittenRule
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.memory import SearchResults
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


@dataclass(frozen=True)
class HookJson:
    """An event as those devices send it: Claude Code's JSON, with what the device has added."""

    name: str
    payload: dict[str, Any]
    session: str | None = None
    cwd: str | None = None
    place: Place | None = None
    branch: str | None = None
    interactive: bool = True


@store_op()
def hook(store: Store, *, event: HookJson) -> list[dict[str, Any]]:
    typed = read_event(DEFAULT_AGENT, event.name, event.payload)
    if not typed or isinstance(typed, ToolFinished | TranscriptGrew):
        return []
    seen = mapping(event.payload.get("soulgraph_at_hand"))
    typed = replace(
        typed,
        session=event.session,
        cwd=event.cwd,
        place=event.place,
        branch=event.branch,
        interactive=event.interactive,
        observed=Observed(tuple(seen.get("triggers", ())), seen.get("folder", "")),
    )
    return [asdict(reply) for reply in answering.answer_in_store(store, cast(StoreEvent, typed))]


@store_op()
def store_rules(store: Store, *, place: Place | None, shelf: str, rules: list[WrittenRule]) -> None:
    if place and not rules and not store.projects.find(place):
        return
    adopt.adopt(store, store.projects.resolve(place).id if place else None, shelf, rules)


@store_op()
def project_at(store: Store, view: Visibility) -> str | None:
    return view.here


@device_op()
def project_here(device: Device, caller: Caller) -> str | None:
    return device.call.on_behalf_of(Caller(caller.place))(ops.project_at)


@device_op()
def agent_search(device: Device, caller: Caller, *, filters: dict[str, Any]) -> SearchResults:
    return device.call.on_behalf_of(Caller(caller.place, is_agent=True))(ops.search, **filters)


@device_op()
def principles_here(device: Device, caller: Caller, *, project: str | None = None) -> list[PrincipleJson]:
    return device.call.on_behalf_of(Caller(caller.place, is_agent=True))(ops.principles, project=project)
