"""Judge the principles learned from labelled transcripts, each project read by a detector that has not seen it.

    uv run python benchmarks/detector/principles.py DATA [--list]

A principle is sound when half of its evidence is labelled as a lasting rule, or is three or more corrections of
one category. The extra prompts are another person's, so they are judged apart.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from data import Example, exchanges, load, scratch_app, written
from train import held_out

from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.book import Book
from soulgraph.reflection.principles.model import Principle
from soulgraph.reflection.signals import step
from soulgraph.reflection.signals.detector import Detector
from soulgraph.store.store import Store


def is_sound(cited: Sequence[Example | None]) -> bool:
    categories = Counter(example.category for example in cited if example and example.category)
    rules = sum(bool(example and example.rule) for example in cited)
    return rules >= len(cited) / 2 or max(categories.values(), default=0) >= max(3, len(cited) / 2)


def learn(store: Store, examples: Sequence[Example], detectors: dict[str, Detector]) -> list[Principle]:
    found = exchanges(store)
    for project in dict.fromkeys(example.project for example in examples):
        step.record(store, [one for one in found if one.episode.project == project], detectors[project])
    store.part(Book).update()
    return verdicts.listed(store)


def report(name: str, principles: Sequence[Principle], examples: Sequence[Example], show: bool) -> None:
    by_id = {example.exchange.episode.id: example for example in examples if example.exchange}
    ours = [one for one in principles if by_id.keys() & set(one.sources)]
    sound = {one.id for one in ours if is_sound([by_id.get(source) for source in one.sources])}
    live = [one for one in ours if one.is_live]
    rules = {key for key, example in by_id.items() if example.rule}
    cited = rules & {source for one in ours if len(one.sources) <= 20 for source in one.sources}
    for one in ours * show:
        print(f"{'+' if one.id in sound else '-'} {one.status} {one.confidence} x{len(one.sources)} {one.text}")
    print(f"{name}: {sum(one.id in sound for one in live)} of {len(live)} live principles sound; ", end="")
    print(f"{len(cited) / len(rules):.2f} of {len(rules)} rules cited by {len(ours)} principles of any status")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="print every principle; + marks a sound one")
    arguments = parser.parse_args()
    with scratch_app() as (app, scratch):
        examples = load(app, scratch, arguments.data)
        detectors = held_out(examples + written())
        for project in app.store.projects.all():
            if any(example.is_extra and example.project == project.name for example in examples):
                app.store.projects.save(replace(project, isolated=True))
        principles = learn(app.store, examples, detectors)
    for name, is_extra in (("transcripts", False), ("extra prompts", True)):
        if part := [example for example in examples if example.is_extra == is_extra]:
            report(name, principles, part, arguments.list)


if __name__ == "__main__":
    main()
