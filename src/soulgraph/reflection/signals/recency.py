"""How far back reflection guesses at rules.

Most demands are guesses: prompts that neither correct the agent nor state a rule, but might turn out to be repeated.
All are compared and held in memory, so a long history keeps only those of its latest prompts.
"""

import math

import numpy as np

from soulgraph.index.rows import code
from soulgraph.store.store import Store

RECENT_PROMPTS = 5000


def guessing_starts(store: Store) -> float:
    """Return the time of the oldest of the latest `RECENT_PROMPTS` prompts, or minus infinity if there are no more."""
    columns = store.index.view.columns
    times = columns.at[(columns.role == code("user")) & (columns.kind == code("episode")) & columns.alive]
    return float(np.partition(times, -RECENT_PROMPTS)[-RECENT_PROMPTS]) if len(times) > RECENT_PROMPTS else -math.inf
