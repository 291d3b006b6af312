from tests.support.hub import fresh


def test_evidence_is_of_the_version_that_each_agent_read(hub):
    name, lease = fresh("a"), hub.new_folder() / "lease.txt"
    early, namesake, researcher, late, unread = hub.agent(name), hub.agent(name), hub.agent(), hub.agent(), hub.agent()
    lease.write_text(f"{name} rent is 1,300,000")
    hub.finish("index")
    document = hub.tool("search_local", query=name)["results"][0]["id"]
    for agent in (early, late):
        agent.api("GET", f"/documents/{document}")
    researcher.tool("fetch", id=f"document:{document}")
    lease.write_text(f"{name} rent is now 1,900,000")
    for agent in (late, namesake):
        agent.tool("read_local_artifact", artifact_id=document)

    def state(agent):
        topic = fresh()
        agent.tool("workspace_remember", topic=topic, decisions=["Pay the rent"], evidence=[document])
        return hub.tool("workspace_recall", query=topic)["results"][0]["decisions"][0]["evidence"][0]["state"]

    assert [state(agent) for agent in (early, researcher)] == ["changed"] * 2
    assert [state(agent) for agent in (late, namesake, unread)] == ["unchanged"] * 3
