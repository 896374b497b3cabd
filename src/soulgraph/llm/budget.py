"""What the model has cost, the daily caps, and how large one call may be."""

import threading
from datetime import datetime, time, timedelta
from typing import Any

from soulgraph.config.sections import ModelSettings
from soulgraph.core.times import day
from soulgraph.llm.messages import CapReached, ModelAnswer
from soulgraph.store.store import Store
from soulgraph.store.usage import Use

_KEY = "model:spend"
_NO_SPEND = {"calls": 0, "input_tokens": 0, "output_tokens": 0, "dollars": 0.0}
_counting = threading.Lock()


def context_tokens(settings: ModelSettings) -> int:
    return settings.context_tokens or (100_000 if settings.backend == "claude" else 32_000)


def answer_tokens(settings: ModelSettings) -> int:
    """Return the most tokens that one answer may have."""
    return min(context_tokens(settings) // 4, 16_000)


def request_tokens(settings: ModelSettings) -> int:
    """Return the most tokens that one request may have, counting its system message, schema and prompt."""
    return context_tokens(settings) - answer_tokens(settings)


def price(settings: ModelSettings, input_tokens: int, output_tokens: int) -> float | None:
    """Return the cost in dollars, or None if the prices (per million tokens) are not set."""
    if settings.input_price is None or settings.output_price is None:
        return None
    return (input_tokens * settings.input_price + output_tokens * settings.output_price) / 1e6


def spent(store: Store) -> dict[str, Any]:
    """Return the spending of `today` and in `total`, each with its calls, tokens and dollars."""
    saved, today = store.state.get(_KEY, {}), day(store.now())
    return {
        "day": today,
        "today": saved["today"] if saved.get("day") == today else _NO_SPEND,
        "total": saved.get("total", _NO_SPEND),
    }


def _add(store: Store, **amounts: float) -> None:
    sums = spent(store)
    for period in ("today", "total"):
        sums[period] = {name: round(value + amounts.get(name, 0), 8) for name, value in sums[period].items()}
    store.state.set(_KEY, sums)


def begin_call(store: Store, settings: ModelSettings) -> None:
    """Count a call before it is made, so that neither a failure nor a crash gets round the cap."""
    with _counting:
        today = spent(store)["today"]
        for name, used, cap in (
            ("calls", today["calls"], settings.daily_calls),
            ("dollars", today["dollars"], settings.daily_dollars),
        ):
            if cap is not None and used >= cap:
                midnight = datetime.combine(datetime.fromtimestamp(store.now()).date() + timedelta(days=1), time())
                message = (
                    f"Today's cap of {cap:g} {name} is reached. Work resumes tomorrow, or raise model.daily_{name}."
                )
                raise CapReached(message, retry_after=midnight.timestamp() - store.now(), is_outage=True)
        _add(store, calls=1)
    store.usage.add(Use(store.now(), "model call"))


def end_call(store: Store, settings: ModelSettings, answer: ModelAnswer) -> None:
    """Add an answer's tokens and cost to the spending."""
    dollars = answer.dollars or price(settings, answer.input_tokens, answer.output_tokens) or 0.0
    with _counting:
        _add(store, input_tokens=answer.input_tokens, output_tokens=answer.output_tokens, dollars=dollars)
    store.usage.add(Use(store.now(), "model answer", answer.input_tokens + answer.output_tokens, dollars))
