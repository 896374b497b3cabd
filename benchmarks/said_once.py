"""Say it once: when a person repeats a rule, would the agent have had it already?

    uv run python benchmarks/said_once.py FOLDER [--url ENDPOINT --name MODEL]

FOLDER holds an archive of transcripts, prompts.jsonl, and rules.jsonl with each rule's evidence. soulgraph is given the
first half of each project's sessions only. A repeat is a later prompt that is evidence for a sure rule that was said in
the first half. It is met in time if a principle for that rule would have been injected at the start of its session, or
with one of that session's earlier prompts. A principle is for a rule if half of what it cites is that rule's evidence.
"""

import argparse
import math
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from recall_common import read_lines, scratch_app

from soulgraph.config.settings import save_settings
from soulgraph.core.paths import Home
from soulgraph.recall import principles
from soulgraph.reflection.principles.cache import PrincipleCache


def first_halves(prompts):
    sessions = defaultdict(dict)
    for prompt in sorted(prompts, key=lambda prompt: prompt["time"]):
        sessions[prompt["project"]][prompt["session"]] = None
    return {name for found in sessions.values() for name in list(found)[: math.ceil(len(found) / 2)]}


def learn(app):
    app.send("agree_to_reading")
    for project in app.send("model_estimate")["projects"]:
        while app.send("read_next", project_id=project["id"]):
            print(f"read more of {project['name']}", file=sys.stderr)
    while app.send("compare_projects"):
        pass


def opening(text):
    return "".join(text.split())[:60]


def injected_before(store, repeat, prompts):
    """The principles that the agent would have been given in a session, up to this prompt."""
    project_id = store.projects.id_of(repeat["project"])
    at_start = principles.session_start_block(store, project_id)
    given = [
        one for one in store.cached(PrincipleCache).in_force(project_id) if f"- {principles.line(one)}\n" in at_start
    ]
    earlier = (one for one in prompts if one["session"] == repeat["session"] and one["time"] < repeat["time"])
    return given + [found for one in earlier for found in principles.relevant(store, one["text"], project_id)]


def score(app, prompts, rules, early):
    by_id = {prompt["id"]: prompt for prompt in prompts}
    by_words = {(prompt["session"], opening(prompt["text"])): prompt["id"] for prompt in prompts}
    # A message that was logged twice, under two ids, is matched by its words.
    stored = app.send("episodes", role="user", limit=0)
    labelled = {one["source_id"]: by_words.get((one["session"], opening(one["text"]))) for one in stored}
    repeats, met = Counter(), Counter()
    for rule in (rule for rule in rules if rule["sure"]):
        evidence = [by_id[key] for key in rule["evidence"]]
        said_in = {one["session"] for one in evidence} & early
        for repeat in (one for one in evidence if said_in and one["session"] not in early):
            given = injected_before(app.store, repeat, prompts)
            cited = ({key if key in by_id else labelled.get(key) for key in one.evidence} for one in given)
            is_met = any(keys and 2 * len(keys & {*rule["evidence"]}) >= len(keys) for keys in cited)
            before = "said in several sessions" if len(said_in) > 1 else "said in one session"
            for group in (rule["project"], before, "all"):
                repeats[group] += 1
                met[group] += is_met
    for group in sorted(repeats, key=repeats.get):
        print(f"{group}: in time for {met[group]} of {repeats[group]} repeats, {met[group] / repeats[group]:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--url", help="an OpenAI-compatible endpoint that needs no key; without it, no model reads")
    parser.add_argument("--name", default="relay", help="the model")
    args = parser.parse_args()
    prompts, rules = (read_lines(args.folder / f"{name}.jsonl") for name in ("prompts", "rules"))
    early = first_halves(prompts)
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        home, unpacked = Path(scratch, "home"), Path(scratch, "transcripts")
        with tarfile.open(next(args.folder.glob("*.tar*"))) as tar:
            kept = [member for member in tar if any(session in member.name for session in early)]
            tar.extractall(unpacked, kept, filter="data")
        Home(home).create()
        if args.url:
            model = {"backend": "openai", "url": args.url, "name": args.name, "context_tokens": 100_000}
            model |= {"timeout_seconds": 1800, "background": False}
            save_settings(Home(home), {f"model.{name}": value for name, value in model.items()})
        with scratch_app(home) as app:
            app.send("import", paths=[str(unpacked)])
            if args.url:
                learn(app)
            app.send("reflect")
            score(app, prompts, rules, early)


if __name__ == "__main__":
    main()
