"""Second opinions from the model on what the local rules found, a batch a call."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from soulgraph.backend import Backend, consent
from soulgraph.config.errors import SoulgraphError
from soulgraph.graph import episodes, items
from soulgraph.graph.model import Item
from soulgraph.reflection.decisions import detect, documents, ledger
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.signals import feedback
from soulgraph.reflection.signals.model import CATEGORIES
from soulgraph.store.store import Store

QUOTE = 700  # characters of each turn


class DecisionVerdict(BaseModel):
    number: int
    is_decision: bool
    text: str = Field("", description="One sentence that stands alone, in the language of the conversation.")
    subject: str = Field("", description="What the choice is for, in a few words.")
    choice: str = ""
    alternative: str = Field("", description="What was passed over or given up, if the turns say.")
    reason: str = Field("", description="Only if the turns give one.")


class DecisionVerdicts(BaseModel):
    verdicts: list[DecisionVerdict]


class CorrectionVerdict(BaseModel):
    number: int
    is_correction: bool
    category: str | None = None


class CorrectionVerdicts(BaseModel):
    verdicts: list[CorrectionVerdict]


class Wording(BaseModel):
    number: int
    text: str


class Wordings(BaseModel):
    wordings: list[Wording]


def numbered(task: str, cases: Sequence[Any]) -> str:
    """A prompt whose material is JSON, so that no quotation can pass for the task."""
    listed = [{"number": number, "turns": case} for number, case in enumerate(cases)]
    return f"{task} Give one entry for each number.\n\n{json.dumps(listed, ensure_ascii=False, indent=1)}"


def turns(store: Store, ids: Sequence[str]) -> list[dict[str, str]]:
    found = sorted(episodes.by_id(store.graph, ids), key=lambda episode: episode.at)
    return [{str(one.role): one.text[-QUOTE:] if one.via == "reply" else one.text[:QUOTE]} for one in found]


def is_reviewable(decision: Item) -> bool:
    return bool(decision.data["status"] == "inferred" and decision.data["how"] != "documented")


def decisions(store: Store, backend: Backend, ids: Sequence[str]) -> None:
    """Dismiss what is no decision, and reword the rest. They stay inferred, and the person's own marks win."""
    asked = [one for one in items.by_id(store.graph, ids) if is_reviewable(one) and not ledger.marks(store, one.id)]
    if not asked:
        return
    task = (
        "Each case is a supposed decision, with the turns of a coding session that it was read from. Say whether they "
        "really make or accept a decision about design, technology, naming or policy, and if so state it. A question, "
        "an option only discussed and a step of the work are not decisions."
    )
    cases = [[*turns(store, one.sources), {"supposed decision": one.text}] for one in asked]
    answers = {
        verdict.number: verdict
        for verdict in backend.ask(
            numbered(task, cases), DecisionVerdicts, said_from=consent.oldest(store, asked)
        ).verdicts
    }
    with store.reflecting:
        current = {one.id: one for one in items.by_id(store.graph, ids)}
        for number, decision in enumerate(asked):
            verdict, latest = answers.get(number), current.get(decision.id)
            if not verdict or not latest or latest.text != decision.text or ledger.marks(store, decision.id):
                continue
            ledger.unsettle(store, [decision.project_id])
            if not verdict.is_decision:
                ledger.mark(store, decision, dismissed=store.now())
                store.remove([decision.id])
            elif verdict.text.strip():
                store.put([_reworded(latest, verdict)])
        ledger.settle(store)


def _reworded(decision: Item, verdict: DecisionVerdict) -> Item:
    was = detect.statement_of(decision)
    given = verdict.model_dump(include={"subject", "choice", "alternative", "reason"})
    said = documents.recorded(documents.write_recorded(verdict.text, **given)).statement
    text, slots = detect.worded(replace(said, change=said.change or was.change))
    return replace(decision, text=text, data={**decision.data, **slots, "worded_by": "model"})


def corrections(store: Store, backend: Backend, ids: Sequence[str]) -> None:
    """Settle the prompts that the local detector of corrections was unsure of."""
    if not (asked := episodes.by_id(store.graph, ids)):
        return
    task = (
        "Each case ends with a person's message to a coding agent. Say whether it is a correction: a sign that the "
        "agent's work, claim or conduct was wrong, incomplete or unwanted. A new task, an unrelated bug and a change "
        f"of mind are not. Give a correction one of these categories: {', '.join(CATEGORIES)}."
    )
    cases = [turns(store, [*filter(None, [one.previous]), one.id]) for one in asked]
    for verdict in backend.ask(
        numbered(task, cases), CorrectionVerdicts, said_from=consent.oldest(store, asked)
    ).verdicts:
        if 0 <= verdict.number < len(asked):
            with suppress(SoulgraphError):  # it was forgotten meanwhile
                feedback.mark(
                    store, asked[verdict.number].id, verdict.is_correction, by="model", category=verdict.category
                )


def principles(store: Store, backend: Backend, ids: Sequence[str]) -> None:
    """Turn principles that are still quotations into instructions that stand alone."""
    if not (asked := [one for one in verdicts.unphrased(store) if one.id in ids]):
        return
    task = (
        "Each case holds what a person said, on several occasions, about how a coding agent should work. Write the one "
        "short instruction that they all ask for, in their language, adding nothing. Leave it empty if there is none."
    )
    cases = [[{"user": one.own_words[:QUOTE]} for one in episodes.by_id(store.graph, p.sources[-5:])] for p in asked]
    wordings = backend.ask(numbered(task, cases), Wordings, said_from=consent.oldest(store, asked)).wordings
    with store.reflecting:
        # One that has lost evidence since may have had it forgotten, and the wording could hold those words.
        still = {one.id: set(one.sources) for one in verdicts.unphrased(store)}
        for principle, text in ((asked[w.number], w.text) for w in wordings if 0 <= w.number < len(asked)):
            if principle.id in still and set(principle.sources) <= still[principle.id]:
                with suppress(SoulgraphError):  # empty or too long, so the quotation stays
                    verdicts.phrase(store, principle.id, text)
