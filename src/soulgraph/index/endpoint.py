"""Vectors from any server that speaks OpenAI's embeddings API. Ollama is one."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import batched

import httpx
import numpy as np

from soulgraph.core.encoding import encodable
from soulgraph.core.errors import Unavailable
from soulgraph.core.network import NETWORK_ERRORS, http_client
from soulgraph.index.calibration import Scale, measure
from soulgraph.index.embedder import Vectors, unit_rows

QUERY_SECONDS = 0.7  # how long a prompt waits for its vector
REQUEST_SECONDS = 120  # how long a request may go on
COOLDOWN_SECONDS = 30  # after a failure, recall uses only keywords for this long, so that prompts do not wait
_BATCH = 64  # texts per request
_LONGEST = 2000  # characters sent of each text
# Statuses that one text can cause. Ollama answers 500 to a text that is too long, and a content filter may answer 403.
_MAY_BE_THE_TEXT = (400, 403, 406, 413, 422, 451, 500)
_PROBE_TEXT = "Good morning."  # no working server refuses this

log = logging.getLogger(__name__)


class _Rejected(Unavailable):
    """A failure for which either the server or one of the texts may be to blame."""


def ollama_url() -> str:
    """Where Ollama listens, by its own variable and defaults."""
    host = os.environ.get("OLLAMA_HOST", "").rstrip("/") or "localhost"
    if "://" in host:
        return host
    return f"http://{host}" if ":" in host else f"http://{host}:11434"


class EndpointEmbedder:
    """An `Embedder` that calls an embeddings endpoint over HTTP."""

    def __init__(self, url: str, model: str, key_variable: str | None) -> None:
        self.name = model
        self._url, self._key_variable = f"{url.rstrip('/')}/embeddings", key_variable
        self._failure: str | None = None
        self._cooldown_until = 0.0
        self._late: threading.Thread | None = None  # the last query that took too long
        self._scale: Scale | None = None

    @property
    def available(self) -> bool:
        return time.monotonic() >= self._cooldown_until

    @property
    def problem(self) -> str | None:
        return self._failure or ("The embedding server is slow, or is loading its model" if self._is_late else None)

    @property
    def scale(self) -> Scale:
        self._scale = self._scale or measure(self._embed)
        return self._scale

    def fetch(self) -> bool:
        return True

    def reads(self, text: str) -> bool:
        return True

    def embed(self, texts: Sequence[str]) -> Vectors:
        _ = self.scale  # measured now, so that no prompt has to wait for it
        return self._embed(texts)

    def embed_query(self, text: str) -> Vectors | None:
        """Return a text's vector, or None after `QUERY_SECONDS`, or while an earlier slow request is still running.

        A slow request is left to finish, since Ollama stops loading its model if the client disconnects.
        """
        if self._is_late:
            return None
        answers: list[Vectors] = []

        def ask() -> None:
            with suppress(Unavailable):
                answers.append(self.embed([text])[0])

        thread = threading.Thread(target=ask, name="embedding a query", daemon=True)
        thread.start()
        thread.join(QUERY_SECONDS)
        if thread.is_alive():
            self._late = thread
        return answers[0] if answers and answers[0].any() else None

    @property
    def _is_late(self) -> bool:
        return self._late is not None and self._late.is_alive()

    @cached_property
    def _client(self) -> httpx.Client:
        return http_client(self._url, timeout=REQUEST_SECONDS)

    def _embed(self, texts: Sequence[str]) -> Vectors:
        try:
            parts = [self._embed_batch(batch) for batch in batched(texts, _BATCH)]
        except Unavailable as error:
            self._failure, self._cooldown_until = str(error).removesuffix("."), time.monotonic() + COOLDOWN_SECONDS
            raise
        self._failure, self._cooldown_until = None, 0.0
        return np.concatenate(parts) if parts else np.zeros((0, 0), np.float32)

    def _embed_batch(self, texts: Sequence[str], is_retry: bool = False) -> Vectors:
        """Halve a rejected batch until the texts to blame are found. One that is rejected twice alone gets zeros."""
        try:
            return self._request(texts)
        except _Rejected:
            probe = self._request([_PROBE_TEXT])  # this raises if the server, the key or the model is to blame
        if half := len(texts) // 2:
            return np.concatenate([self._embed_batch(texts[:half]), self._embed_batch(texts[half:])])
        if not is_retry:
            return self._embed_batch(texts, is_retry=True)
        log.warning("The embedding server refuses a text of %d characters. Keywords still find it.", len(texts[0]))
        return np.zeros_like(probe)

    def _request(self, texts: Sequence[str]) -> Vectors:
        key = os.environ.get(self._key_variable or "")
        if self._key_variable and not key:
            raise Unavailable(f"${self._key_variable} (embedding.key_variable) is not set for the daemon.")
        inputs = [encodable(text[:_LONGEST]).strip() or "." for text in texts]
        try:
            response = self._client.post(
                self._url,
                json={"model": self.name, "input": inputs},
                headers={"Authorization": f"Bearer {key}"} if key else {},
            )
            # Gemini leaves out an index of 0.
            rows = sorted(response.raise_for_status().json()["data"], key=lambda row: row.get("index") or 0)
            vectors = np.array([row["embedding"] for row in rows], np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
                raise ValueError("not one vector for each text")
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            setting = "key_variable" if status in (401, 403) else "model"
            failure = _Rejected if status in _MAY_BE_THE_TEXT else Unavailable
            raise failure(f"The embedding server answered {status}; check embedding.{setting}.") from None
        except NETWORK_ERRORS:
            raise Unavailable("The embedding server does not answer; start it, or check embedding.url.") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _Rejected("The embedding server sent no vectors; check that embedding.url ends in /v1.") from None
        return unit_rows(vectors)
