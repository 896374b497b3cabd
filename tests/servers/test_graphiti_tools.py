import pytest
from support.history import session
from support.model import Model
from support.servers import Tools

from soulgraph.graph import transfer
from soulgraph.graphiti_tools.summaries import clusters
from soulgraph.mcp_server.server import build

ARGUMENTS = {
    "add_memory": "name episode_body group_id source source_description uuid reference_time excluded_entity_types "
    "custom_extraction_instructions previous_episode_uuids update_communities saga saga_previous_episode_uuid",
    "search_nodes": "query group_ids max_nodes entity_types center_node_uuid",
    "search_memory_facts": "query group_ids max_facts center_node_uuid edge_types valid_at_after valid_at_before "
    "invalid_at_after invalid_at_before",
    "get_episodes": "group_ids max_episodes",
    "get_entity_edge": "uuid",
    "delete_entity_edge": "uuid",
    "delete_episode": "uuid",
    "get_episode_entities": "episode_uuids",
    "add_triplet": "source_node_name edge_name fact target_node_name group_id source_node_uuid target_node_uuid",
    "summarize_saga": "saga_name group_id",
    "build_communities": "group_ids",
    "clear_graph": "group_ids",
    "get_status": "",
}
NODE = {"uuid", "name", "labels", "created_at", "summary", "group_id", "attributes"}
EDGE = {"uuid", "name", "fact", "source_node_uuid", "target_node_uuid", "group_id", "created_at", "valid_at"}
FACT = EDGE | {"invalid_at", "expired_at", "episodes", "attributes"}
UUID = "3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c"


def connect(app, confirms=True):
    return Tools(build(app.ask, ["graphiti"]), confirms=confirms)


@pytest.fixture
def tools(app):
    return connect(app)


def triplet(tools, source, target, **more):
    fact = f"{source} depends on {target}"
    return tools.add_triplet(source_node_name=source, edge_name="NEEDS", fact=fact, target_node_name=target, **more)


def test_the_names_and_arguments_are_graphitis(tools):
    listed = {name: " ".join(tool.input_schema.get("properties", ())) for name, tool in tools.listed().items()}
    assert listed == ARGUMENTS
    assert tools.get_status()["status"] == "ok"


def test_each_group_gives_back_what_was_added_to_it_and_no_more(tools):
    groups = ("raw", "reflection", "topic_lab", "soul", "my-team", UUID)
    for group in groups:
        assert "message" in tools.add_memory(name="note", episode_body=f"Walrus feeding in {group}", group_id=group)
    for group in groups:
        expected = [(f"Walrus feeding in {group}", group)]
        facts = tools.search_memory_facts(query="walrus", group_ids=group)["facts"]
        nodes = tools.search_nodes(query="walrus", group_ids=[group], max_nodes=1)["nodes"]
        assert [(fact["fact"], fact["group_id"]) for fact in facts] == expected and set(facts[0]) == FACT
        assert [(node["summary"], node["group_id"]) for node in nodes] == expected and set(nodes[0]) == NODE
        assert [
            (one["content"], one["group_id"]) for one in tools.get_episodes(group_ids=group)["episodes"]
        ] == expected
    assert len(tools.search_memory_facts(query="walrus")["facts"]) >= 4
    assert tools.search_memory_facts(query="walrus", group_ids=["unused"])["facts"] == []
    assert "facts" in tools.search_memory_facts(query="a-b _ src/x/y.py C:\\temp | `x` don't")


def test_an_episode_keeps_its_fields_and_is_never_doubled_or_overwritten(tools):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    given = {"name": "Cache", "source": "json", "source_description": "CRM", "uuid": UUID}
    for _ in range(2):
        tools.add_memory(episode_body=f"Prices sit in Redis. {secret}", reference_time="2026-01-02T00:00:00Z", **given)
    assert "error" in tools.add_memory(episode_body="Something else", **given)
    (episode,) = tools.get_episodes()["episodes"]
    assert secret not in episode.pop("content")
    assert episode == given | {"created_at": "2026-01-02T00:00:00+00:00", "group_id": "raw"}
    assert [node["name"] for node in tools.get_episode_entities(episode_uuids=[UUID])["nodes"]] == ["Redis"]
    assert tools.search_nodes(query="prices", entity_types=["Package"])["nodes"][0]["name"] == "Redis"
    assert tools.search_memory_facts(query="prices", valid_at_before="2026-02-01")["facts"]
    assert not tools.search_memory_facts(query="prices", valid_at_after="2026-02-01")["facts"]


