"""Asks the person, through the client, before a tool approves or deletes something."""

import functools
from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types.version import is_version_at_least
from pydantic import BaseModel, Field

from soulgraph.config.settings import load_settings
from soulgraph.core.paths import Home
from soulgraph.protocol.results.memory import ForgetResult

# From this MCP version on, a question travels in the tool's result, and needs no channel back to the client.
ELICITS_IN_RESULTS_SINCE = "2026-07-28"


class Confirmation(BaseModel):
    confirm: bool = Field(title="Go ahead")


type Question = Elicit[Confirmation] | Confirmation


def ask(context: Context[Any, Any], question: str, command: str) -> Question:
    """Put a question to the person through the client. `command` does the same thing in a terminal."""
    offered = context.client_capabilities and context.client_capabilities.elicitation
    elicits_in_results = is_version_at_least(context.protocol_version or "", ELICITS_IN_RESULTS_SINCE)
    reachable = elicits_in_results or context.session.can_send_request
    if offered and (offered.form is not None or offered.url is None) and reachable:
        return Elicit(question, Confirmation)
    if load_settings(Home()).mcp.client_confirms:
        return Confirmation(confirm=True)
    raise ToolError(
        f"Nothing was changed: this needs the person's confirmation, and this client cannot ask for it. "
        f"They can run `{command}` themselves."
    )


def refusal_of(asking: Callable[..., Question]) -> Resolve:
    """Like `consent`, for a tool that reports failures itself. The parameter is None after a yes, or else the error."""

    @functools.wraps(asking)
    def question(**arguments: Any) -> Any:
        try:
            return asking(**arguments)
        except ToolError as error:
            return str(error)

    def refusal(outcome: Annotated[ElicitationResult[Any], Resolve(question)]) -> str | None:
        answer = outcome.data if isinstance(outcome, AcceptedElicitation) else Confirmation(confirm=False)
        if isinstance(answer, str):
            return answer
        return None if answer.confirm else "Nothing was changed: the person did not confirm it."

    return Resolve(refusal)


def consent(asking: Callable[..., Question]) -> Resolve:
    """Marks a parameter, `agreed: Annotated[None, consent(asking)]`, that keeps a tool from running without a yes.

    The model never sees that parameter. `asking` takes the `Context` and any of the tool's arguments by name, and
    returns `ask(…)`. It may run twice, so it must change nothing.
    """

    def agreed(refusal: Annotated[str | None, refusal_of(asking)]) -> None:
        if refusal:
            raise ToolError(refusal)

    return Resolve(agreed)


def ask_to_forget(context: Context[Any, Any], preview: ForgetResult) -> Question:
    """Ask the person to confirm an erasure. `preview` is the result of the op `forget` without `confirm`."""
    first, *others = preview["items"]
    derived = f", and {len(others)} that repeat it or rest on it" if others else ""
    question = f'Erase this {first["kind"]} for good{derived}?\n"{" ".join(first["text"].split())[:300]}"'
    return ask(context, question, f"soulgraph forget {first['id']}")
