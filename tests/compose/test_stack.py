"""The shipped compose.yaml and Dockerfile, on a real engine, reached through the published port."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.compose.stack import ONE_SHOTS
from tests.compose.work import DECISION, decisions, find_and_read, save_work, write_quotation
from tests.fuzz.test_documents import SEEDS
from tests.memory.support import checkpoint
from tests.support.commands import CHECKOUT, run
from tests.support.hub import Hub, eventually, fresh

# The first test also waits for the images.
pytestmark = [pytest.mark.compose, pytest.mark.timeout(1800)]


def in_the_manual(page, heading, language):
    section = (CHECKOUT / "docs" / page).read_text().partition(f"## {heading}")[2]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


@pytest.mark.anyio
async def test_the_main_job_with_the_official_client(stack, owner):
    agent = Hub(stack, stack.inside("gateway", "ai-workspace", "token", "create", "codex"))
    name = write_quotation(stack.documents)
    owner.finish("index")
    async with agent.mcp() as client:

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        assert (await call("workspace_checkpoint", checkpoint=checkpoint(name, decisions=[DECISION])))["changed"]
        recalled = await call("workspace_recall", query=f"where did we leave off on {name}?")
        assert recalled["results"][0]["decisions"][0]["text"] == DECISION
        hit = (await call("search_local", query=f"{name} 견적서"))["results"][0]
        assert hit["path"].endswith(f"examples/documents/{name} 견적서.txt")
        assert "3,300,000원" in (await call("read_local_artifact", artifact_id=hit["id"]))["text"]
    owner.finish("tick")
    assert owner.http.get("/flower/").status_code == 200


def test_a_file_is_found_by_meaning_with_the_model_in_the_image(stack, owner):
    folder = stack.documents / fresh()
    folder.mkdir()
    (folder / "a.txt").write_text("연차 휴가 규정\n입사 1년이 지나면 15일의 유급 휴가를 준다.")
    owner.finish("index")
    owner.finish("embed", 300)
    asked = {"query": "How many days of paid vacation do we get?", "folder": f"documents/{folder.name}"}
    [hit] = eventually(lambda: owner.tool("search_local", **asked)["results"])
    assert hit["match_mode"] == "meaning"


def test_the_owner_needs_only_docker(stack, owner):
    assert not (stack.folder / ".venv").exists()
    assert stack.shell("make --silent token") == owner.token
    topic = fresh()
    stack.inside("gateway", "ai-workspace", "checkpoint", input=json.dumps(checkpoint(topic, decisions=[DECISION])))
    assert DECISION in stack.inside("gateway", "ai-workspace", "recall", topic)


def test_every_service_passes_its_health_check_without_a_restart(stack):
    def lasting():
        return {name: each for name, each in stack.containers().items() if name not in ONE_SHOTS}

    # An older engine would first run each check after its interval.
    for each in lasting().values():
        kind, check = each["Config"]["Healthcheck"]["Test"]
        assert kind == "CMD-SHELL"
        run("docker", "exec", each["Id"], "sh", "-c", check)
    assert {name: each["RestartCount"] for name, each in lasting().items() if each["RestartCount"]} == {}
    assert {each["HostConfig"]["RestartPolicy"]["Name"] for each in lasting().values()} == {"unless-stopped"}


def test_containers_are_confined(stack):
    containers = stack.containers()
    published = {name: ports for name, each in containers.items() if (ports := each["HostConfig"]["PortBindings"])}
    assert published == {"gateway": {"8000/tcp": [{"HostIp": "127.0.0.1", "HostPort": str(stack.port)}]}}
    for name, each in containers.items():
        host = each["HostConfig"]
        assert host["ReadonlyRootfs"] and host["CapDrop"] == ["ALL"] and host["LogConfig"]["Config"]["max-size"], name
        assert name == "init" or each["Config"]["User"].split(":")[0] not in ("", "0", "root"), name
        assert all(mount["Name"].startswith(stack.project) for mount in each["Mounts"] if mount["Type"] == "volume")
    binds = {(name, m["RW"]) for name, each in containers.items() for m in each["Mounts"] if m["Type"] == "bind"}
    assert binds == {("gateway", False), ("search", False), ("indexer", False), ("worker", True), ("init", True)}

    inner = f"{stack.project}_default"
    assert run("docker", "network", "inspect", "--format={{.Internal}}", inner) == "true"
    routed = {name for name, each in containers.items() if set(each["NetworkSettings"]["Networks"]) - {inner, "none"}}
    assert routed == {"gateway", "worker"}


def test_logs_hold_no_secret_and_no_text_of_the_users(stack, owner):
    name = save_work(stack, owner)
    assert decisions(owner, name) and find_and_read(owner, name)
    secrets = stack.compose("run", "--rm", "-T", "--no-deps", "provision", "grep", "-rh", "", "/run/secrets").split()
    assert owner.token in secrets
    logs = stack.compose("logs")
    assert [text for text in (*secrets, name, DECISION, "3,300,000") if text in logs] == []


def test_the_images_have_their_programs(stack):
    assert {"eng", "kor"} <= set(stack.inside("indexer", "tesseract", "--list-langs").split())
    assert stack.inside("worker", "git", "--version").startswith("git version")
    # -G only prints the settings. It fails under a user with no passwd entry.
    assert "user workspace" in stack.inside("worker", "ssh", "-G", "localhost")


def test_the_search_image_reads_every_format(stack, owner):
    folder = stack.documents / fresh()
    folder.mkdir()
    for name, data in SEEDS.items():
        (folder / name).write_bytes(data)
    owner.finish("index")
    assert owner.api("GET", "/index/skipped")["results"] == []
    assert owner.tool("search_local", query="a.html")["results"][0]["filename"] == "a.html"


def test_the_gateway_starts_without_the_other_services(stack, owner):
    name = save_work(stack, owner)
    stack.compose("stop", "gateway", "search", "worker")
    run("docker", "start", stack.containers()["gateway"]["Id"])
    stack.wait_for("/livez")
    assert owner.http.get("/healthz").status_code == 503
    assert {"search", "worker"} <= set(owner.tool("workspace_health")["unavailable"])
    with ThreadPoolExecutor(20) as pool:
        searches = [pool.submit(owner.attempt, "search_local", query=name) for _ in range(20)]
        assert decisions(owner, name) == [DECISION]
    assert {each.result()["code"] for each in searches} == {"unavailable"}


def test_data_outlives_down_and_up(stack, owner):
    name, agent = save_work(stack, owner), owner.agent()
    before = find_and_read(agent, name)
    stack.compose("stop")
    killed = [service for service, each in stack.containers().items() if each["State"]["ExitCode"] == 137]
    assert killed == []
    stack.compose("down")
    assert stack.up().token == owner.token
    assert decisions(agent, name) == [DECISION]
    assert find_and_read(agent, name) == before


def test_a_private_nas_share_and_a_preset_token(stack, owner, tmp_path):
    share = tmp_path / "내 문서"
    share.mkdir(mode=0o700)
    customer = write_quotation(share)
    if os.geteuid() == 0:
        os.chown(share, 1026, 100)
    token = fresh("preset")
    settings = {"AIW_DOCUMENTS": share, "PUID": share.stat().st_uid, "PGID": 100, "AIW_OWNER_TOKEN": token}
    (stack.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    preset = stack.up()
    assert preset.token == token
    assert owner.request("GET", "/health").status_code == 401
    preset.finish("index")
    assert find_and_read(preset, customer)["path"] == str(share / f"{customer} 견적서.txt")


def test_allow_root_writes_an_override_that_compose_takes(stack, tmp_path):
    folder = tmp_path / "고객 $자료"
    folder.mkdir()
    folder.chmod(0o755)
    customer = write_quotation(folder)
    override = stack.inside("gateway", "ai-workspace", "allow-root", folder, "--label", "clients", "--print")
    (stack.folder / "compose.override.yaml").write_text(override)
    owner = stack.up()
    owner.finish("index")
    assert find_and_read(owner, customer)["path"] == str(folder / f"{customer} 견적서.txt")


def test_a_mistyped_documents_folder_is_refused(stack, tmp_path):
    if not stack.compose("version", "--short").startswith("1."):
        pytest.skip("Current Compose creates the folder, and 1.29 rejects the option that would stop it.")
    (stack.folder / ".env").write_text(f"AIW_DOCUMENTS={tmp_path / 'mistyped'}\n")
    refused = stack.attempt("up", "-d")
    assert refused.returncode and "mistyped" in refused.stderr
    assert not (tmp_path / "mistyped").exists()


def test_lost_secrets_and_a_lost_index_are_recovered_as_the_docs_say(stack, owner):
    name, agent = save_work(stack, owner), owner.agent()
    stack.compose("down")
    stack.remove_volumes("secrets-")
    stack.remove_volumes("meilisearch-")
    assert stack.attempt("up", "-d").returncode
    assert '"Lost secrets" in docs/install.md' in stack.compose("logs", "init")

    stack.shell(in_the_manual("install.md", "Lost secrets", "sh"))
    stack.wait_for("/healthz")
    assert owner.request("GET", "/health").status_code == 401
    assert decisions(agent, name) == [DECISION]
    stack.owner().finish("index")
    assert "3,300,000원" in find_and_read(agent, name)["text"]


def test_an_indexer_outside_the_stack_works_as_the_docs_say(stack):
    """A loopback address stands in for the VPN's, and the host's network for the other host's."""
    vpn = "10.8.0.1", f"127.8.{stack.port // 256}.1"
    (stack.folder / "compose.override.yaml").write_text(
        in_the_manual("operations.md", "More indexers", "yaml").replace(*vpn)
    )
    owner = stack.up()
    stack.compose("stop", "indexer")
    stack.shell("mkdir -m 700 secrets; docker compose exec -T search tar -C /run/secrets -c . | tar -x -C secrets")
    _build, start = in_the_manual("operations.md", "More indexers", "sh").split("\n", 1)
    for theirs, ours in (
        vpn,
        ("docker run", "docker run --network host"),
        ("/mnt/nas/documents", str(stack.documents)),
        ("/volume1/documents", "./examples/documents"),
        ("ai-workspace-search", stack.containers()["indexer"]["Image"]),
    ):
        start = start.replace(theirs, ours)
    container = stack.shell(start)
    try:
        customer = write_quotation(stack.documents)
        owner.finish("index", 180)
        assert "3,300,000원" in find_and_read(owner, customer)["text"]
    finally:
        run("docker", "rm", "--force", container)
        shutil.rmtree(stack.folder / "secrets")