def test_a_triplet_is_an_edge_that_is_found_fetched_and_deleted(tools, app):
    added = triplet(tools, "Checkout", "Ledgerline", group_id="my-team")
    (edge,) = added["edges"]
    assert {node["uuid"] for node in added["nodes"]} == {edge["source_node_uuid"], edge["target_node_uuid"]}
    app.ask("reflect")
    assert tools.search_memory_facts(query="ledgerline", edge_types=["NEEDS"])["facts"] == [edge]
    assert tools.get_entity_edge(uuid=edge["uuid"]) == edge
    for refusing in (connect(app, None), connect(app, False)):
        assert "Nothing was changed" in refusing.delete_entity_edge(uuid=edge["uuid"])["error"]
    assert "message" in tools.delete_entity_edge(uuid=edge["uuid"])
    assert "ledgerline" not in str(list(transfer.records(app.store.graph))).lower()
    assert triplet(tools, "Checkout", "Ledgerline", group_id="my-team")["edges"]


def test_clearing_spares_other_groups_and_captured_conversations(tools, app):
    app.store.add(session("s", "a captured prompt"))
    for body, group in (("one", "raw"), ("two", "raw"), ("three", "soul"), ("four", "soul")):
        added = tools.add_memory(name=body, episode_body=body, group_id=group)
    assert "error" in connect(app, None).clear_graph()
    assert "Erased 2" in tools.clear_graph()["message"]
    assert "message" in tools.delete_episode(uuid=added["uuid"])
    assert [one["content"] for one in tools.get_episodes()["episodes"]] == ["three", "a captured prompt"]


def test_only_principles_in_force_are_shown(tools, app):
    kept, rejected = (app.ask("add_principle", text=f"Always feed the walrus {food}.") for food in ("fish", "cake"))
    app.ask("judge_principle", id=rejected["id"], verdict="reject")
    assert [one["uuid"] for one in tools.get_episodes(group_ids="soul")["episodes"]] == [kept["id"]]
    assert [one["uuid"] for one in tools.search_memory_facts(query="walrus", group_ids="soul")["facts"]] == [kept["id"]]
    assert app.ask("fetch", id=rejected["id"])["item"]["status"] == "rejected"
    assert app.ask("walk", start=rejected["id"])["nodes"][0]["status"] == "rejected"


def test_failures_are_results_with_an_error(tools):
    tools.add_memory(name="one", episode_body="The first step.", saga="move")
    for result in (tools.summarize_saga(saga_name="move"), tools.build_communities()):
        assert "needs a language model" in result["error"]
    for result in (
        tools.get_entity_edge(uuid="none"),
        tools.delete_episode(uuid="none"),
        tools.add_memory(name="empty", episode_body=" "),
        tools.add_memory(name="late", episode_body="x", reference_time="a while back"),
        tools.search_memory_facts(query="step", max_facts=0),
        tools.search_memory_facts(query="step", valid_at_after="soon"),
    ):
        assert list(result) == ["error"]


def test_a_model_summarises_sagas_and_communities(open_app):
    with Model() as model:
        model.answers["NamedSummary"] = lambda prompt: {"name": "Name", "summary": prompt.partition("\n\n")[2]}
        tools = connect(app := model.agreed(open_app))
        for day, step in ((2, "Then we moved."), (1, "First we packed.")):
            tools.add_memory(name="step", episode_body=step, saga="move", reference_time=f"2026-01-0{day}")
        assert tools.summarize_saga(saga_name="move")["summary"].startswith("- First we packed.\n- Then we moved.")
        edges = [triplet(tools, *pair)["edges"][0] for pair in (("Aa", "Bb"), ("Bb", "Cc"), ("Xylem", "Yarrow"))]
        for _ in range(2):
            built = tools.build_communities(group_ids="raw")
        assert (built["community_count"], built["edge_count"]) == (2, 5)
        assert "Yarrow" in built["communities"][1]["summary"]
        assert len(app.store.graph.query("MATCH (c:Community) RETURN c.name AS name")) == 2
        tools.delete_entity_edge(uuid=edges[2]["uuid"])
        assert "Yarrow" not in str(list(transfer.records(app.store.graph)))


def test_clusters_that_one_edge_joins_stay_apart():
    cliques = [(a, b) for group in ("abcd", "wxyz") for a in group for b in group if a < b]
    assert sorted(map(sorted, clusters([*cliques, ("d", "w")]))) == [list("abcd"), list("wxyz")]
