"""The operations that a reader answers with. `instructions` explains their fields to it.

The pydantic models are sent to the reader as a JSON schema, so their names, fields and any docstring are part of the
prompt. The MCP server imports this module, so it must stay quick to import.
"""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from soulgraph.core.kinds import Moment

# lasting: plainly meant to hold from now on. likely: a preference that a second session would confirm. weak: a hint.
type Strength = Literal["weak", "likely", "lasting"]
type Category = Literal[
    "premature_done",
    "wrong_approach",
    "misunderstood",
    "wrong_fact",
    "process",
    "style",
    "ignored_instruction",
    "scope_creep",
    "other",
]


class Citation(BaseModel):
    message: str = ""
    quote: str


class MarkCorrection(BaseModel):
    op: Literal["correction"]
    evidence: list[Citation]
    category: Category | None = None


class StatePrinciple(BaseModel):
    op: Literal["add", "reword"]
    id: str = ""
    evidence: list[Citation]
    text: str
    because: str = ""
    strength: Strength
    harmless: bool
    everywhere: bool = False
    directory: str = ""
    when: str = ""
    keywords: list[str] = []
    moments: list[Moment] = []
    files: list[str] = []
    guard: str = ""


class SupportPrinciple(BaseModel):
    op: Literal["support"]
    id: str
    evidence: list[Citation]
    strength: Strength = "likely"


class MergePrinciples(BaseModel):
    op: Literal["merge"]
    id: str
    into: str


class Retire(BaseModel):
    op: Literal["retire"]
    id: str
    evidence: list[Citation]


class RecordKnowledge(BaseModel):
    op: Literal["decision", "fact"]
    id: str = ""
    evidence: list[Citation]
    text: str
    subject: str
    value: str
    instead_of: str = ""
    because: str = ""
    keywords: list[str] = []
    replaces: str = ""


class RecordLesson(BaseModel):
    op: Literal["lesson"]
    evidence: list[Citation]
    text: str
    symptom: str
    cause: str
    fix: str
    keywords: list[str] = []
    replaces: str = ""


class SumUp(BaseModel):
    op: Literal["summary"]
    evidence: list[Citation]
    text: str


type Operation = (
    MarkCorrection
    | StatePrinciple
    | SupportPrinciple
    | MergePrinciples
    | Retire
    | RecordKnowledge
    | RecordLesson
    | SumUp
)


class ConversationAnswer(BaseModel):
    operations: list[Operation]


class FileAnswer(BaseModel):
    operations: list[StatePrinciple]


class ComparisonAnswer(BaseModel):
    operations: list[MergePrinciples]


@dataclass(frozen=True, slots=True)
class Malformed:
    """A placeholder for an entry of an answer that is not a valid operation, so that the others keep their numbers."""

    problem: str


def _without_nulls(given: Any) -> Any:
    return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


_OPERATION: TypeAdapter[Operation] = TypeAdapter(
    Annotated[Operation, Field(discriminator="op"), BeforeValidator(_without_nulls)]
)


def parse(given: Any) -> Operation | Malformed:
    try:
        return _OPERATION.validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        return Malformed(f"{'.'.join(map(str, first['loc'][1:])) or 'op'}: {first['msg']}")


@dataclass(frozen=True, slots=True)
class Answer:
    operations: list[Operation | Malformed]
    is_whole: bool = True  # if not, the reader never got to the end of its task

    @property
    def is_gibberish(self) -> bool:
        """Whether the answer has entries and all of them are malformed. An empty answer is valid."""
        return bool(self.operations) and all(isinstance(one, Malformed) for one in self.operations)


def read_answer(text: str) -> Answer | None:
    """Parse a model's reply, or return None if it has no list of operations.

    If the reply was cut off, its last operation is dropped, since it may be incomplete.
    """
    text = text[max(0, text.find("{")) :]  # some models open with a code fence
    try:
        found, is_whole = json.JSONDecoder(strict=False).raw_decode(text)[0], True
    except (ValueError, RecursionError):
        try:
            found, is_whole = from_json(text, allow_partial=True), False
        except ValueError:
            return None
    given = found.get("operations") if isinstance(found, dict) else None
    if not isinstance(given, list):
        return None
    return Answer([parse(one) for one in (given if is_whole else given[:-1])], is_whole)
