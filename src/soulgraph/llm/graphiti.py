"""Adapters that let Graphiti use this store's graph, model back end and embedding model."""

import asyncio
from collections.abc import Iterable
from typing import Any

# Imported first, since it keeps Graphiti from loading a .env file.
import soulgraph.graph.driver  # noqa: F401  # isort: skip
from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client.client import LLMClient, get_extraction_language_instruction
from graphiti_core.prompts.models import Message
from pydantic import BaseModel

from soulgraph.index.embedder import Embedder
from soulgraph.llm.client import Backend, open_backend
from soulgraph.llm.messages import BackendError
from soulgraph.store.store import Store


class BackendClient(LLMClient):
    """Graphiti's LLM client, on top of `Backend`.

    Calls run on a separate thread, since Graphiti runs on the event loop that also serves every query of the graph.
    """

    def __init__(self, backend: Backend | None, said_from: float = 0) -> None:
        super().__init__(None)
        self._backend, self._said_from = backend, said_from
        self._failure: BackendError | None = None

    async def generate_response(
        self, messages: list[Message], response_model: type[BaseModel] | None = None, *_: Any, **__: Any
    ) -> dict[str, Any]:
        """Ask the model once. The base class would retry, sleeping for minutes between calls."""
        return await self._generate_response(messages, response_model)

    async def _generate_response(
        self, messages: list[Message], response_model: type[BaseModel] | None = None, *_: Any, **__: Any
    ) -> dict[str, Any]:
        if not self._backend or not response_model:
            raise BackendError("This needs a model, and none is set up. See `soulgraph model`.", is_outage=True)
        self.check()
        # A command line is open to every user of the machine, so only fixed text may go in the system prompt.
        prompt = "\n\n".join(message.content for message in messages) + get_extraction_language_instruction()
        try:
            answer = await asyncio.to_thread(self._backend.ask, prompt, response_model, said_from=self._said_from)
        except BackendError as error:
            self._failure = error
            raise
        return answer.model_dump()

    def check(self) -> None:
        """Raise the failure of an earlier call. Graphiti swallows some, and would go on with half an answer."""
        if self._failure:
            raise self._failure


class IndexEmbedder(EmbedderClient):
    """Graphiti's embedder client, on top of the search index's embedding model."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def create(self, input_data: str | list[str] | Iterable[int] | Iterable[Iterable[int]]) -> list[float]:
        text = input_data if isinstance(input_data, str) else str(next(iter(input_data)))
        vectors = await self.create_batch([text])
        return vectors[0]

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        rows: list[list[float]] = (await asyncio.to_thread(self._embedder.embed, input_data_list)).tolist()
        return rows


class CosineRanker(CrossEncoderClient):
    """A reranker by cosine similarity. Graphiti requires a reranker, and its default is a hosted model."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        vectors = await asyncio.to_thread(self._embedder.embed, [query, *passages])
        return sorted(zip(passages, (vectors[1:] @ vectors[0]).tolist(), strict=True), key=lambda pair: -pair[1])


def open_graphiti(store: Store, said_from: float = 0) -> Graphiti:
    """Return a Graphiti instance for one piece of work. Run its coroutines with `store.graph.run`.

    Searching needs no back end. `said_from` is the time of the oldest words that the work may send to the model.
    Without it, the consent check assumes that anything in the graph may be sent, however old.
    """
    embedder = store.index.embedder
    return Graphiti(
        graph_driver=store.graph.driver,
        llm_client=BackendClient(open_backend(store), said_from),
        embedder=IndexEmbedder(embedder),
        cross_encoder=CosineRanker(embedder),
        max_coroutines=2,
    )
