"""The machine text that agents put in and around a person's prompt."""

import re
from pathlib import PurePosixPath

# The opening tag of a block that a client or a hook adds to what the person typed: <system-reminder>
_ADDED = re.compile(
    r"<(system-reminder|ide_[a-z_]{1,30}|user-prompt-submit-hook|session-start-hook|system[_-]instruction"
    r"|environment_context|hook_context|soulgraph[\w-]{0,30})(?: [^<>\n]{0,200})?>"
)
# How a message starts when no person wrote any of it: <task-notification>, "Stop hook feedback"
_NOTICE = re.compile(
    r"<(?:task-notification|teammate-message|agent-notification|bash-(?:input|stdout|stderr|notification)"
    r"|local-command-\w+|subagent_notification|turn_aborted|user_instructions|user_shell_command|user_action|skill"
    r"|tick|channel|scheduled-task|cross-session-message|hook_prompt|heartbeat)[ >]"
    r"|Caveat: The messages below were generated|This session is being continued from a previous conversation"
    r"|(?:Stop|SubagentStop|\w+ToolUse(?::\w+)?|UserPromptSubmit|SessionStart) hook (?:feedback|additional context)"
    r"|Base directory for this skill:|Unknown (?:slash command|skill):|# AGENTS\.md instructions for"
    r"|\[Image: (?:source|original)|Another Claude session sent a message"
)
# An opening tag with a hyphen or an underscore, other than those around the person's own input: <build-status>
_ELEMENT = re.compile(r"<(?!command-|user-memory-input|pasted_content)([a-z]{1,30}[-_][a-z_-]{1,40})[ >]")
_TEMPLATE_FIELD = re.compile(r"^<(?!pasted_content)([a-z]{1,30}_[a-z_]{1,40})>", re.MULTILINE)  # <session_log>
# Slash commands whose arguments configure the client and say nothing about the work.
_CLIENT_COMMANDS = frozenset(
    "add-dir agents clear color config context copy effort exit export fast ide login logout mcp model output-style "  # noqa: SIM905
    "permissions plugin plugins remote-control rename resume sandbox status tasks theme usage".split()
)


def without_additions(text: str) -> str:
    """Remove the blocks that a client or a hook added to the text, including soulgraph's own."""
    kept: list[str] = []
    position, unclosed = 0, set()
    for opening in _ADDED.finditer(text):
        if opening.start() < position or opening[1] in unclosed:
            continue
        closing = f"</{opening[1]}>"
        if (end := text.find(closing, opening.end())) < 0:
            unclosed.add(opening[1])
            if not text[position : opening.start()].strip():  # a block whose end was cut off, not a mention of the tag
                return "".join(kept).strip()
            continue
        kept.append(text[position : opening.start()])
        position = end + len(closing)
    return "".join([*kept, text[position:]]).strip()


def as_addition(text: str) -> str:
    """Mark a text as soulgraph's, for a client that hands it to the model as if the person had typed it."""
    return f"<soulgraph-reminder>\n{text}\n</soulgraph-reminder>"


def is_notice(text: str) -> bool:
    """Whether a message was written by the client, and not by a person.

    Clients keep adding kinds of notice, so a message that is a single element with an unknown name also counts.
    """
    element = _ELEMENT.match(text)
    return bool(_NOTICE.match(text) or (element and text.endswith(f"</{element[1]}>")))


def has_template_field(text: str) -> bool:
    """Whether the text has an element such as <session_log>…</session_log> outside code fences, as templates do."""
    outside_code = "".join(text.split("```")[::2])
    return any(f"</{name}>" in outside_code for name in set(_TEMPLATE_FIELD.findall(outside_code)[:20]))


def is_hidden_folder(cwd: str | None) -> bool:
    return any(part.startswith(".") for part in PurePosixPath(cwd or "").parts)


def inside(tag: str, text: str) -> str:
    """Return the text of the first element with this tag, or "" if there is none."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def command_words(name: str, arguments: str) -> str:
    """Return a slash command's arguments as the person's words, or "" if the command only configures the client."""
    return "" if name.removeprefix("/") in _CLIENT_COMMANDS else arguments.strip()
