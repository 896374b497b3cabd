"""Text to vectors with a local model, fetched on first use."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from soulgraph.core.encoding import encodable
from soulgraph.core.errors import Unavailable
from soulgraph.core.foreground import let_hooks_go_first
from soulgraph.core.paths import cache_dir
from soulgraph.index.bert import Bert
from soulgraph.index.calibration import DEFAULT_SCALE, Scale, measure
from soulgraph.index.hub import ONNX, SAFETENSORS, TOKENIZER, DownloadFailed, download

type Vectors = NDArray[np.float32]
type Encode = Callable[[Sequence[int]], Vectors]  # from token ids to a vector for each

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 256  # what the MiniLM models were trained to read
_MAX_CHARACTERS = 8 * _MAX_TOKENS  # spares the tokenizer text that would be cut anyway
_FEW = 4  # up to this many texts are embedded on the caller's thread, so they never queue behind an import
RETRY_SECONDS = 300

log = logging.getLogger(__name__)


def _lower_thread_priority() -> None:
    """Keep bulk embedding from slowing the person's own work. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)


_WORKER_COUNT = min(4, os.cpu_count() or 1)
_WORKERS = ThreadPoolExecutor(_WORKER_COUNT, "embedding", _lower_thread_priority)


def on_each_worker(task: Callable[[], object], patience: float = 1) -> None:
    """Run a task in each thread that embeds in bulk. One that stays busy for `patience` seconds may miss it."""
    all_here = threading.Barrier(_WORKER_COUNT, timeout=patience)

    def visit(_: int) -> None:
        with suppress(threading.BrokenBarrierError):
            all_here.wait()  # so that no thread takes a second turn
        task()

    list(_WORKERS.map(visit, range(_WORKER_COUNT)))


class Embedder(Hashable, Protocol):
    """Any source of vectors."""

    @property
    def name(self) -> str:
        """The model's name. Two vectors can be compared only if they were made under the same name."""

    @property
    def available(self) -> bool:
        """Whether `embed` is expected to work now. Never waits."""

    @property
    def problem(self) -> str | None:
        """Why the last attempt to get or use the model failed."""

    @property
    def scale(self) -> Scale:
        """The conversion to apply to every cosine before comparing it with a threshold.

        The first use embeds a few samples, and may raise as `embed` does. An endpoint has already done that by the time
        it returns its first vector.
        """

    def fetch(self) -> bool:
        """Make the model available if that can be done. It may take long, so never call it for a prompt."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one unit vector for the start of each text, or zeros for a text that an endpoint refuses.

        Raises `Unavailable` while the model is missing.
        """

    def embed_query(self, text: str) -> Vectors | None:
        """Return the vector of a text that someone is waiting on, or None if it is not available at once."""

    def reads(self, text: str) -> bool:
        """Whether the model knows this text's script well enough for its vector to mean something."""


def model_folder(model: str) -> Path:
    """Where a model's files are: the folder that `model` names, or its place in the cache."""
    if model.startswith(("/", "~")):
        return Path(model).expanduser()
    return cache_dir() / "models" / model.replace("/", "--")


def is_foreign(text: str) -> bool:
    """Return whether over a quarter of a text's letters are not Latin. One of those is worth about three Latin ones."""
    letters = [character for character in text if character.isalpha()]
    return 4 * sum(letter > "\u024f" for letter in letters) > len(letters)  # U+024F ends Latin Extended-B


def unit_rows(rows: NDArray[Any]) -> Vectors:
    """Scale each row to length 1. A row of zeros stays as it is."""
    scaled: Vectors = (rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)).astype(np.float32)
    return scaled


class LocalEmbedder:
    """A sentence-transformers model, named as on Hugging Face or by its folder. Safe across threads."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.name = model
        self.problem: str | None = None
        self._folder = model_folder(model)
        self._loaded: tuple[Any, Encode] | None = None
        self._loading, self._fetching = threading.Lock(), threading.Lock()
        self._next_try = 0.0
        # The last one is kept, since two steps of a hook may search for the same text.
        self._query_vector = lru_cache(1)(lambda text: unit_rows(self.embed([text])[0]))

    @property
    def available(self) -> bool:
        return self._loaded is not None or self._has(ONNX) or self._has(*SAFETENSORS)

    @cached_property
    def scale(self) -> Scale:
        return DEFAULT_SCALE if self.name == DEFAULT_MODEL else measure(self.embed)

    def fetch(self) -> bool:
        with self._fetching:
            if not self.available and self.name.startswith(("/", "~")):
                self.problem = f"{self._folder} holds no {TOKENIZER} with {ONNX} or {SAFETENSORS[1]}"
            elif not self.available and time.monotonic() >= self._next_try:
                try:
                    download(self.name, self._folder, has_onnx=self.name == DEFAULT_MODEL)
                    self.problem = None
                except (DownloadFailed, OSError) as error:
                    self._next_try = time.monotonic() + RETRY_SECONDS
                    self.problem = (
                        f"{self.name} could not be fetched into {self._folder} ({error}); "
                        "check its name, the network and any proxy variable"
                    )
                    log.warning("%s", self.problem)
        return self.available

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokenizer, encode = self._load()

        # Each text is run alone. That needs no padding, and a text always gets the same vector: the quantised model
        # scales its activations by the range of the whole batch.
        def mean(text: str) -> Any:
            let_hooks_go_first()
            return encode(tokenizer.encode(encodable(text[:_MAX_CHARACTERS])).ids).mean(axis=0)

        # With no texts, a dummy is embedded and then cut off, so that the empty result has the right width.
        rows = _WORKERS.map(mean, texts) if len(texts) > _FEW else map(mean, texts or [""])
        return unit_rows(np.array(list(rows)))[: len(texts)]

    def embed_query(self, text: str) -> Vectors | None:
        try:
            return self._query_vector(text)
        except Unavailable:
            return None

    def reads(self, text: str) -> bool:
        return self.name != DEFAULT_MODEL or not is_foreign(text)

    def _has(self, *files: str) -> bool:
        return all((self._folder / file).is_file() for file in (TOKENIZER, *files))

    def _load(self) -> tuple[Any, Encode]:
        with self._loading:
            if self._loaded is None:
                if not self.available:
                    raise Unavailable(f"The embedding model {self.name} is not here yet. Run `soulgraph doctor`.")
                try:
                    encode = _onnx(self._folder / ONNX) if self._has(ONNX) else Bert(self._folder).encode
                    self._loaded = _tokenizer(self._folder / TOKENIZER), encode
                except ModuleNotFoundError as error:
                    self.problem = f"{self.name} needs {error.name}; reinstall with `uv tool install --python 3.13`"
                    raise Unavailable(f"The embedding model {self.problem}.") from error
                except Exception as error:  # onnxruntime and tokenizers raise plain Exceptions for a damaged file
                    self.problem = f"{self.name} could not be loaded from {self._folder}; delete that to fetch it again"
                    raise Unavailable(f"The embedding model {self.problem}.") from error
            return self._loaded


def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer


def _onnx(path: Path) -> Encode:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A run stays on one thread: the runtime's own pool spins when idle.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Its own pool of memory would keep 25 MB after one long text, and is no faster.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3  # errors only
    session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    wanted = [given.name for given in session.get_inputs()]

    def encode(tokens: Sequence[int]) -> Vectors:
        ids = np.array([tokens])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(session.run(None, {name: feed[name] for name in wanted})[0][0])

    return encode