def test_sync_and_a_backup_restored_as_the_docs_say(stack, owner):
    kept, lost = fresh(), fresh()
    owner.api("POST", "/checkpoints", checkpoint(kept, decisions=[DECISION]))
    stack.inside("worker", "git", "init", "--bare", "/sync/remote.git")
    owner.api("PUT", "/sync", {"remote": "/sync/remote.git", "confirm_private": True})
    assert "Verified" in stack.inside("gateway", "ai-workspace", "sync")
    assert DECISION in stack.inside("worker", "git", "-C", "/sync/remote.git", "show", f"HEAD:memory/{kept}.md")
    # Binding makes the key, and contacts nobody.
    assert owner.api("PUT", "/sync", {"remote": "git@localhost:a.git", "confirm_private": True})["deploy_key"]
    owner.api("DELETE", "/sync")

    owner.finish("backup")
    [made, *_] = owner.api("GET", "/backups")["results"]
    owner.api("POST", "/checkpoints", checkpoint(lost, decisions=[DECISION]))
    stack.shell(f"docker compose stop && docker compose run --rm -T restore {made['name']}")
    topics = [each["topic"] for each in stack.up().api("GET", "/topics")["results"]]
    assert kept in topics and lost not in topics
    assert decisions(owner, kept) == [DECISION]


def test_backups_outlive_the_volumes_and_those_of_the_old_volume_are_kept(stack, owner):
    topic, earlier = fresh(), "workspace-20200101T000000.000Z.dump"
    owner.api("POST", "/checkpoints", checkpoint(topic, decisions=[DECISION]))
    owner.finish("backup")
    stack.compose("down", "--volumes", "--timeout=1")
    stack.compose("run", "--rm", "-T", "init", "touch", f"/earlier-backups/{earlier}")
    assert earlier in [each["name"] for each in stack.up().api("GET", "/backups")["results"]]
    stack.owner().finish("backup")
    stack.shell("docker compose stop && docker compose run --rm -T restore latest")
    assert decisions(stack.up(), topic) == [DECISION]
