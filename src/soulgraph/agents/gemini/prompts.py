"""Tells the person's words from everything else that Gemini CLI sends to the model in their name."""

from soulgraph.agents.claude_code import tool_calls as claude_code
from soulgraph.agents.common import machine_text
from soulgraph.agents.gemini import tool_calls
from soulgraph.core.records import Record, mapping, mapping_in, mappings, string, text_of
from soulgraph.core.spans import Span

_ATTACHED = "--- Content from referenced files ---"
_STEERING = "User steering update:"  # wraps what the person typed while the agent was working
# A user message that starts with one of these was written by the CLI itself.
_CLIENT_TEXTS = (
    "<session_context>",
    "<state_snapshot>",
    "System: ",
    "This is the Gemini CLI.",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "User has manually exited Plan Mode.",
    "Background execution update:",
    "- **Workspace Directories:**",
)


def words(content: object) -> str:
    """The text of a message's content, without thoughts, attached files and what hooks added."""
    parts = content if isinstance(content, list) else [content]
    text = text_of([part for part in parts if not mapping(part).get("thought")])
    if text.lstrip().startswith("<loaded_context>"):  # the rule files, before a sub-agent's task
        text = text.rpartition("</loaded_context>")[2]
    return machine_text.without_additions(text.partition(_ATTACHED)[0])


def typed(message: Record) -> tuple[str, str]:
    """Return what the person typed of a user message, which may be nothing, and how it was said.

    `content` is what the model was sent. `displayContent` is the last thing typed, if that was different.
    """
    sent, shown = words(message.get("content")), words(message.get("displayContent") or message.get("content"))
    if sent.startswith(_STEERING):
        return machine_text.inside("user_input", sent), "queued"
    is_result = any("functionResponse" in part for part in mappings(message.get("content")))
    if not sent or is_result or sent.startswith(_CLIENT_TEXTS) or machine_text.is_notice(shown):
        return "", "prompt"
    if sent != shown and shown.startswith("/"):  # a command, which was expanded
        name, *arguments = shown.split(maxsplit=1)
        return machine_text.command_words(name, "".join(arguments)), "command"
    is_sent_back = sent != shown and "@" not in shown  # a hook's reason. Otherwise only a file's name is rewritten
    return "" if is_sent_back else shown, "prompt"


def answers(call: Record) -> tuple[str, tuple[Span, ...]]:
    """Format the answers to an `ask_user` call like those in Claude Code. Return the text and its pasted spans."""
    questions = mappings(mapping(call.get("args")).get("questions"))
    given = mapping(mapping_in(tool_calls.output_of(call)).get("answers"))
    by_question = {string(one.get("question")): given[str(n)] for n, one in enumerate(questions) if str(n) in given}
    return claude_code.answers({"questions": questions, "answers": by_question})
