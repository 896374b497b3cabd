"""Any endpoint that speaks OpenAI's chat completions: hosted, Ollama or llama.cpp."""

import json
import re
from typing import Any

import httpx

from soulgraph.config.sections import ModelSettings
from soulgraph.core.network import NETWORK_ERRORS, BadProxy, http_client
from soulgraph.llm.messages import BackendError, ModelAnswer, ModelRequest, as_count, is_outage, key
from soulgraph.llm.schema import compact

LONGEST_WAIT = 3600  # seconds; a longer Retry-After is cut to this
CONNECT_SECONDS = 20
MOST_CHARACTERS_PER_TOKEN = 8  # twice what is usual
# No server truncates a prompt to fewer tokens than this, so a lower count is a placeholder or omits cached tokens.
FEWEST_TOKENS_KEPT = 1024
_REPEATED_CHARACTER = re.compile(r"(.)\1+", re.DOTALL)  # "--------", which may be one token however long it is
_ADVICE = {
    401: "Check the key that model.key_variable names.",
    402: "The account is out of credit.",
    403: "Check the key that model.key_variable names.",
    404: "Check model.name and model.url.",
    429: "It is limiting the rate, or the account is out of credit.",
    529: "It is overloaded.",
}


class OpenAICompatible:
    """The transport for a chat completions endpoint.

    It does not use the openai package, which adds keys and headers from the environment to every request.
    """

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._takes_schemas = True
        self._cap_name = "max_tokens"  # local servers ignore its newer name, and OpenAI's newer models refuse this one

    def send(self, request: ModelRequest) -> ModelAnswer:
        system = f"{request.system}\n\nAnswer in JSON of this schema:\n{compact(request.schema)}"
        response = self._post(request, system)
        while response.status_code in (400, 422) and self._adapt(response.text):
            response = self._post(request, system)
        if not response.is_success:
            raise _failure(response)
        return _answer(response.content, system + request.prompt)

    def _adapt(self, refusal: str) -> bool:
        """Change the parameter that the server refused, for this and later requests. False if there is none."""
        if self._cap_name == "max_tokens" and "max_completion_tokens" in refusal:
            self._cap_name = "max_completion_tokens"
        elif self._takes_schemas and any(word in refusal for word in ("response_format", "schema")):
            self._takes_schemas = False  # older servers know only plain JSON mode
        else:
            return False
        return True

    def _post(self, request: ModelRequest, system: str) -> httpx.Response:
        settings = self._settings
        form: dict[str, Any] = {"type": "json_object"}
        if self._takes_schemas:
            form = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": request.schema}}
        body = {
            "model": request.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.prompt}],
            "response_format": form,
            self._cap_name: request.answer_tokens,
        }
        url = f"{settings.url.rstrip('/')}/chat/completions"
        try:
            with http_client(url, follow_redirects=True) as client:
                return client.post(
                    url,
                    json=body,
                    headers={b"Authorization": f"Bearer {key(settings) or 'none'}".encode()},
                    timeout=httpx.Timeout(settings.timeout_seconds, connect=CONNECT_SECONDS),
                )
        except BadProxy as error:
            raise BackendError(str(error), is_outage=True) from None
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            seconds = settings.timeout_seconds
            raise BackendError(f"The model gave no answer in {seconds:g} s. Raise model.timeout_seconds.") from None
        except NETWORK_ERRORS:
            raise BackendError(
                "Nothing answers at model.url. Start the server, or correct it.", is_outage=True
            ) from None


def _answer(body: bytes, sent: str) -> ModelAnswer:
    try:
        reply = json.loads(body)
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        content, problem = choice["message"].get("content"), _truncation(usage, sent)
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            problem = BackendError("The model refused the request.")
        text = content or ""
        if not isinstance(text, str):  # the server sent the answer as JSON, and not as a string that holds it
            text = compact(text)
        read, written = as_count(usage.get("prompt_tokens")), as_count(usage.get("completion_tokens"))
        return ModelAnswer(text, read, written, problem=problem, is_cut_off=choice.get("finish_reason") == "length")
    except (ValueError, LookupError, TypeError, AttributeError):
        return ModelAnswer(
            "", problem=BackendError("The reply is not a chat completion. Check that model.url ends in /v1.")
        )


def _truncation(usage: dict[str, Any], sent: str) -> BackendError | None:
    """Return an error if the server read far fewer tokens than were sent.

    Ollama silently drops the start of a prompt that is longer than its context. Only the token count shows it.
    """
    counts = usage | (usage.get("prompt_tokens_details") or {})
    names = ("prompt_tokens", "cached_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    read = sum(as_count(counts.get(name)) for name in names)  # some servers count cached tokens apart
    fewest_sent = len(_REPEATED_CHARACTER.sub(r"\1", sent)) / MOST_CHARACTERS_PER_TOKEN
    if read < FEWEST_TOKENS_KEPT or read >= fewest_sent:
        return None
    message = (
        f"The model's server read only {read:,} tokens of about {len(sent) // 4:,}. Make its context as long as "
        "model.context_tokens (for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it), or lower that setting."
    )
    return BackendError(message, is_outage=True)


def _failure(response: httpx.Response) -> BackendError:
    status, wait = response.status_code, response.headers.get("retry-after", "")
    advice = _ADVICE.get(status, "See its log for the cause.")
    if status in (400, 413, 422) and any(word in response.text for word in ("tokens", "context")):
        advice = "The request or its answer may be too long for this model. Lower model.context_tokens."
    return BackendError(
        f"The model's server answered {status}. {advice}",
        retry_after=min(int(wait), LONGEST_WAIT) if wait.isdecimal() else None,
        is_outage=is_outage(status),
    )
