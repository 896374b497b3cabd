"""A quick first comparison of a query with every passage, by the signs of their vectors' dimensions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from soulgraph.index.embedder import Vectors
from soulgraph.index.files import with_room


class SignScan:
    """The passages' sign bits in memory. Each 64 dimensions have an array of their own, which numpy scans in one go."""

    def __init__(self, width: int) -> None:
        self.count = 0  # passages
        self._words = [np.zeros(0, np.uint64) for _ in range(0, width, 64)]
        self._last: tuple[Vectors | None, NDArray[np.uint16]] = None, np.zeros(0, np.uint16)

    def put(self, start: int, signs: NDArray[np.uint8]) -> None:
        """Take the signs of the passages from `start` on, with one row of packed bits for each."""
        end = start + len(signs)
        self._words = [with_room(column, end) for column in self._words]
        for column, new in zip(self._words, _as_words(signs).T, strict=True):
            column[start:end] = new
        self.count = end

    def distances(self, query: Vectors) -> NDArray[np.uint16]:
        """Return, for each passage, the number of dimensions in which its sign differs from the query's.

        The result is kept for the next call, since one prompt searches its own project first and then the others.
        """
        count, (asked, distances) = self.count, self._last
        if asked is not query or len(distances) != count:
            distances = np.zeros(count, np.uint16)
            for column, word in zip(self._words, _as_words(np.packbits(query > 0)[None])[0], strict=True):
                distances += np.bitwise_count(column[:count] ^ word)
            self._last = query, distances
        return distances


def _as_words(signs: NDArray[np.uint8]) -> NDArray[Any]:
    """Return each row of bytes as 64-bit words, of which the last is filled up with zeros."""
    padded = np.zeros((len(signs), signs.shape[1] + -signs.shape[1] % 8), np.uint8)
    padded[:, : signs.shape[1]] = signs
    return padded.view(np.uint64)
