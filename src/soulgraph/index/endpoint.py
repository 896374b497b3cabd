"""Vectors from any server that speaks OpenAI's embeddings API. Ollama is one."""

import os
import time
from collections.abc import Sequence
from functools import cached_property
from itertools import batched

import httpx
import numpy as np

from soulgraph.config.errors import Unavailable
from soulgraph.index.embedder import Vectors, unit_rows

QUERY_SECONDS, BATCH_SECONDS = 0.7, 120  # a prompt waits for the first
REST_SECONDS = 30  # after a failure, prompts go by keywords for this long and do not each wait to find out
_BATCH, _LONGEST = 64, 2000  # texts, and characters of each


def ollama_url() -> str:
    """Where Ollama listens, by its own variable and defaults."""
    host = os.environ.get("OLLAMA_HOST", "").rstrip("/") or "localhost"
    if "://" in host:
        return host
    return f"http://{host}" if ":" in host else f"http://{host}:11434"


class EndpointEmbedder:
    def __init__(self, url: str, model: str, key_variable: str | None) -> None:
        self.name = model
        self.problem: str | None = None
        self._url, self._key_variable = f"{url.rstrip('/')}/embeddings", key_variable
        self._resting_until = 0.0

    @property
    def available(self) -> bool:
        return time.monotonic() >= self._resting_until

    def fetch(self) -> bool:
        return True

    def reads(self, text: str) -> bool:
        return True

    def embed(self, texts: Sequence[str]) -> Vectors:
        parts = [self._request(batch, BATCH_SECONDS) for batch in batched(texts, _BATCH)]
        return np.concatenate(parts) if parts else np.zeros((0, 0), np.float32)

    def embed_query(self, text: str) -> Vectors | None:
        try:
            return unit_rows(self._request([text], QUERY_SECONDS)[0])
        except Unavailable:
            return None

    @cached_property
    def _client(self) -> httpx.Client:
        return httpx.Client()

    def _request(self, texts: Sequence[str], seconds: float) -> Vectors:
        key = os.environ.get(self._key_variable or "")
        if self._key_variable and not key:
            raise self._failure(f"${self._key_variable} (embedding.key_variable) is not set for the daemon")
        inputs = [text[:_LONGEST].encode(errors="replace").decode().strip() or "." for text in texts]
        try:
            response = self._client.post(
                self._url,
                json={"model": self.name, "input": inputs},
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=seconds,
            )
            rows = sorted(response.raise_for_status().json()["data"], key=lambda row: row["index"])
            vectors = np.array([row["embedding"] for row in rows], np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
                raise ValueError("not one vector for each text")
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            setting = "key_variable" if status in (401, 403) else "model"
            raise self._failure(f"The embedding server answered {status}; check embedding.{setting}") from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise self._failure("The embedding server does not answer; start it, or check embedding.url") from None
        except (ValueError, LookupError, TypeError):
            raise self._failure("The embedding server sent no vectors; check that embedding.url ends in /v1") from None
        self.problem, self._resting_until = None, 0.0
        return unit_rows(vectors)

    def _failure(self, problem: str) -> Unavailable:
        self.problem, self._resting_until = problem, time.monotonic() + REST_SECONDS
        return Unavailable(f"{problem}.")
