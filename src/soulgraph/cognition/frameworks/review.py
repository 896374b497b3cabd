"""Has a model or the host agent judge the frameworks. Its judgement has half the weight of the person's."""

import re
from collections.abc import Sequence

from soulgraph.cognition import briefs, writer
from soulgraph.cognition.briefs import Brief, CitedLine, TextRefused
from soulgraph.cognition.frameworks import repository, tiers
from soulgraph.cognition.frameworks.evidence import TextComparer
from soulgraph.cognition.frameworks.repository import AGENT
from soulgraph.cognition.frameworks.tiers import Tier
from soulgraph.cognition.recap.quotes import quoted
from soulgraph.core import days
from soulgraph.core.ids import make_id
from soulgraph.core.items import FrameworkEvidence, Item, Principle
from soulgraph.core.messages import Message
from soulgraph.graph import episodes, periods
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

SIGNALS = {"quick": 20, "deep": 80, "meta": 80}  # shown to the writer
SIGNAL_TYPES = ("correction", "rejection", "confusion", "disengagement", "success", "gratitude")
MOST_PROPOSED = 2
LEAST_COSINE = 0.45  # cosine from which an agent's remark is taken to be about a framework
_JUDGING = (
    "Below are the ways of working under trial, and recent reactions of the person to their coding agent. "
    "Answer with one line for each finding, or NOTHING. Where a reaction clearly bears on a way of working, write "
    "`confirms [its id] [the reaction's id]` or `contradicts [its id] [the reaction's id]`."
)
_PROPOSING = (
    " Where reactions from two or more sessions point to a way of working that is not listed, write "
    "`propose: one short instruction to the agent [id][id]`, at most twice."
)
# "- confirms [1a2b3c4d] [5e6f7a8b]"
_FINDING = re.compile(r"^\W*(confirms|contradicts|propose)\b:?(.*)$", re.IGNORECASE | re.MULTILINE)


def brief(store: Store, tier: Tier) -> Brief:
    shared = Visibility.shared(store)
    sessions = periods.signalled_sessions(store.graph, 0, 0, SIGNALS[tier] // 2)
    found = [one for one in periods.signals_of(store.graph, sessions) if one.type in SIGNAL_TYPES]
    latest = {one.sources[0]: one for one in found if one.sources and shared.sees(one.project_id)}
    lines = [CitedLine("Ways of working:")]
    lines += [
        CitedLine(f"- {one.text} ({repository.summary(one)})", [one]) for one in shared.shown(repository.active(store))
    ]
    lines.append(CitedLine("Reactions:"))
    for said in episodes.by_id(store.graph, list(latest)[-SIGNALS[tier] :]):
        heading = f"{days.local_date(said.at)}, session {(said.session or '')[:6]}"
        lines.append(CitedLine(f"- {heading}: {quoted(said.own_words, 300)}", [said]))
    if tier == "meta":
        lines += [
            CitedLine(tiers.describe_effect(principle, rate))
            for principle, rate in tiers.effects(store)
            if shared.sees(principle.project_id)
        ]
    instructions = _JUDGING if tier == "quick" else _JUDGING + _PROPOSING
    return Brief(instructions, lines, most_words=400, may_decline=True)


def _propose(store: Store, words: str, said: Sequence[Item], meanings: TextComparer) -> str | None:
    text = re.sub(r"\[[0-9a-f, ]+\]", "", words).strip(" `")
    if len({one.session for one in said}) < 2 or len(repository.active(store)) >= tiers.MOST_ACTIVE:
        return None
    if not 0 < len(text) <= 300 or tiers.is_known(store, text, meanings):
        return None
    project_id = said[0].project_id if len({one.project_id for one in said}) == 1 else None
    proposed = repository.propose(store, text, project_id=project_id, grounds=[one.id for one in said])
    return f"New hypothesis: {quoted(text)}" if proposed else None


def apply(store: Store, given: Brief, text: str, tier: Tier) -> list[str]:
    """Check a writer's answer, store its evidence and proposals, and return a sentence for each change."""
    cited = {item.id[: briefs.SHORT]: item for item in given.check(text)}
    findings = [(verb.lower(), rest) for verb, rest in _FINDING.findall(text)]
    if cited and not findings:
        raise TextRefused("The text was not saved: no line starts with confirms, contradicts or propose.")
    changes: list[str | None] = []
    meanings = TextComparer(store)
    proposals_left = 0 if tier == "quick" else MOST_PROPOSED
    with store.reflecting:
        stored = episodes.existing_ids(store.graph, (item.id for item in cited.values()))
        for verb, rest in findings:
            named = [cited[key] for key in briefs.citations(rest) if cited[key].id in stored]
            said = [item for item in named if item.kind == "episode"]
            if verb == "propose":
                if proposals_left:
                    proposals_left -= 1
                    changes.append(_propose(store, rest, said, meanings))
                continue
            weight = AGENT if verb == "confirms" else -AGENT
            for framework in (item for item in named if isinstance(item, Principle)):
                later = (one for one in said if one.at > framework.trial.since)
                evidence = [FrameworkEvidence(one.id, one.session or one.id, weight) for one in later]
                changes.append(repository.weigh(store, framework, evidence))
    return list(filter(None, changes))


def ask_model(store: Store, tier: Tier) -> list[str]:
    given = brief(store, tier)
    has_reactions = any(item.kind == "episode" for item in given.items)
    if not has_reactions or (tier == "quick" and not repository.active(store)):
        return []
    uncited = [principle for principle, _ in tiers.effects(store)] if tier == "meta" else []
    text = writer.write(store, given, "quick" if tier == "quick" else "deep", uncited)
    try:
        return apply(store, given, text, tier) if text else []
    except TextRefused:
        return []


def self_evaluate(view: Visibility, summary: str, framework: str | None, helped: bool | None) -> list[str]:
    """Save the agent's account of its work, and count it for or against the framework that it is about.

    A day's accounts count at most once for a framework and once against it.
    """
    store, place = view.store, view.destination(None)
    about = [view.checked(repository.named(store, framework))] if framework else []
    key = make_id("evaluation", days.local_date(store.now()).isoformat(), summary)
    message = Message(
        key, key, None, place, store.now(), "assistant", summary, "saved", via="saved", group="reflection"
    )
    store.add([message])
    if helped is None:
        return []
    if not about:
        meanings = TextComparer(store)
        near = sorted(view.shown(repository.active(store)), key=lambda one: -meanings.cosine(summary, one.text))[:1]
        about = [one for one in near if meanings.cosine(summary, one.text) >= LEAST_COSINE]
    found = [FrameworkEvidence(message.id, f"agent {days.local_date(store.now())}", AGENT if helped else -AGENT)]
    return list(filter(None, (repository.weigh(store, one, found) for one in about)))
