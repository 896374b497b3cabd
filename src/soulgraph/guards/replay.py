"""Replays stored history against the current principles and guards, to show what they would have caught."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from soulgraph.core import progress
from soulgraph.core.items import Episode, Principle
from soulgraph.core.messages import Action
from soulgraph.core.times import iso
from soulgraph.core.tools import JUDGED_TOOLS
from soulgraph.graph import actions, episodes
from soulgraph.guards.branches import branch_after
from soulgraph.guards.judge import breach, claims_done, unmet_requirement
from soulgraph.guards.parsed_call import ParsedCall, Workspace, from_action
from soulgraph.guards.reminders import due, triggers_for
from soulgraph.guards.repository import GuardEntry, reaches
from soulgraph.guards.triggers import RECENT_CALLS, Triggers, in_calls, in_conversation
from soulgraph.protocol.results.guards import Repeat, Replay, Stop
from soulgraph.recall.principles import relevant
from soulgraph.store.store import Store

# A worktree inside the main checkout, such as /src/shop/.claude/worktrees/fix-login.
_INNER_WORKTREE = re.compile(r".*/(?:\.claude/worktrees|\.worktrees)/[^/]+")


@dataclass
class ReplayResult:
    """What one principle, with its guard if it has one, would have done."""

    principle: Principle
    entry: GuardEntry | None
    calls: int = 0  # how many tool calls its guard judged
    stops: list[Stop] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)

    def to_json(self) -> Replay:
        return {
            "id": self.principle.id,
            "rule": self.principle.text,
            "project": self.principle.project,
            "file": self.principle.file,
            "triggers": triggers_for(self.principle).to_json(),
            "guard": self.entry.state if self.entry else None,
            "calls": self.calls,
            "stops": self.stops,
            "repeats": self.repeats,
        }


def replay(
    store: Store,
    rules: Sequence[tuple[Principle, GuardEntry | None]],
    project_id: str | None = None,
    hidden: Collection[str] = (),
) -> list[ReplayResult]:
    """Replay the stored sessions, and return one result for each rule.

    `hidden` holds the ids of projects whose sessions are left out.
    """
    results = [ReplayResult(principle, entry) for principle, entry in rules]
    repeats = {result.principle.id: _repeats(store, result.principle) for result in results}
    repeated_in = {key: {episode.session for episode in found} for key, found in repeats.items()}
    repeated = {key: {episode.id for episode in found} for key, found in repeats.items()}
    sessions = [one for one in episodes.sessions(store.graph, project_id=project_id) if one["project_id"] not in hidden]
    for number, session in enumerate(sessions):
        progress.report("Replaying", number, len(sessions))
        applicable = [
            result
            for result in results
            if (result.entry and reaches(store, result.principle, session["project_id"]))
            or session["session"] in repeated_in[result.principle.id]
        ]
        if applicable:
            _SessionReplay(store, session["session"], session["project_id"], applicable, repeated).run()
    return results


def _repeats(store: Store, principle: Principle) -> list[Episode]:
    """Return the prompts in which the person had to repeat the principle.

    For a written rule, that is all of its evidence. For any other, it is the evidence outside the first session.
    """
    said = sorted(episodes.by_id(store.graph, principle.sources), key=lambda episode: episode.at)
    return [episode for episode in said if principle.origin == "file" or episode.session != said[0].session]


class _SessionReplay:
    """Replays one session in order of time, and adds its stops and repeats to `results`."""

    def __init__(
        self,
        store: Store,
        session: str,
        project_id: str | None,
        results: list[ReplayResult],
        repeated: dict[str, set[str]],
    ) -> None:
        self.store, self.session, self.project_id = store, session, project_id
        self.results, self.repeated = results, repeated
        self.project = store.projects.get(project_id or "")
        self.guarded = [(result, result.entry.guard) for result in results if result.entry]
        self.watched = [result.principle for result in results if repeated[result.principle.id]]
        self.calls: list[ParsedCall] = []
        self.sent_back: dict[str, int] = {}  # by guard id: the number of edits when it last sent the agent back
        self.reached: dict[str, str] = {}  # by principle: how it reached the agent since the person last spoke
        self.reply: Episode | None = None  # the agent's last words, if no call has followed them
        self.last_turn = ""  # the message that ended the agent's previous turn

    def run(self) -> None:
        for event, workspace in self._timeline():
            if isinstance(event, Action):
                self._call(event, from_action(event, workspace))
            elif event.role == "assistant":
                self.reply = event
            elif event.role == "user":
                self._finish()
                self._prompt(event)
        self._finish()

    def _timeline(self) -> Iterator[tuple[Episode | Action, Workspace]]:
        """Yield the session's messages and tool calls in this project, each with the workspace as it was then.

        The caller must add each call to `self.calls` before it takes the next event, so that branch switches are seen.
        """
        said = [episode for episode in episodes.select(self.store.graph, session=self.session) if not episode.thread]
        done = [a for a in actions.of_session(self.store.graph, self.session) if a.tool in JUDGED_TOOLS]
        events: list[Episode | Action] = [*said, *done]
        paths = self.project.paths if self.project else []
        roots = [path for path in paths if not any(path.startswith(f"{other}/") for other in paths)]
        workspace = Workspace(roots)
        in_project = not said or said[0].project_id == self.project_id
        recorded_branch = None
        for event in sorted(events, key=lambda event: event.at):
            if isinstance(event, Episode):
                in_project = event.project_id == self.project_id
                # Only a change counts, because Codex keeps reporting the branch that the session began on.
                if event.branch != recorded_branch:
                    recorded_branch = event.branch
                    workspace = replace(workspace, branch=event.branch)
                if in_project and event.cwd:
                    # A worktree is a root of its own, whether it is inside the main checkout or outside it.
                    if inner := _INNER_WORKTREE.match(event.cwd):
                        workspace = replace(workspace, roots=[*roots, inner[0]])
                    elif workspace.inside(event.cwd) is None:
                        workspace = replace(workspace, roots=[*roots, event.cwd])
            if in_project:
                yield event, workspace
                if isinstance(event, Action) and self.calls[-1].passed is not False and event.cwd:
                    branch = branch_after(self.calls[-1].commands, event.cwd, workspace.branch_at)
                    workspace = replace(workspace, branch=branch)

    def _call(self, action: Action, call: ParsedCall) -> None:
        self.reply = None
        for result, guard in self.guarded:
            result.calls += 1
            if what := breach(guard, call, lambda: self.calls):
                self._stop(result, action.at, what)
        self.calls.append(call)
        if self.watched:
            self._remind(in_calls([call]), call.workspace.inside(action.cwd or "") or "")

    def _finish(self) -> None:
        """Apply the guards that are checked at the end of the agent's turn."""
        reply, self.reply = self.reply, None
        for result, guard in self.guarded:
            if guard.form.at_finish and reply and claims_done(reply.text):
                edits = sum(1 for call in self.calls if call.edits)
                if self.sent_back.get(guard.id) != edits and (missing := unmet_requirement(guard, self.calls)):
                    self.sent_back[guard.id] = edits
                    self._stop(result, reply.at, f"finishes, but {missing}")
        self.last_turn = reply.text if reply else ""

    def _prompt(self, prompt: Episode) -> None:
        """Record the principles that this prompt repeats, then work out which ones reach the agent with it."""
        for result in self.results:
            if prompt.id in self.repeated[result.principle.id]:
                # Any principle is given at session start. That is no gain for a written rule, which the agent had then.
                fallback = None if result.principle.origin == "file" else "session start"
                result.repeats.append(
                    {
                        "id": prompt.id,
                        "time": iso(prompt.at),
                        "project": prompt.project,
                        "session": prompt.session,
                        "text": prompt.own_words[:300],
                        "in_time": self.reached.get(result.principle.id, fallback),
                    }
                )
        self.reached = {}
        if self.watched:
            self.reached = {p.id: "prompt" for p in relevant(self.store, prompt.own_words, self.project_id, prompt.cwd)}
            self._remind(in_conversation(prompt.own_words, self.last_turn, self.calls[-RECENT_CALLS:]), "")

    def _remind(self, now: Triggers, folder: str) -> None:
        for principle, _ in due(self.watched, now, folder):
            if self.reached.get(principle.id) != "guard":
                self.reached[principle.id] = "reminder"

    def _stop(self, result: ReplayResult, at: float, what: str) -> None:
        self.reached[result.principle.id] = "guard"
        project = self.project.name if self.project else None
        result.stops.append({"time": iso(at), "project": project, "session": self.session, "what": what})
