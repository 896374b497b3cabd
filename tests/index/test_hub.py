"""Downloading a model, from a stand-in for the hub."""

import queue
import subprocess
import sys

import pytest
from support.hub import hub

FETCH = """
import sys
from soulgraph.index.embedder import LocalEmbedder

embedder = LocalEmbedder("some/model")
print(embedder.fetch(), "huggingface_hub" in sys.modules, embedder.problem)
"""


def start_fetching(scratch, port):
    environment = {"HOME": str(scratch), "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
    return subprocess.Popen([sys.executable, "-c", FETCH], env=environment, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("lacks", "weights"), [((), {"model_quantized.onnx"}), ((".onnx",), {"config.json", "model.safetensors"})]
)
def test_a_model_arrives_without_the_hubs_client_staying_in_memory(scratch, lacks, weights):
    with hub(lacks) as port:
        assert start_fetching(scratch, port).communicate()[0] == "True False None\n"
    folder = scratch / ".cache/soulgraph/models/some--model"
    files = [path for path in [*folder.glob("*"), *folder.glob("onnx/*")] if path.is_file()]
    assert {path.name for path in files} == {"tokenizer.json", *weights}


def test_a_failed_download_names_its_cause_and_the_next_step(scratch):
    with hub(("tokenizer.json",)) as port:
        said = start_fetching(scratch, port).communicate()[0]
    assert said.startswith("False False some/model could not be fetched")
    assert "Error); check its name" in said


def test_a_download_ends_with_the_process_that_wanted_it(scratch):
    events = queue.SimpleQueue()

    def stall(connection):
        events.put("asked")
        connection.recv(1)  # returns when the other end closes
        events.put("closed")

    with hub(before_sending=stall) as port, start_fetching(scratch, port) as parent:
        assert events.get(timeout=60) == "asked"
        parent.kill()
        assert events.get(timeout=60) == "closed"
        with pytest.raises(queue.Empty):  # a download that lived on would time out, and ask again
            events.get(timeout=3)
