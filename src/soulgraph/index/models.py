"""Which embedding model the settings name."""

from soulgraph.config.sections import embedding
from soulgraph.index.embedder import DEFAULT_MODEL, Embedder, LocalEmbedder


def make_embedder(choice: embedding.Section) -> Embedder:
    return LocalEmbedder(choice.model or DEFAULT_MODEL)
