"""Erases the secrets that were stored under an earlier release's redaction rules."""

from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.daemon import pipelines
from soulgraph.ingest.secret_rules import REVISION
from soulgraph.reflection import stored_secrets
from soulgraph.store.store import Store

REDACTED_WITH = "redaction:revision"  # state key: the revision of the rules that the store was last checked with


def follow_new_redaction_rules(store: Store) -> None:
    """Erase stored secrets if the redaction rules have changed since that was last done."""
    if store.state.get(REDACTED_WITH) != REVISION:
        erase_secrets(store)


def erase_secrets(store: Store) -> None:
    """Apply the current redaction rules to the graph and the soul files."""
    with store.reflecting:
        store.state.delete(REDACTED_WITH)
        pipelines.finish_forgetting(store)
        store.cached(SoulFiles).redact()
        if stored_secrets.erase(store):
            store.cached(SoulFiles).sync_all()
            pipelines.finish_forgetting(store)
        store.state.set(REDACTED_WITH, REVISION)
