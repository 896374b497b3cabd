"""Calibration of any embedding model's cosines to the default model's scale, on which every threshold is set.

Models differ widely: unrelated sentences get about 0.1 from the default model, and about 0.8 from e5. So each model
embeds the same few sentences once, and its cosines for them are mapped to those that the default model gives.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Each row has a sentence, the same in other words, and a reply on its topic. Different rows are unrelated.
# They are written like real memories, since a model finds any two texts of one style somewhat alike.
SAMPLES = (
    (
        "Always run the tests and the linter before you commit; don't commit code that fails them.",
        "Do not make a commit until the test suite and lint checks pass.",
        "I ran `pytest tests/`: 42 passed and 2 failed. Both failures are in `test_cart.py`, so I'll fix those next.",
    ),
    (
        "Use Postgres for the orders database, and make every schema change in a migration file.",
        "Orders are stored in PostgreSQL; change its tables only through migrations.",
        "I found the problem: the query on `orders` scans the whole table. I added an index, and it now takes 4 ms.",
    ),
    (
        "why does the build fail with a missing header file after we updated the compiler?",
        "what was the error about a header that can't be found when compiling with the new version?",
        "The build works now. I updated `CMakeLists.txt` to link the library, and removed two unused flags.",
    ),
    (
        "Use the colours from the theme file for buttons; don't hard-code them in a component.",
        "Never write a button's colour into the component's code: take it from the theme.",
        "Done. I changed `Form.tsx` so that the cancel button no longer overlaps the fields on small screens.",
    ),
    (
        "how did we fix the bug where users were logged out when the token expired?",
        "what was the fix for sessions ending as soon as the auth token ran out?",
        "Let me check the code first. The login handler in `auth.py` redirects before it sets the cookie.",
    ),
    (
        "Ask me before you deploy to production, and never do a release on a Friday.",
        "Don't ship to prod without my approval, and not on Fridays at all.",
        "Here is a summary of the changes: the workflow now deploys to staging, and rolls back if a check fails.",
    ),
    (
        "Keep comments and documentation short; explain why, and don't repeat what the code does.",
        "Write brief docs and comments that give the reason instead of describing the code.",
        "You're right. I updated `README.md` with the new options, and removed the section that was out of date.",
    ),
    (
        "can you find out why the worker runs out of memory when it resizes large images?",
        "please look into the background job using all the RAM while it scales big pictures",
        "I implemented the feature: each upload now gets a 200 px thumbnail, which is cached in `media/thumbs/`.",
    ),
)
# The least gap between `Scale.unrelated` and `Scale.same`, as a share of the way from unrelated to identical.
# Paraphrases get 0.6 to 0.7. With a far smaller gap, the conversion would magnify noise.
_LEAST_GAP = 0.4


@dataclass(frozen=True, slots=True)
class Scale:
    """A model's mean cosine for the unrelated samples, and for those that say the same. Call it to convert cosines."""

    unrelated: float
    same: float

    def __call__(self, cosines: ArrayLike) -> NDArray[np.float32]:
        """These cosines as the default model would give them. NaN stays NaN."""
        if self != DEFAULT_SCALE:
            cosines = np.interp(np.asarray(cosines), self._points(), DEFAULT_SCALE._points())
        return np.asarray(cosines, np.float32)

    def _points(self) -> list[float]:
        """Return the cosines to interpolate between: one gap below `unrelated`, `unrelated`, `same`, and 1."""
        return [2 * self.unrelated - self.same, self.unrelated, self.same, 1]


DEFAULT_SCALE = Scale(0.06, 0.72)


def measure(embed: Callable[[Sequence[str]], NDArray[np.float32]]) -> Scale:
    """Embed the samples with a model, and return that model's scale."""
    vectors = embed([text for row in SAMPLES for text in row])
    cosines, rows = vectors @ vectors.T, np.arange(len(vectors)) // 3
    unrelated = float(cosines[rows[:, None] != rows].mean())
    same = float(cosines[0::3, 1::3].diagonal().mean())
    return Scale(unrelated, max(same, unrelated + _LEAST_GAP * (1 - unrelated)))
