"""Which embedding model the settings name."""

from soulgraph.config.sections import EmbeddingSettings
from soulgraph.index.embedder import DEFAULT_MODEL, Embedder, LocalEmbedder

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_MEGABYTES = 480


def make_embedder(choice: EmbeddingSettings) -> Embedder:
    if choice.provider == "local":
        return LocalEmbedder(choice.model or DEFAULT_MODEL)
    from soulgraph.index.endpoint import EndpointEmbedder, ollama_url

    return EndpointEmbedder(choice.url or f"{ollama_url()}/v1", choice.model or "", choice.key_variable)
