"""twin-spec.json: all that twin.md is rendered from."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from soulgraph.core.errors import SoulgraphError
from soulgraph.profile.authority import NEVER, grants_too_much
from soulgraph.profile.report_types import Claim, Gotcha, ProfileReport
from soulgraph.profile.wording import count, figure, of

# The twin reads all of its prompt at every call, and can look the rest up.
MOST_CLAIMS, QUOTES, MOST_GOTCHAS = 40, 2, 4


class Basis(BaseModel):
    sessions: int
    prompts: int
    first_day: str | None
    last_day: str | None
    project: str | None
    too_little: bool


class Spec(BaseModel):
    format: Literal[1] = 1
    basis: Basis
    principles: list[Claim]
    may_decide_alone: list[Claim]
    never_decides: list[str]  # an edit can add to these, and cannot take away
    trust: list[Claim]
    supervision: list[Claim]
    watch_for: list[Gotcha]
    voice: list[str]
    seal: str = ""


_BASIS_FIELDS = {"sessions", "prompts", "first_day", "last_day"}


def _with_fewer_quotes[T: (Claim, Gotcha)](found: list[T]) -> list[T]:
    return [one.model_copy(update={"evidence": one.evidence[:QUOTES]}) for one in found]


def spec_of(report: ProfileReport) -> Spec:
    metrics, voice = report.metrics, []
    if not report.too_little:
        voice = [f"They open a session with a median of {count(metrics.opening_words or 0, 'word')}."]
        if metrics.reply_words is not None:
            voice.append(f"They reply in a median of {figure(metrics.reply_words)}. Be about as brief.")
        total = sum(metrics.languages.values())
        used = [f"{name} ({of(n, total)} prompts)" for name, n in metrics.languages.items() if n >= total / 10]
        if used:
            voice.append(f"They write in {', '.join(used)}.")
    supervising = [c for c in report.claims if c.section != "preferences" and c.basis in ("habit", "read")]
    return Spec(
        basis=Basis(project=report.project, too_little=report.too_little, **metrics.model_dump(include=_BASIS_FIELDS)),
        principles=_with_fewer_quotes([claim for claim in report.claims if claim not in supervising][:MOST_CLAIMS]),
        may_decide_alone=_with_fewer_quotes(report.decides),
        never_decides=list(NEVER),
        trust=_with_fewer_quotes(report.trust),
        supervision=_with_fewer_quotes(supervising[:MOST_CLAIMS]),
        watch_for=[] if report.too_little else _with_fewer_quotes(report.gotchas[:MOST_GOTCHAS]),
        voice=voice,
    )


def edited(text: str, path: str) -> tuple[Spec, list[str]]:
    """Parse a spec that the person edited. Claims that allow too much are removed, and a note is returned for each."""
    try:
        spec = Spec.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SoulgraphError(
            f"{path} is not a twin spec ({'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}). "
            "Correct it, or delete it to start afresh."
        ) from None
    notes = []
    for found in (spec.principles, spec.may_decide_alone, spec.trust, spec.supervision):
        for claim in [claim for claim in found if grants_too_much(claim.text) or grants_too_much(claim.how)]:
            found.remove(claim)
            notes.append(f"Not given to the twin, as it would allow something destructive: {claim.text}")
    spec.never_decides = list(dict.fromkeys([*NEVER, *spec.never_decides]))
    return spec, notes
