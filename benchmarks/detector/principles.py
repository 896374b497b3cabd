"""Score the principles learned with no model, each project read by a detector that has not seen it.

    uv run python benchmarks/detector/principles.py DATA... [--list]

A principle matches a rule of `rules.jsonl` when half of what it cites is that rule's evidence. Wording is not judged,
so read the list.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from data import exchanges, load, load_all, rows, scratch_app
from train import held_out

from soulgraph.core.items import Principle
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.signals import step
from soulgraph.reflection.signals.detector import Detector
from soulgraph.store.store import Store


def learn(store: Store, projects: set[str], detectors: Mapping[str, Detector]) -> list[Principle]:
    for project in store.projects.all():  # each is another person's
        store.projects.save(replace(project, isolated=True))
    found = exchanges(store)
    for name in sorted(projects):
        step.record(store, [one for one in found if one.episode.project == name], detectors[name])
    store.cached(PrincipleUpdater).update()
    return verdicts.listed(store)


def matches(principle: Principle, rule: dict) -> bool:
    return 2 * len(set(principle.evidence) & set(rule["evidence"])) >= len(set(principle.evidence))


def report(principles: Sequence[Principle], rules: Sequence[dict], show: bool) -> None:
    listed = [one for one in principles if one.is_live or one.status == "candidate"]
    live, sure = [one for one in listed if one.is_live], [rule for rule in rules if rule["sure"]]
    right = {one.id for one in listed if any(matches(one, rule) for rule in rules)}
    for one in listed if show else ():
        print(f"{'+' if one.id in right else '-'} {one.status} {one.confidence} x{len(one.sources)} {one.text}")
    for name, part in (("live", live), ("listed", listed)):
        held = sum(any(matches(one, rule) for one in part) for rule in sure)
        print(f"{name}: {sum(one.id in right for one in part)} of {len(part)} right; {held} of {len(sure)} sure rules")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--list", action="store_true", help="print every principle; + marks a right one")
    arguments = parser.parse_args()
    detectors = held_out(load_all(arguments.data))
    for folder in arguments.data:
        rules = rows(folder / "rules.jsonl")
        with scratch_app() as (app, scratch):
            load(app, scratch, folder)
            principles = learn(app.store, {rule["project"] for rule in rules}, detectors)
        print(f"{folder}: {len(rules)} rules")
        report(principles, rules, arguments.list)


if __name__ == "__main__":
    main()
