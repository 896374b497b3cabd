"""The updater, which keeps the stored patterns and principles in step with demands, findings and verdicts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched, chain

from soulgraph.core import progress
from soulgraph.core.ids import make_id
from soulgraph.core.items import Item, Pattern, Principle, StateVerdict, Verdict, only
from soulgraph.graph import items, signals
from soulgraph.graph.items import Link
from soulgraph.reflection.findings import Findings, Teaching
from soulgraph.reflection.principles import derived_items, guesses
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.decay import Idle, idleness
from soulgraph.reflection.principles.grouping import Groups, short_prompt
from soulgraph.reflection.principles.guesses import Guess
from soulgraph.reflection.principles.lifecycle import Doubted, PrincipleState, Superseded, replay
from soulgraph.reflection.principles.model_evidence import ModelEvidence, Supported, Withdrawn, events_of
from soulgraph.reflection.principles.rivals import Doubts, Opposites, Opposition, is_established, opposition
from soulgraph.reflection.principles.vectors import DemandVectors
from soulgraph.reflection.signals.demands import VERSION, Demand
from soulgraph.reflection.signals.recency import guessing_starts
from soulgraph.reflection.signals.step import PERSONS_VERDICTS, ChangedDemands
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

OPEN_TENSIONS = "tensions:open"  # a key of the state: the ids of each open tension's principles, as last found
_ABSORBING_ORIGINS = ("file", "person", "agent")  # origins whose principles take matching demands as their evidence
_PIECE = 50  # demands or groups that `update` handles before it gives way
_ESTABLISHED = 3  # a group with this many demands is not merged into another when a new demand matches both


class PrincipleUpdater(Cached):
    """All demands and verdicts in memory, by group, with the replayed state of each group that is more than a guess.

    A group's id is also the id of its principle. Callers must hold `store.reflecting`.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._vectors = DemandVectors(store)
        self.groups = Groups(self._vectors)
        self.verdicts: dict[str, list[Verdict]] = defaultdict(list)
        # The groups that were ever stated, in force or judged: each on its own, before rivals and decay. The others
        # are far more, so they are replayed again whenever they are written.
        self.states: dict[str, PrincipleState] = {}
        self._guesses: dict[str, Guess] = {}
        self._doubts = Doubts(self.states, self.groups)
        self._opposition: dict[str, Opposition] = {}
        self._opposites = Opposites()
        self._idle: dict[str, Idle] = {}
        self._unplaced: dict[str, Demand] = {}  # demands that have no group yet
        self._moved: dict[str, str] = {}  # by demand: its new group, until that is stored
        self._isolated = Visibility.shared(self._store).hidden
        self._is_linked = False  # whether the edges between principles have been checked since loading
        self.is_deferring = False  # many verdicts are being given, and one write will follow
        stored = [Demand.stored(row) for row in signals.demands(store.graph)]
        verdicts = only(Verdict, signals.select(store.graph, ["verdict"]))
        records: list[Demand | Verdict] = [*stored, *verdicts]
        for record in sorted(records, key=lambda record: record.at):
            if isinstance(record, Verdict):
                self._add_verdict(record)
            else:
                self._set_demand(record.id, record)
        patterns = only(Pattern, items.select(store.graph, "pattern"))
        self._patterns = {one.id: _fingerprint(one) for one in patterns}
        cache = store.cached(PrincipleCache)
        self._listed = set(cache.all)  # the guesses that are strong enough to be stored as candidates
        # Groups to replay and store. The next `write` does both sets, but leaves a large backlog to `update`.
        self._dirty = {one.id for one in cache.ever_live}
        self._backlog = {*self.groups.members, *cache.all, *(one.principle_id for one in patterns)}
        self._unwritten: set[str] = set()  # replayed groups whose stored items may be out of date
        self._replay(self.verdicts)
        self._dirty |= self.verdicts.keys()
        self._pin_judged()
        self.reread({finding.principle for finding in store.cached(Findings).of_type(Teaching)})

    def _pin_judged(self) -> None:
        """Pin the wording and scope of principles that the person judged under an earlier release.

        This release's replay might give different ones, so they are stored in a "keep" verdict.
        """
        for group, principle in self._store.cached(PrincipleCache).all.items():
            verdicts, demands = self.verdicts.get(group, []), self.demands(group)
            theirs = [verdict.at for verdict in verdicts if verdict.action in PERSONS_VERDICTS]
            is_outdated = any(demand.version != VERSION for demand in demands)
            if theirs and is_outdated and not any(verdict.action == "keep" for verdict in verdicts):
                # The verdict cites the episode that it quotes, so that it is forgotten with that episode.
                quoted = [one.episode for one in demands if one.episode and one.text == principle.text][:1]
                kept = Verdict(
                    principle_id=group,
                    action="keep",
                    text=principle.text if quoted else "",
                    at=min(theirs),
                    sources=tuple(quoted),
                    has_text=bool(quoted),
                    place=(principle.scope, principle.project_id, principle.directory),
                    upgraded_at=self._store.now(),
                )
                self.decide(kept)
                if principle.status == "deprecated":
                    at = principle.until or 0
                    self.decide(Verdict(principle_id=group, action="retire", text=principle.reason, at=at))

    def reread(self, groups: Iterable[str]) -> None:
        """Take note that the findings about these principles have changed."""
        self._is_linked = False  # a `forget` may have deleted one, with its edges
        for group in groups:
            self._dirty.add(group)
            model_evidence = ModelEvidence.of(group, self._store.cached(Findings).about(group))
            if model_evidence.text and not model_evidence.withdrawn:
                # A demand with its text draws later repeats into this group, so they are not proposed as new.
                project_id = model_evidence.projects[0]
                self.groups.add(
                    Demand(id=group, group=group, text=model_evidence.text, form="manner", project_id=project_id)
                )
            elif not any(verdict.action == "state" for verdict in self.verdicts.get(group, ())):
                self.groups.discard(group)

    def _model_events(self, group: str) -> list[Supported | Withdrawn]:
        """Return the events from a model's findings about a principle, without those across an isolation boundary."""
        findings = self._store.cached(Findings).about(group)
        projects = [event.quote.project_id for event in events_of(group, findings) if isinstance(event, Supported)]
        # A project may have been isolated since. If the principle was first said there, only that project's findings
        # count. Otherwise only those of the projects that are not isolated count.
        excluded = set(projects) - {projects[0]} if projects and projects[0] in self._isolated else self._isolated
        events = events_of(group, (finding for finding in findings if finding.project_id not in excluded))
        return [event for event in events if not isinstance(event, Supported) or event.quote.project_id not in excluded]

    def _set_demand(self, key: str, demand: Demand | None) -> None:
        """Replace the demand with this id in memory. None removes it."""
        self._unplaced.pop(key, None)
        self.groups.discard(key)
        if demand and demand.group:
            self.groups.add(demand)
        elif demand:
            self._unplaced[key] = demand

    def _add_verdict(self, verdict: Verdict) -> None:
        """Add a verdict in memory, and update whether its principle's own text attracts matching demands."""
        group = verdict.principle_id
        self.verdicts[group].append(verdict)
        if isinstance(verdict, StateVerdict) and verdict.origin in _ABSORBING_ORIGINS:
            stated = Demand(id=group, group=group, text=verdict.text, form="manner", project_id=verdict.project_id)
            self.groups.add(stated)
        elif verdict.action in ("retire", "delete"):
            self.groups.discard(group)

    def decide(self, verdict: Verdict) -> Verdict:
        """Give a verdict its id and time, store it, and return it."""
        group, known = verdict.principle_id, self.verdicts[verdict.principle_id]
        latest = max((event.at for event in (*known, *self.demands(group), *self._model_events(group))), default=0.0)
        at = verdict.at or max(self._store.now(), latest)
        key = make_id("verdict", group, verdict.action, known[-1].id if known else "", str(at))
        self._add_verdict(self._store.put([replace(verdict, id=key, at=at, text=verdict.text or verdict.action)])[0])
        self._replay([group])
        self._dirty.add(group)
        if verdict.action == "state" and group in self.groups.by_id:
            self._absorb_matches(group)
        return known[-1]

    def withdraw(self, group: str, verdicts: Sequence[Verdict]) -> None:
        """Delete these verdicts of a group."""
        self._store.remove(verdict.id for verdict in verdicts)
        self._set_verdicts(group, [verdict for verdict in self.verdicts[group] if verdict not in verdicts])

    def reload_verdicts(self, changed: Sequence[Verdict]) -> None:
        """Catch up after these verdicts were stored or removed by other means than `decide` and `withdraw`."""
        for group in {verdict.principle_id for verdict in changed}:
            ids = (one.id for one in (*self.verdicts[group], *changed) if one.principle_id == group)
            stored = only(Verdict, items.by_id(self._store.graph, ids))
            self._set_verdicts(group, sorted(stored, key=lambda verdict: verdict.at))
            self.reread([group])

    def _set_verdicts(self, group: str, verdicts: Sequence[Verdict]) -> None:
        self.verdicts.pop(group, None)
        self.groups.discard(group)
        for verdict in verdicts:
            self._add_verdict(verdict)
        self._dirty.add(group)

    def demands(self, group: str) -> list[Demand]:
        """Return the demands that count as evidence for a group's principle, oldest first."""
        if any(finding.action == "add" for finding in self._store.cached(Findings).about(group)):
            return []  # a principle that a model added takes its evidence only from findings
        found = [demand for demand in self.groups.members.get(group, {}).values() if demand.episode]
        for kept in (verdict for verdict in self.verdicts.get(group, ()) if verdict.action == "keep"):
            # A pinned principle keeps the evidence that it had. Only what is said after the upgrade adds to that.
            found = [demand for demand in found if demand.version != VERSION or demand.at > kept.upgraded_at]
        found = [demand for demand in found if demand.form != "withdrawal"]
        if len({demand.project_id for demand in found}) > 1:  # a project may have been isolated since
            found = [demand for demand in found if demand.project_id not in self._isolated]
        return sorted(found, key=lambda demand: (demand.at, demand.id))

    def _accepts(self, group: str, project_id: str | None) -> bool:
        """Whether a demand from this project may join the group, given isolation and the principle's scope."""
        first = next(iter(self.groups.members[group].values())).project_id
        if first != project_id and {first, project_id} & self._isolated:
            return False
        if self._store.cached(Findings).about(group) and (read := self.states.get(group)) and read.history:
            return read.history[-1].project_id in (None, project_id) or project_id in read.projects
        state = self.states.get(group) if self.verdicts.get(group) else None
        if not state or not state.history or not state.has_fixed_scope:
            return True
        now = state.history[-1]
        if now.status == "deprecated" and state.origin == "file":
            return False
        return now.project_id in (None, project_id) or project_id in state.projects

    def _move(self, demands: Iterable[Demand], group: str) -> None:
        for demand in list(demands):
            self._backlog |= {demand.group, group} - {""}
            self._moved[demand.id] = group
            self.groups.add(replace(demand, group=group))

    def _is_stored(self, group: str) -> bool:
        """Whether the group has a principle or a pattern in the graph."""
        return group in self._store.cached(PrincipleCache).all or derived_items.pattern_id(group) in self._patterns

    def _is_judged(self, group: str) -> bool:
        """Whether the group has a verdict or a finding, so that it must keep its id."""
        return bool(self.verdicts.get(group) or self._store.cached(Findings).about(group))

    def _absorb_matches(self, group: str) -> None:
        """Move matching demands into a stated principle's group, so that they are not proposed as another principle."""
        for other in self.groups.matches(self.groups.by_id[group], lambda other: not self._is_judged(other)):
            members = self.groups.members[other].values()
            if all(self._accepts(group, demand.project_id) for demand in members):
                self._dirty.add(other)
                self._move(members, group)

    def _assign_group(self, demand: Demand) -> None:
        """Put a new demand in the best matching group, or in a group of its own."""
        matches = self.groups.matches(demand, lambda group: self._accepts(group, demand.project_id))
        if not matches:
            self._move([demand], make_id("principle", demand.id))
            return
        # Prefer a group that has been judged, or else the larger one. If the demand also matches other small groups,
        # they probably mean the same, so they are merged in.
        best = max(
            matches, key=lambda group: (self._is_judged(group), min(_ESTABLISHED, len(self.groups.members[group])))
        )
        self._move([demand], best)
        for other in matches:
            if other != best and not self._is_judged(other) and len(self.groups.members[other]) < _ESTABLISHED:
                members = list(self.groups.members[other].values())
                if all(self._accepts(best, one.project_id) and self.groups.may_join(one, best) for one in members):
                    self._move(members, best)

    def update(self) -> None:
        """Group the new demands, and write the patterns and principles that have changed."""
        self._take_changes()
        for _ in chain(self._group_new_demands(), self._drop_old_guesses(), self._clear_backlog()):
            self._store.give_way()
            if (current := self._store.cached(PrincipleUpdater)) is not self:  # a change that came in between failed
                current.update()
                return
        self.write(decay=True)

    def _take_changes(self) -> None:
        """Take in the demands that were written or removed, and any change to which projects are isolated."""
        changes = self._store.cached(ChangedDemands)
        for key, demand in changes.demands.items():
            if known := self.groups.by_id.get(key):
                self._backlog.add(known.group)
            if demand and demand.group:
                self._backlog.add(demand.group)
            self._set_demand(key, demand)
        changes.demands = {}
        isolated = Visibility.shared(self._store).hidden
        if self._isolated != isolated:
            self._isolated = isolated
            self._dirty |= self.states.keys()
            self._backlog |= self.groups.members.keys()

    def _group_new_demands(self) -> Iterator[None]:
        """Give each new demand a group, oldest first. It yields wherever other work may come in between."""
        new = sorted(self._unplaced, key=lambda key: (self._unplaced[key].at, key))
        for number, keys in enumerate(batched(new, _PIECE)):
            if number:
                progress.report("Reflecting: principles", number * _PIECE, len(new))
                yield
            # A change that came in between may have placed some.
            demands = [self._unplaced[key] for key in keys if key in self._unplaced]
            self._vectors.expect(filter(None, map(short_prompt, demands)))
            for demand in demands:
                self._assign_group(demand)
                del self._unplaced[demand.id]
            if len(self._moved) >= items.BATCH:
                self._store_groups()
        if len(new) > _PIECE:
            self._vectors.clear()

    def _drop_old_guesses(self) -> Iterator[None]:
        """Remove the guesses that are no longer recent, unless a stored item or a verdict may rest on them.

        It yields wherever other work may come in between.
        """
        start = guessing_starts(self._store)

        def is_unused(key: str) -> bool:
            if not (demand := self.groups.by_id.get(key)):
                return False
            return not (self._is_stored(demand.group) or demand.group in self.states or self._is_judged(demand.group))

        old = [key for key, demand in self.groups.by_id.items() if demand.at < start and demand.is_guess]
        for keys in batched(filter(is_unused, old), _PIECE):
            self._store_groups()
            self._store.remove(keys)
            for key in keys:
                self._backlog.add(self.groups.by_id[key].group)
                self.groups.discard(key)
            yield

    @property
    def _is_far_behind(self) -> bool:
        """Whether catching up would take too long for someone who waits, as after a start or a large import."""
        return len(self._backlog) + len(self._unwritten) > _PIECE

    def _clear_backlog(self) -> Iterator[None]:
        """Replay and store the groups of a large backlog. It yields wherever other work may come in between."""
        if not self._is_far_behind:
            return
        self._store_groups()
        for groups in batched(list(self._backlog), _PIECE):
            self._replay(self._backlog.intersection(groups))
            yield
        for group in list(self.states):  # finding the doubts is the slow part of `_compare`
            if (state := self.states.get(group)) and is_established(state) and state.is_guess:
                self._doubts.about(group)
                yield
        self._replay(self._dirty)
        self._compare()
        for groups in batched(sorted(self._unwritten), _PIECE):
            self._write(self._unwritten.intersection(groups))
            yield

    def _store_groups(self) -> None:
        if self._moved:
            with self._store.writing():
                signals.set_groups(self._store.graph, self._moved)
            self._moved = {}

    def _replay(self, groups: Collection[str]) -> None:
        groups = set(groups)
        for group in groups:
            state = self._state_of(group)
            self._guesses.pop(group, None)
            if state.was_live or state.total.is_stated or self._is_judged(group):
                self.states[group] = state
            else:
                self.states.pop(group, None)
                if state.history:
                    self._guesses[group] = Guess.of(group, state)
            is_stored = self._is_stored(group)
            if is_stored or group in self.states or group in self._listed or derived_items.has_pattern(state):
                self._unwritten.add(group)
        self._doubts.note_changes(groups)
        self._dirty -= groups
        self._backlog -= groups

    def state(self, group: str) -> PrincipleState:
        """Return the state of any group, before rivals and decay."""
        return self.states.get(group) or self._state_of(group)

    def _state_of(self, group: str, rivals: Sequence[Superseded | Doubted] = ()) -> PrincipleState:
        """Replay a group. A principle first said in an isolated project stays there, unless it was stated or moved."""
        required = self._store.settings.principles.require_approval
        verdicts = self.verdicts.get(group, ())
        demands, read = self.demands(group), self._model_events(group)
        state = replay(demands, read, verdicts, rivals, require_approval=required, now=self._store.now())
        said_in = state.occasions[0].project_id if state.occasions else None
        is_placed = any(verdict.action in ("state", "move") for verdict in verdicts)
        if said_in in self._isolated and not is_placed:  # even "in every project" stays where it was said
            state.history = [
                change if change.project_id == said_in else replace(change, scope="project", project_id=said_in)
                for change in state.history
            ]
        return state

    def write(self, *, decay: bool = False) -> None:
        """Store the patterns and principles that changed. With `decay`, also fade those that have gone unused."""
        store, cache = self._store, self._store.cached(PrincipleCache)
        self._store_groups()
        self._dirty |= {group for group, state in self.states.items() if state.ends_at and state.ends_at <= store.now()}
        is_behind = self._is_far_behind
        if changed := self._dirty | (set() if is_behind else self._backlog):
            self._replay(changed)
            changed |= self._compare()
        self._write(self._unwritten & changed if is_behind else self._unwritten)
        if decay:
            live = [(one, self.state(one.id).touched) for one in cache.ever_live if one.is_live]
            earlier, self._idle = self._idle, idleness(store, live)
            for group, idle in self._idle.items():
                if idle.stale_since and cache.all[group].status == "mature":
                    at = max(idle.stale_since, self.state(group).touched)
                    self.decide(Verdict(principle_id=group, action="fade", text="long irrelevant", at=at))
            faded = self._dirty | _differing(earlier, self._idle)
            self._replay(self._dirty)
            self._write(faded)
        if not self._is_linked:
            self._link()

    def _compare(self) -> set[str]:
        """Find again what opposes each principle, and which guesses are listed. Return the groups that it affects."""
        before, self._opposition = self._opposition, opposition(self.states, self._opposites, self._doubts)
        affected = _differing(before, self._opposition)
        if not self._backlog:  # until then, not all guesses are known
            listed, self._listed = self._listed, guesses.listed(self._guesses, self.groups.sessions)
            affected |= listed ^ self._listed
        self._unwritten |= affected
        return affected

    def _write(self, groups: Collection[str]) -> None:
        if not (groups := sorted(groups)):
            return
        store, cache = self._store, self._store.cached(PrincipleCache)
        derived: list[Item] = []
        links: list[Link] = []
        gone = []
        for group in groups:
            against = self._opposition.get(group, Opposition())
            state = self._state_of(group, against.events) if against.events else self.state(group)
            if group not in self.states and group not in self._listed:
                state = replace(state, history=[])
            pattern, evidence_links = derived_items.pattern_of(group, state, self.demands(group)) or (None, [])
            if not pattern:
                if (pattern_id := derived_items.pattern_id(group)) in self._patterns:
                    gone.append(pattern_id)
            elif _fingerprint(pattern) != self._patterns.get(pattern.id):
                derived.append(pattern)
                links += evidence_links
            if state.history:
                principle = derived_items.principle_of(group, state, against, self._idle.get(group))
                names = [store.graph.project_names.get(key, key) for key in principle.also_in]
                principle = replace(principle, also_in_names=tuple(names))
                if _has_changed(principle, cache.all.get(group)):
                    derived.append(principle)
                    if pattern:
                        links.append(Link(group, "PROMOTED_FROM", pattern.id))
            elif group in cache.all:
                gone.append(group)
            if not state.history and not self.groups.members.get(group):  # its verdicts have nothing left to apply to
                self.withdraw(group, self.verdicts.get(group, []))
                self.states.pop(group, None)
                self._dirty.discard(group)
        store.remove(gone)
        written = [item for item in store.put(derived, links) if item.seq]  # the others were forgotten
        self._patterns |= {one.id: _fingerprint(one) for one in only(Pattern, written)}
        principles = {one.id: one for one in only(Principle, written)}
        for key in gone:
            self._patterns.pop(key, None)
        # Reading all the edges takes longer with every principle, so it is skipped if these have none, and had none.
        touched = [*principles.values(), *(cache.all[key] for key in principles if key in cache.all)]
        if principles or gone:
            cache.set({key: one for key, one in (cache.all | principles).items() if key not in gone})
        if _edges(touched) or gone:
            self._is_linked = False
        self._unwritten.difference_update(groups)

    def _link(self) -> None:
        """Update the SUPERSEDES and TENSION_WITH edges between principles.

        They are compared with the graph's own edges, so any that an earlier failure left unwritten are added too.
        """
        store, stored = self._store, signals.between_principles(self._store.graph)
        wanted = _edges(store.cached(PrincipleCache).all.values())
        still_open = {Link(later, "TENSION_WITH", earlier) for later, earlier in store.state.get(OPEN_TENSIONS, [])}
        signals.relink(store.graph, stored - wanted - still_open, wanted - stored)
        self._is_linked = not (self._backlog or self._unwritten)  # or else one end of an edge may not be stored yet


def _differing(a: Mapping[str, object], b: Mapping[str, object]) -> set[str]:
    return {key for key in a.keys() | b.keys() if a.get(key) != b.get(key)}


def _fingerprint(pattern: Pattern) -> int:
    """Return a hash of a pattern, without the fields that the store fills in."""
    return hash(replace(pattern, project=None, evidence=(), seq=0))


def _has_changed(new: Item, old: Item | None) -> bool:
    """Whether an item is new or differs from the stored one, ignoring the fields that the store fills in."""
    return not old or replace(new, project=old.project, evidence=old.evidence, seq=old.seq) != old


def _edges(principles: Iterable[Principle]) -> set[Link]:
    found = set()
    for principle in principles:
        if later := principle.superseded_by:
            found.add(Link(later, "SUPERSEDES", principle.id))
        found |= {Link(other, "TENSION_WITH", principle.id) for other in principle.tensions}
    return found
