"""Any endpoint that speaks OpenAI's chat completions: hosted, Ollama or llama.cpp."""

import json
from typing import Any

import openai

from soulgraph.backend.schema import compact
from soulgraph.backend.wire import Answer, BackendError, Request, key, number
from soulgraph.config.sections.model import Section

LONGEST_WAIT = 3600  # seconds of a Retry-After that are believed


class OpenAICompatible:
    def __init__(self, settings: Section) -> None:
        self._settings = settings
        self._takes_schemas = True
        self._cap_name = "max_tokens"  # local servers ignore its newer name, and OpenAI's newer models refuse this one

    def send(self, request: Request) -> Answer:
        try:
            while True:
                try:
                    return _answer(self._post(request))
                except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                    if not self._adapt(str(error)):
                        raise
        except openai.APITimeoutError:
            seconds = self._settings.timeout_seconds
            raise BackendError(f"The model gave no answer in {seconds:g} s. Raise model.timeout_seconds.") from None
        except openai.APIConnectionError:
            raise BackendError(
                "Nothing answers at model.url. Start the server, or correct it.", is_outage=True
            ) from None
        except openai.APIStatusError as error:
            raise _failure(error) from None

    def _adapt(self, refusal: str) -> bool:
        """Change the parameter that the server refused, for this and later requests. False if there is none."""
        if self._cap_name == "max_tokens" and "max_completion_tokens" in refusal:
            self._cap_name = "max_completion_tokens"
        elif self._takes_schemas and any(word in refusal for word in ("response_format", "schema")):
            self._takes_schemas = False  # older servers know only plain JSON mode
        else:
            return False
        return True

    def _post(self, request: Request) -> bytes:
        settings = self._settings
        form: Any = {"type": "json_object"}
        if self._takes_schemas:
            form = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": request.schema}}
        # The package would otherwise take a key, an organisation and a project from the environment.
        secret = key(settings) or "none"
        unsent = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        with openai.OpenAI(
            base_url=settings.url, api_key=secret, timeout=settings.timeout_seconds, max_retries=0
        ) as client:
            response = client.chat.completions.with_raw_response.create(
                model=request.model,
                messages=[
                    {
                        "role": "system",
                        "content": f"{request.system}\n\nAnswer in JSON of this schema:\n{compact(request.schema)}",
                    },
                    {"role": "user", "content": request.prompt},
                ],
                response_format=form,
                extra_headers=unsent,
                extra_body={self._cap_name: request.answer_tokens},
            )
            return response.content


def _answer(body: bytes) -> Answer:
    try:
        reply = json.loads(body)
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        content, problem = choice["message"].get("content"), None
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            problem = "The model refused the request."
        text = content if isinstance(content, str) else compact(content) if content else ""
        read, written = number(usage.get("prompt_tokens")), number(usage.get("completion_tokens"))
        return Answer(text, read, written, problem=problem, is_cut_off=choice.get("finish_reason") == "length")
    except (ValueError, LookupError, TypeError, AttributeError):
        return Answer("", problem="The reply is not a chat completion. Check that model.url ends in /v1.")


def _failure(error: openai.APIStatusError) -> BackendError:
    status, wait = error.status_code, error.response.headers.get("retry-after", "")
    advice = {
        401: "Check the key that model.key_variable names.",
        403: "Check the key that model.key_variable names.",
        404: "Check model.name and model.url.",
        429: "It is limiting the rate, or the account is out of credit.",
    }
    return BackendError(
        f"The model's server answered {status}. {advice.get(status, 'See its log for the cause.')}",
        retry_after=min(int(wait), LONGEST_WAIT) if wait.isdecimal() else None,
        is_outage=status in advice or status in (502, 503, 504),
    )
