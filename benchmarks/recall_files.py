"""How often opening a file brings a memory, in real transcripts, and a sample of those cases for a judge.

    python benchmarks/recall_files.py [TRANSCRIPTS] [--home DIR] [--request FILE]

Each session's first opening of each file is asked of what was known before that session began.
"""

import argparse
import random
import statistics
import time
from pathlib import Path

from recall_common import JUDGING, scratch_app

from soulgraph.graph import actions, episodes
from soulgraph.guards.opened_files import opened_by
from soulgraph.guards.parsed_call import Workspace, from_action
from soulgraph.recall import files
from soulgraph.recall.context import RecallContext
from soulgraph.reflection.files.paths import Checkouts

SAMPLE = 50
TASK = f"""\
Each case shows the person's current prompt to a coding agent, a file that the agent then opened, and text that a \
memory tool then added for the agent.
{JUDGING}"""


def openings(store, session):
    """Yield the prompt, the path, the text added and the seconds taken, for each first opening in a session."""
    said = episodes.select(store.graph, session=session)
    prompts = [one for one in said if one.role == "user" and not one.thread]
    if not prompts or not (project := store.projects.get(prompts[0].project_id or "")):
        return
    checkouts, as_of = Checkouts(project.paths, (one.cwd for one in said if one.cwd)), said[0].at - 1
    seen, held = set(), {}
    for call in actions.of_session(store.graph, session):
        prompt = next((one for one in reversed(prompts) if one.at <= call.at), prompts[0])
        for path in filter(
            None, (checkouts.inside(f"/{one}") for one in opened_by(from_action(call, Workspace(["/"]))))
        ):
            if (call.thread, path) not in seen:
                seen.add((call.thread, path))
                given, start = held.setdefault(call.thread, set()), time.perf_counter()
                chosen = files.choose(store, [path], RecallContext(project.id, as_of, session, held=given), call.at)
                text = files.block(store, chosen, as_of) if chosen else ""
                given.update(one.item.id for one in chosen)
                yield prompt.text, path, text, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, nargs="?", help="a folder to import first")
    parser.add_argument("--home", type=Path, help="a memory to use and keep, such as one that a model has read")
    parser.add_argument("--request", type=Path, help="write the judge's request here")
    args = parser.parse_args()
    with scratch_app(args.home) as app:
        if args.transcripts:
            app.send("import", paths=[str(args.transcripts.resolve())])
        app.send("reflect")
        sessions = sorted({row["session"] for row in episodes.sessions(app.store.graph) if row["session"]})
        found = [case for session in sessions for case in openings(app.store, session)]
    spoken = [case for case in found if case[2]]
    print(f"{len(sessions)} sessions, {len(found)} openings; spoke on {len(spoken)} ({len(spoken) / len(found):.1%})")
    times = statistics.quantiles((1000 * case[3] for case in found), n=20)
    print(f"Choosing took {times[9]:.1f} ms at the median, and {times[18]:.1f} ms at the 95th percentile")
    if args.request:
        sample = random.Random(5).sample(spoken, min(SAMPLE, len(spoken)))
        cases = (
            f"\n\n## {number}\nPERSON: {prompt[:800]}\nFILE: {path}\nADDED:\n{text}"
            for number, (prompt, path, text, _) in enumerate(sample, 1)
        )
        args.request.parent.mkdir(parents=True, exist_ok=True)
        args.request.write_text(TASK + "".join(cases))


if __name__ == "__main__":
    main()
