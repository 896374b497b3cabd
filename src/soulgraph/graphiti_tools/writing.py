"""Adding episodes and triplets."""

from itertools import count
from typing import cast

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import Episode
from soulgraph.core.kinds import Group
from soulgraph.core.messages import Message, Place
from soulgraph.core.times import parse_time
from soulgraph.graph import entities, entity_edges, episodes, graphiti_tools
from soulgraph.graph.nodes import storable, to_datetime
from soulgraph.graphiti_tools.groups import OWN_GROUPS, key_of
from soulgraph.protocol.results.graphiti import Addition
from soulgraph.reflection.entities import mentions
from soulgraph.reflection.entities.extract import named
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


def saga_session(group: str, saga: str) -> str:
    return f"saga:{group}:{saga}"


def triplet_id(episode_id: str) -> str:
    return make_id("triplet", episode_id)


def _key(store: Store, new: Addition) -> str:
    """Return the message key for an addition. Adding the same thing twice gives the same key.

    Once that episode is deleted the key changes, since adding it again after that is deliberate.
    """
    if new.uuid:
        return key_of(new.uuid)
    keys = (
        make_id(graphiti_tools.ORIGIN, new.group, new.name, new.text, new.time or "", new.saga or "", str(n))
        for n in count()
    )
    return next(key for key in keys if not episodes.existing_ids(store.graph, [make_id(key)], "Forgotten"))


def add(view: Visibility, new: Addition) -> Episode:
    store = view.store
    if not new.text.strip():
        raise SoulgraphError("There is no text to remember.")
    key, is_own = _key(store, new), new.group in OWN_GROUPS
    message = Message(
        key=key,
        source_id=new.uuid or key,
        session=saga_session(new.group, new.saga) if new.saga else None,
        place=view.destination(None if is_own else Place(new.group)),
        at=parse_time(new.time) if new.time else store.now(),
        role="assistant",
        text=new.text,
        origin=graphiti_tools.ORIGIN,
        via="saved",
        group=cast(Group, new.group) if is_own else "raw",
    )
    store.add([message])
    stored = episodes.by_id(store.graph, [message.id])
    if not stored or stored[0].text != storable(new.text):
        raise SoulgraphError("That uuid belongs to another episode, or to a deleted one. Choose another, or none.")
    graphiti_tools.describe(store.graph, message.id, new.name, new.source, new.description)
    mentions.link(store, stored)
    return stored[0]


def _triplet_entity(view: Visibility, name: str, uuid: str | None) -> entities.StoredEntity:
    """Return the entity for one end of a triplet, by its uuid if one is given, or else by its name."""
    if not name.strip():
        raise SoulgraphError("Both nodes need a name.")
    if not uuid:
        return mentions.node(named(name))
    found = entities.by_id(view.store.graph, [uuid])
    if found and entities.is_hidden(view.store.graph, uuid, view.hidden):
        raise SoulgraphError("That node belongs to an isolated project. Give its name without a uuid.")
    return found[0] if found else entities.StoredEntity(uuid, name, "Concept")


def add_triplet(
    view: Visibility,
    group: str,
    source: tuple[str, str | None],
    relation: str,
    fact: str,
    target: tuple[str, str | None],
) -> Episode:
    """Add a fact edge between two entities, each given as a name and an optional uuid.

    The fact is also stored as an episode, which is returned. That makes it searchable and forgettable.
    """
    driver = view.store.graph.driver  # loads Graphiti, which is large and seldom needed
    from graphiti_core.edges import EntityEdge

    store, ends = view.store, (_triplet_entity(view, *source), _triplet_entity(view, *target))
    episode = add(view, Addition(name=f"{source[0]} {relation} {target[0]}", text=fact, group=group))
    embedder, said = store.index.embedder, to_datetime(episode.at)
    edge = EntityEdge.model_validate(
        {
            "uuid": triplet_id(episode.id),
            "group_id": episode.group,
            "name": storable(relation),
            "fact": episode.text,
            "fact_embedding": mentions.rounded_lists(embedder.embed([fact]))[0] if embedder.available else None,
            "source_node_uuid": ends[0].id,
            "target_node_uuid": ends[1].id,
            "episodes": [episode.id],
            "created_at": said,
            "valid_at": said,
            "attributes": {"stated_in": episode.project_id or "", "resolved": True},
        }
    )
    with store.reflecting:  # or reflection could prune a new entity before it is mentioned
        if not episodes.existing_ids(store.graph, [episode.id]):
            raise NotFound("The fact was deleted while it was being added.")
        entities.ensure(store.graph, ends, store.now())
        entities.mention(store.graph, [(episode.id, end.id) for end in ends], store.now())
        store.graph.run(edge.save(driver))
        entity_edges.add(store.graph, [(edge.uuid, edge.episodes)])
    return episode
