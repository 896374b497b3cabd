"""The person's own `claude -p`, with no hooks, tools, MCP servers, CLAUDE.md or transcript."""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress

from soulgraph.backend.schema import compact
from soulgraph.backend.wire import Answer, BackendError, Request, key, number
from soulgraph.config.sections.model import Section

# Unlike --bare, --safe-mode leaves a subscription's login working.
ISOLATION = ("--safe-mode", "--tools", "", "--no-session-persistence")
# The daemon may have been started by a hook. A key that merely lies about would be billed instead of the subscription.
_NOT_PASSED_ON = (
    "ANTHROPIC_API_KEY",
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_PROJECT_DIR",
)


class ClaudeCli:
    def __init__(self, settings: Section) -> None:
        self._settings = settings

    def send(self, request: Request) -> Answer:
        code, output = self._run(request)
        try:
            result = json.loads(output)
            usage, dollars = result.get("usage") or {}, result.get("total_cost_usd")
            read = sum(number(count) for name, count in usage.items() if name.endswith("input_tokens"))
        except (ValueError, AttributeError):
            message = f"`claude -p` exited {code} without a result. Update Claude Code, or correct model.command."
            raise BackendError(message, is_outage=True) from None
        # It reports "success" as its subtype even when it is not logged in, or the model ignored the schema.
        if code or result.get("is_error"):
            status = number(result.get("api_error_status"))
            cause = f"the API answered {status}" if status else "it may not be logged in"
            message = f"`claude -p` failed: {cause}. Run `claude` to see."
            raise BackendError(message, is_outage=status not in (400, 413) and result.get("stop_reason") != "refusal")
        content = result.get("structured_output")
        problem = "The model did not answer in the form asked for." if content is None else None
        cost = float(dollars) if isinstance(dollars, int | float) else None
        return Answer(compact(content), read, number(usage.get("output_tokens")), cost, problem)

    def _run(self, request: Request) -> tuple[int, bytes]:
        settings = self._settings
        environment = {name: value for name, value in os.environ.items() if name not in _NOT_PASSED_ON}
        environment["CLAUDE_CODE_MAX_RETRIES"] = "0"  # the queue does the retrying, and counts it
        if secret := key(settings):
            environment["ANTHROPIC_API_KEY"] = secret
        command = [os.path.expanduser(settings.command), "-p", *ISOLATION, "--output-format", "json"]
        command += [
            "--model",
            request.model,
            "--system-prompt",
            request.system,
            "--json-schema",
            compact(request.schema),
        ]
        with tempfile.TemporaryDirectory(prefix="soulgraph-") as empty:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    cwd=empty,
                    env=environment,
                    start_new_session=True,
                )
            except OSError as error:
                message = f"Cannot run {settings.command}: {error.strerror}. Set model.command to its full path."
                raise BackendError(message, is_outage=True) from None
            with process:
                try:
                    output, _ = process.communicate(request.prompt.encode(errors="replace"), settings.timeout_seconds)
                except subprocess.TimeoutExpired:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    message = (
                        f"`claude -p` gave no answer in {settings.timeout_seconds:g} s. Raise model.timeout_seconds."
                    )
                    raise BackendError(message) from None
        return process.returncode, output
