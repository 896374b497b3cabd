"""The optional model back end: `open(store)` to ask it something, and `queue` for work that must not be lost.

Never use it on the path of a prompt, and send it only text that has been redacted, as all stored text has.
"""

from soulgraph.backend.budget import answer_tokens, request_tokens
from soulgraph.backend.client import Backend, RawAnswer, Tier
from soulgraph.backend.client import open_backend as open
from soulgraph.backend.wire import BackendError, CapReached, NotAgreed

__all__ = [
    "Backend",
    "BackendError",
    "CapReached",
    "NotAgreed",
    "RawAnswer",
    "Tier",
    "answer_tokens",
    "open",
    "request_tokens",
]
