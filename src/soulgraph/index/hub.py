"""Downloads an embedding model from the Hugging Face hub.

The download runs in a process of its own, or the daemon would keep the hub's client in memory until it ends.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

TOKENIZER = "tokenizer.json"
ONNX = "onnx/model_quantized.onnx"
SAFETENSORS = ("config.json", "model.safetensors")

# Xet, the hub's native downloader, has its own network code and keeps logs outside soulgraph's cache.
_CLIENT_SETTINGS = {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}


class DownloadFailed(Exception):
    """Its message is the kind of error alone, because an error's own text may quote a proxy's password."""


def download(model: str, folder: Path, *, has_onnx: bool) -> None:
    """Put a model's tokenizer and weights into a folder. Unless it is known to have ONNX weights, the hub is asked."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, model, folder, "onnx" if has_onnx else "ask"],
        env=os.environ | _CLIENT_SETTINGS,
        stdin=subprocess.PIPE,  # see `_end_with_parent`
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        assert process.stdout
        cause = process.stdout.read().strip()
        if status := process.wait():
            raise DownloadFailed(cause or f"exit status {status}")


def _get_files(model: str, folder: Path, has_onnx: bool) -> None:
    from huggingface_hub import hf_hub_download

    hf_hub_download(model, TOKENIZER, local_dir=folder, token=False)
    for file in [ONNX] if has_onnx or _publishes(model, ONNX) else SAFETENSORS:
        hf_hub_download(model, file, local_dir=folder, token=False)


def _publishes(model: str, file: str) -> bool:
    """Return whether a model on the hub has this file.

    The hub's own `file_exists` fails on a mirror whose 404 does not say what is missing.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        get_hf_file_metadata(hf_hub_url(model, file), token=False)
    except HfHubHTTPError as error:
        if error.response.status_code == 404:
            return False
        raise
    return True


def _end_with_parent() -> None:
    """Exit when standard input closes, which it does however the parent ends."""
    os.read(0, 1)
    os._exit(1)


def _main(model: str, folder: str, weights: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        _get_files(model, Path(folder), weights == "onnx")
    except Exception as error:  # the hub's client raises many types
        print(type(error).__name__)
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
