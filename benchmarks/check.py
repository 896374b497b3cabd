"""What `soulgraph check` costs on a staged diff of 10,000 lines with 100 guards, as a multiple of an empty start.

    uv run python benchmarks/check.py [RUNS]

An empty start is `python -c pass` with the same interpreter, as in the other benchmarks. The command's times include
git's. CPU time is the steadier figure on a busy machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from soulgraph.demo.scratch_home import move_home
from soulgraph.teams import FOLDER

FILES, LINES, CHANGED = 100, 300, 50  # in each file, CHANGED lines are removed and as many are added
GUARDS = (
    "path: gen{n}/",
    "path: ['*.lock{n}', 'vendor{n}/**/*.js']\n  except: vendor{n}/ours/",
    "text: '\\bold{n}\\.call\\s*\\('\n  files: ['*.js', '*.ts']\n  code_only: true",
    "text: '(?i)\\b(todo|fixme)-{n}\\b'",
)


def git(root, *words):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    return subprocess.run(["git", "-C", root, *identity, *words], check=True, capture_output=True).stdout


def write_code(root, *, changed):
    for file in range(FILES):
        lines = [f"export const total{file}_{n} = sum(items, {n}); // adds up 'the items'" for n in range(LINES)]
        if changed:
            for n in range(0, LINES, LINES // CHANGED):
                lines[n] = f"export const price{file}_{n} = round(old.call(items), {n});"
            if file % 20 == 0:
                lines[0] = "old2.call(items);"
        (path := root / f"src/part{file % 10}/module{file}.ts").parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n")
    git(root, "add", ".")


def timed(argv, root):
    """Return the wall time, the CPU time with that of its children, and the output."""
    start = time.perf_counter()
    with subprocess.Popen(argv, cwd=root, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, output


def main(root, runs):
    git(root, "init")
    (root / FOLDER).mkdir()
    for n in range(100):
        (root / FOLDER / f"rule{n}.md").write_text(f"---\nguard:\n  {GUARDS[n % 4].format(n=n)}\n---\nRule {n}.\n")
    write_code(root, changed=False)
    git(root, "commit", "-m", "first")
    write_code(root, changed=True)
    print(git(root, "diff", "--cached", "--shortstat").decode().strip())
    (root / ".git/given.diff").write_bytes(git(root, "diff", "--cached", "-U0"))
    check, empty = [Path(sys.executable).with_name("soulgraph"), "check"], [sys.executable, "-c", "pass"]
    for name, options in {"staged": [], "--diff": ["--diff", ".git/given.diff"]}.items():
        pairs = [(timed([*check, *options], root), timed(empty, root)) for _ in range(runs)]
        assert all(ours[2].count(b":1: Rule 2.\n") == 5 for ours, _ in pairs)
        for index, clock in enumerate(("wall", "CPU")):
            ours, base = (statistics.median(pair[side][index] for pair in pairs) for side in (0, 1))
            print(f"{name}, {clock:4}: {1000 * ours:.0f} ms, {ours / base:.1f} empty starts of {1000 * base:.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        move_home(Path(scratch))
        (shop := Path(scratch, "shop")).mkdir()
        main(shop, int(sys.argv[1]) if sys.argv[1:] else 30)
