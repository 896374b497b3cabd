"""Ids that derive from their source."""

import hashlib


def make_id(*parts: str) -> str:
    """The id that these parts always get, so that every write can be repeated safely."""
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
