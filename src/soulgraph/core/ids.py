"""Deterministic ids."""

import hashlib


def make_id(*parts: str) -> str:
    """Hash the parts into an id. The same parts always give the same id, so every write can be repeated safely."""
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
