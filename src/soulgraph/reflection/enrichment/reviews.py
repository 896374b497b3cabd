"""Second opinions from the model on what the local rules found, a batch a call."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from soulgraph.backend import Backend
from soulgraph.graph import episodes, items
from soulgraph.graph.model import Item
from soulgraph.reflection.decisions import detect, documents, ledger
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
    verdicts = {verdict.number: verdict for verdict in backend.ask(numbered(task, cases), DecisionVerdicts).verdicts}
    with store.reflecting:
        current = {one.id: one for one in items.by_id(store.graph, ids)}
        for number, decision in enumerate(asked):
            verdict, latest = verdicts.get(number), current.get(decision.id)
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
