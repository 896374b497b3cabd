import json
import subprocess
import sys
from pathlib import Path

HARNESS = Path(__file__).parents[2] / "benchmarks" / "faults.py"


def test_a_few_rounds_of_sigkill_lose_and_double_nothing():
    done = subprocess.run([sys.executable, HARNESS, "--rounds", "4"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["acknowledged"] >= 128
