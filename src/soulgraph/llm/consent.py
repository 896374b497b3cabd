"""What the person has agreed to send to the model. `Backend` checks it before every call."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass

from soulgraph.config.sections import ModelSettings
from soulgraph.core.ids import make_id
from soulgraph.core.items import Item
from soulgraph.graph import episodes
from soulgraph.llm.messages import NotAgreed
from soulgraph.store.store import Store

_KEY = "model:consent"
_OLD_KEY = "model:since"  # written by 0.1.0, whose users agreed only to send excerpts
_changing = threading.RLock()


@dataclass(frozen=True, slots=True)
class Consent:
    since: float  # nothing said before this is sent
    may_read: bool  # whole conversations may be sent, and not only excerpts


def current(store: Store) -> Consent | None:
    """Return the consent in force, bringing the stored one up to date. None if there is no back end.

    A back end that was just turned on, or that points to a new destination, may be sent only what is said from now on.
    """
    settings, state = store.settings.model, store.state
    with _changing:
        saved, old_since = state.get(_KEY), state.get(_OLD_KEY)
        if settings.backend == "none":
            consent = None
            if saved:
                state.delete(_KEY)
        elif saved:
            is_same = saved["destination"] == _destination(settings)
            consent = Consent(saved["since"] if is_same else store.now(), saved["may_read"])
        else:
            consent = Consent(store.now(), may_read=True) if old_since is None else Consent(old_since, may_read=False)
        if consent:
            _save(store, consent)
        if old_since is not None:
            state.delete(_OLD_KEY)
        return consent


def agree(store: Store, since: float) -> None:
    """Record that the person agrees to send whole conversations from `since` on. With no back end it does nothing."""
    with _changing:
        if consent := current(store):
            _save(store, Consent(min(since, consent.since), may_read=True))


def check(store: Store, said_from: float | None, *, is_conversation: bool = False) -> None:
    """Raise `NotAgreed` unless words from this time on may be sent. None stands for no memory at all."""
    if not (consent := current(store)):
        raise NotAgreed("No model is set up. See `soulgraph model --help`, then run `soulgraph learn`.")
    if is_conversation and not consent.may_read:
        raise NotAgreed("You have not agreed to send whole conversations to the model. Run `soulgraph learn` to do so.")
    if said_from is not None and not covers(store, said_from):
        raise NotAgreed(
            "This holds words from before the model was set up, so it was not sent. "
            "Run `soulgraph learn` to let the model read your history."
        )


def covers(store: Store, said_from: float) -> bool:
    """Return whether words from this time on may be sent, so that a caller can leave out what `check` would refuse."""
    return (consent := current(store)) is not None and said_from >= consent.since


def oldest(store: Store, items: Iterable[Item] = (), episode_ids: Iterable[str] = ()) -> float | None:
    """The `said_from` of a prompt that quotes these items and episodes. An item is as old as its oldest source."""
    items = list(items)
    sources = episodes.by_id(store.graph, {*episode_ids, *(key for item in items for key in item.sources)})
    return min((one.at for one in (*items, *sources)), default=None)


def _save(store: Store, consent: Consent) -> None:
    destination = _destination(store.settings.model)
    store.state.set(_KEY, {"destination": destination, "since": consent.since, "may_read": consent.may_read})


def _destination(settings: ModelSettings) -> str:
    """Return an id for where the back end sends its requests. It is a hash, since a URL may hold a password."""
    if settings.backend == "claude":  # either setting can point it at another provider
        return make_id("claude", settings.claude_settings or "", *sorted(settings.claude_variables))
    return make_id(settings.backend, settings.url.rstrip("/"))
