"""With the model cached, nothing leaves the machine. strace watches every process, native code included."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.history import session, write_messages, write_transcript
from support.product import COMMAND, scratch_environment

from soulgraph.core.paths import cache_dir
from soulgraph.index.embedder import LocalEmbedder

pytestmark = pytest.mark.skipif(not (shutil.which("strace") or os.environ.get("CI")), reason="it needs strace")

TELEMETRY_ON = {"ORT_DISABLE_TELEMETRY": "0", "GRAPHITI_TELEMETRY_ENABLED": "true", "HF_HUB_DISABLE_TELEMETRY": "0"}
CALLS = "execve,connect,sendto,sendmsg,sendmmsg,?open,openat,?creat,?mkdir,mkdirat"
# connect(3, {sa_family=AF_INET, …}), to any address; or openat(…, "/etc/resolv.conf", …), which precedes a lookup
NETWORK = re.compile(r'sa_family=AF_INET|"/etc/resolv\.conf"')
# openat(…, "log", O_WRONLY|O_CREAT, 0666) = 3</full/path/log>, or mkdir("/full/path", 0777) = 0
WRITTEN = re.compile(r'(?:O_WRONLY|O_RDWR|O_CREAT|^creat).* = \d+<(/[^<>]*)|^mkdir.*"(/[^"]*)".* = 0$')

FROM_PYTHON = """
import asyncio, os, sys, mcp, soulgraph.graph.driver
from graphiti_core.telemetry import is_telemetry_enabled
from soulgraph.api import Memory

async def over_mcp():
    server = mcp.StdioServerParameters(command=sys.argv[1], args=["mcp"], env=dict(os.environ))
    async with mcp.Client(server) as client:
        return await client.call_tool("search", {"query": "car wheels"})

assert "sedan" in str(asyncio.run(over_mcp()))
assert "sedan" in Memory().search("car wheels")[0]["text"]
assert not is_telemetry_enabled()
"""


def traced(scratch, command, *options):
    """Run a command and all that it starts. Returns their calls, those to the network, and the paths written."""
    for folder in ("trace", "tmp"):
        (scratch / folder).mkdir()
    environment = scratch_environment(scratch) | TELEMETRY_ON
    environment |= {"PATH": os.environ["PATH"], "TMPDIR": str(scratch / "tmp"), "PYTHONDONTWRITEBYTECODE": "1"}
    strace = ["strace", "-ff", "-y", "--seccomp-bpf", "-s", "200", "-e", f"trace={CALLS}", "-o", scratch / "trace/pid"]
    done = subprocess.run([*strace, *options, *command], env=environment, cwd=scratch, capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    calls = [line for file in (scratch / "trace").iterdir() for line in file.read_text().splitlines()]
    written = {Path(found[1] or found[2]) for line in calls if (found := WRITTEN.search(line))}
    return calls, [line for line in calls if NETWORK.search(line)], written


def test_a_whole_run_uses_no_network_and_writes_only_its_own_files(product, scratch):
    assert LocalEmbedder().fetch()
    (scratch / ".cache").mkdir()
    (scratch / ".cache" / "soulgraph").symlink_to(cache_dir())
    event = write_transcript(scratch / "shop", "s", "From now on always write commit messages in French.", "Oui.")
    messages = write_messages(scratch / "m.jsonl", session("a", "the sedan needs new tyres"))
    payload = shlex.quote(json.dumps(event | {"prompt": "what did we say about commit messages?"}))
    script = f"""
        soulgraph() {{ {shlex.quote(COMMAND)} "$@"; }}
        trap 'soulgraph stop' EXIT
        soulgraph init --yes
        soulgraph import {messages}
        for event in SessionStart UserPromptSubmit Stop SessionEnd; do echo {payload} | soulgraph hook $event; done
        soulgraph recall "what did the sedan need?"
        soulgraph reflect
        soulgraph meditate
        soulgraph daydream
        soulgraph doctor
        {shlex.join([sys.executable, "-c", FROM_PYTHON, COMMAND])}
    """
    calls, network, written = traced(scratch, ["sh", "-ec", script])

    for sign in ("soulgraph.daemon.main", "redis-server", "model_quantized.onnx"):
        assert any(sign in call for call in calls), f"the trace does not show {sign}"
    assert network == []
    own = (product.home.root, scratch / ".claude", cache_dir().resolve(), scratch / "tmp", "/dev")
    launcher = {scratch / ".local", scratch / ".local/bin"}  # where init links the command
    assert {path for path in written if not any(map(path.is_relative_to, own))} <= launcher
    assert not list((scratch / "tmp").iterdir())


@pytest.mark.parametrize("attempt", ["create_connection(('127.0.0.1', {port}))", "gethostbyname('nowhere.invalid')"])
def test_the_trace_shows_a_child_that_connects_looks_up_or_writes(scratch, model, attempt):
    """strace makes each of these calls fail, so none is really made."""
    port = model.settings["model.url"].removesuffix("/v1").rpartition(":")[2]
    code = f"import socket; open('device-id', 'w'); socket.{attempt.format(port=port)}"
    child = shlex.join([sys.executable, "-c", code])
    failing = "inject=connect,sendto,sendmsg,sendmmsg:error=ENETUNREACH"
    _, network, written = traced(scratch, ["sh", "-c", f"{child} &"], "-e", failing)
    assert network and written >= {scratch / "device-id"}
