"""The back end that runs the person's own `claude -p`.

It runs without their settings, hooks, tools, MCP servers or CLAUDE.md, and leaves no transcript.
"""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from soulgraph.config.sections import ModelSettings
from soulgraph.llm.messages import BackendError, ModelAnswer, ModelRequest, as_count, is_outage, key
from soulgraph.llm.schema import compact

# Unlike --bare, --safe-mode leaves a subscription's login working.
ISOLATION_FLAGS = ("--safe-mode", "--setting-sources", "", "--tools", "", "--no-session-persistence")
# The daemon has the environment of whichever session started it, with that session's gateway, key and model.
# Only the variables needed to find the program, its stored login and the network are passed on.
_INHERITED_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "LANG", "LC_*", "XDG_*", "CLAUDE_CONFIG_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
    *("SSL_CERT_*", "NODE_EXTRA_CA_CERTS"),
)
_FIXED_VARIABLES = {
    "CLAUDE_CODE_MAX_RETRIES": "0",  # the queue does the retrying, and counts it
    "MAX_STRUCTURED_OUTPUT_RETRIES": "2",  # attempts, each of which pays for the whole prompt
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # the person's own opt-outs are in settings that are not read
}
_running: set[int] = set()  # process groups


class ClaudeCli:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    def send(self, request: ModelRequest) -> ModelAnswer:
        code, output = self._run(request)
        try:
            result = json.loads(output)
            if isinstance(result, list):  # with `verbose` on, it prints every message
                result = [message for message in result if message.get("type") == "result"][-1]
            usage, dollars = result.get("usage") or {}, result.get("total_cost_usd")
            input_tokens = sum(as_count(count) for name, count in usage.items() if name.endswith("input_tokens"))
        except (ValueError, AttributeError, IndexError):
            message = (
                f"`claude -p` exited {code} without a result. "
                "Update Claude Code, or correct model.command or model.claude_settings."
            )
            raise BackendError(message, is_outage=True) from None
        content = result.get("structured_output")
        is_cut_off = content is None and "output token maximum" in str(result.get("result"))
        return ModelAnswer(
            text="" if content is None else compact(content),
            input_tokens=input_tokens,
            output_tokens=as_count(usage.get("output_tokens")),
            dollars=float(dollars) if isinstance(dollars, int | float) else None,
            problem=_problem(result) if content is None and not is_cut_off else None,
            is_cut_off=is_cut_off,
        )

    def _environment(self, request: ModelRequest) -> dict[str, str]:
        patterns = (*_INHERITED_VARIABLES, *self._settings.claude_variables)
        passed = {name: value for name, value in os.environ.items() if any(fnmatchcase(name, p) for p in patterns)}
        if secret := key(self._settings):
            passed["ANTHROPIC_API_KEY"] = secret
        direct = passed.get("no_proxy") or passed.get("NO_PROXY") or ""
        if direct != "*":  # requests to a gateway on this machine must bypass any proxy
            from soulgraph.core.network import local_host

            gateway = local_host(passed.get("ANTHROPIC_BASE_URL", ""))
            hosts = filter(None, (direct, "localhost", "127.0.0.1", "::1", gateway))
            passed["no_proxy"] = passed["NO_PROXY"] = ",".join(hosts)
        return passed | _FIXED_VARIABLES | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.answer_tokens)}

    def _run(self, request: ModelRequest) -> tuple[int, bytes]:
        settings, environment = self._settings, self._environment(request)
        command = [os.path.expanduser(settings.command), "-p", *ISOLATION_FLAGS, "--output-format", "json"]
        command += ["--model", request.model, "--system-prompt", request.system]
        command += ["--json-schema", compact(request.schema)]
        if settings.claude_settings:
            command += ["--settings", os.path.abspath(os.path.expanduser(settings.claude_settings))]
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
                _running.add(process.pid)
                try:
                    output, _ = process.communicate(request.prompt.encode(errors="replace"), settings.timeout_seconds)
                except subprocess.TimeoutExpired:
                    _kill(process.pid)
                    message = (
                        f"`claude -p` gave no answer in {settings.timeout_seconds:g} s. Raise model.timeout_seconds."
                    )
                    raise BackendError(message) from None
                finally:
                    _running.discard(process.pid)
        return process.returncode, output


def end_calls() -> None:
    """Kill the calls under way, which would otherwise outlive the daemon and go on spending."""
    for group in list(_running):
        _kill(group)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def _problem(result: dict[str, Any]) -> BackendError:
    """Return the error for a result with no answer. The subtype is "success" even when Claude Code is logged out."""
    if status := as_count(result.get("api_error_status")):
        message = f"`claude -p` failed: the API answered {status}. Run `claude` to see."
        return BackendError(message, is_outage=is_outage(status))
    if result.get("stop_reason") == "refusal":
        return BackendError("The model refused the request.")
    if not result.get("is_error") or str(result.get("subtype")).startswith("error_max"):
        return BackendError("The model did not answer in the form asked for. Try a stronger model.")
    message = (
        "`claude -p` failed: it may not be logged in, or be offline. Run `claude` to see. A login by token, gateway, "
        "Bedrock or Vertex needs model.claude_variables or model.claude_settings."
    )
    return BackendError(message, is_outage=True)
