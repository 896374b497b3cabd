"""The optional model back end: `open_backend(store)` to ask it something, and `queue` for work that must not be lost.

Never use it on the path of a prompt, and send it only text that has been redacted, as all stored text has.
"""

from soulgraph.llm.budget import answer_tokens, request_tokens
from soulgraph.llm.client import Backend, RawAnswer, Tier, open_backend, required_backend
from soulgraph.llm.messages import BackendError, CapReached, NotAgreed

__all__ = [
    "Backend",
    "BackendError",
    "CapReached",
    "NotAgreed",
    "RawAnswer",
    "Tier",
    "answer_tokens",
    "open_backend",
    "request_tokens",
    "required_backend",
]
