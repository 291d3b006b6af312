"""A compose stack of release 0.1.0 is upgraded by the manual's steps: `make test-upgrade`.

It builds the images of both releases, and takes the older one from the Git history. The tests run in order.
"""

import asyncio
from types import SimpleNamespace

import pytest

from ai_workspace import __version__
from tests.compose.images import base_images, official_images
from tests.compose.stack import ComposeStack
from tests.compose.work import find_and_read, write_quotation
from tests.manual.pages import code_block
from tests.memory.support import briefing, recall, remember, save
from tests.support.commands import CHECKOUT, copy_checkout
from tests.support.hub import eventually
from tests.sync.servers import git
from tests.upgrades.laptop import Laptop
from tests.upgrades.site import events, known
from tests.upgrades.writes import write_what_0_1_0_stores

pytestmark = [pytest.mark.compose, pytest.mark.timeout(3600)]

RELEASE = "0309297"
REMOTE = "/sync/remote.git"
TOPICS = ("제안", "billing", "scratch")


def clone_of_the_release(folder):
    """Its `git pull` brings this checkout, as it is on disk."""
    origin, clone = folder / "origin", folder / "clone"
    git(folder, "clone", "--quiet", "--no-checkout", CHECKOUT, origin)
    git(origin, "checkout", "--quiet", "-B", "published", RELEASE)
    git(folder, "clone", "--quiet", origin, clone)
    git(origin, "rm", "-r", "--quiet", ".")
    git(copy_checkout(origin), "add", "--all")
    git(origin, "commit", "--quiet", "--message=The next release")
    return clone


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    images = base_images()
    # Each release names its own official images.
    stand_ins = {} if images == official_images() else images
    stack = ComposeStack(clone_of_the_release(tmp_path_factory.mktemp("server")), stand_ins)
    (stack.folder / ".env").write_text("TZ=Asia/Seoul\nAIW_COLD=true\n")
    try:
        stack.build()
        yield stack
    finally:
        stack.remove()


@pytest.fixture(scope="module")
def before(stack, tmp_path_factory):
    """Uses the release, and returns what its owner had."""
    owner = stack.up()
    assert owner.tool("workspace_health")["version"] == "0.1.0"
    customer = write_quotation(stack.documents)
    (stack.documents / "hr").mkdir()
    (stack.documents / "hr/a.txt").write_text("연차 휴가 규정\n입사 1년이 지나면 15일의 유급 휴가를 준다.")
    owner.finish("index")
    document = find_and_read(owner, customer)
    agent = write_what_0_1_0_stores(owner, document["id"])
    revoked, spare = owner.agent("revoked"), owner.agent("spare")
    owner.api("DELETE", f"/tokens/{tokens(owner)['revoked']}")

    laptop = Laptop(tmp_path_factory.mktemp("laptop"))
    project = laptop.repository("billing", owner="exampleco")
    laptop.install(stack.folder)
    laptop.ai_workspace("login", stack.url, input=owner.token)
    laptop.ai_workspace("connect", "claude", "--name", "laptop", "--hooks", "--instructions", cwd=project)

    stack.inside("worker", "git", "init", "--bare", REMOTE)
    owner.api("PUT", "/sync", {"remote": REMOTE, "confirm_private": True})
    owner.finish("tick")
    owner.finish("sync")
    save(agent, "scratch", context=["Never promoted"])
    owner.finish("backup")
    # An owner who has ever restored has this image too.
    stack.compose("build", "restore")
    return SimpleNamespace(
        owner=owner,
        agent=agent,
        revoked=revoked,
        spare=spare,
        laptop=laptop,
        project=project,
        customer=customer,
        document=document,
        known=known(agent, TOPICS),
        events=events(owner),
        tokens=tokens(owner),
        commit=owner.api("GET", "/sync")["commit"],
        backup=owner.api("GET", "/backups")["results"][0]["name"],
    )


@pytest.fixture(scope="module")
def owner(stack, before):
    """The same owner, with the same token, after the upgrade."""
    for step in code_block("operations.md", "Upgrading").splitlines():
        if "--build" in step:
            stack.build()  # It allows a slow machine more time than a step gets.
        # No registry has the stand-ins.
        if "compose pull" not in step or base_images() == official_images():
            stack.shell(step)
    stack.wait_for("/healthz")
    assert before.owner.tool("workspace_health")["version"] == __version__
    return before.owner


def tokens(owner):
    return {each["name"]: each["id"] for each in owner.api("GET", "/tokens")["results"]}


def test_memory_and_chats_are_whole(owner, before):
    assert events(owner) == before.events
    assert known(before.agent, TOPICS) == before.known
    assert recall(owner, "배포 금요일")["layer"] == "cold"
    assert owner.finish("verify")["counts"]["topics_repaired"] == 0


def test_tokens_are_as_they_were(owner, before):
    assert tokens(owner) == before.tokens
    assert before.revoked.request("GET", "/topics").status_code == 401


def test_documents_keep_their_ids_and_stay_evidence(owner, before):
    eventually(lambda: before.agent.attempt("search_local", query=before.customer).get("results"), 180)
    document = find_and_read(before.agent, before.customer)
    assert (document["id"], document["text"]) == (before.document["id"], before.document["text"])
    [evidence] = briefing(before.agent, "제안")["decisions"][0]["evidence"]
    assert (evidence["id"], evidence["state"]) == (document["id"], "unchanged")


def test_what_was_stored_is_found_by_meaning(owner, before):
    owner.finish("index")
    owner.finish("embed", 300)
    # On a busy machine, a search may have to go by words alone.
    assert eventually(lambda: recall(before.agent, "요청 속도 제한 기능 추가")["results"])[0]["topic"] == "billing"
    asked = {"query": "How many days of paid vacation do we get?", "folder": "documents/hr"}
    [hit] = eventually(lambda: before.agent.tool("search_local", **asked)["results"])
    assert hit["match_mode"] == "meaning"


def test_sync_goes_on_from_the_same_history(stack, owner, before):
    remember(before.agent, "website", rules=["Never deploy on Friday"])
    owner.finish("tick")
    owner.finish("sync")
    status = owner.api("GET", "/sync")
    assert (status["state"], status["conflicts"], status["set_aside"]) == ("verified", [], [])
    stack.inside("worker", "git", "-C", REMOTE, "merge-base", "--is-ancestor", before.commit, "HEAD")
    assert "Never deploy on Friday" in stack.inside("worker", "git", "-C", REMOTE, "show", "HEAD:memory/website.md")


def test_the_client_works_before_its_own_upgrade_and_after_it(stack, owner, before):
    laptop = before.laptop

    def assert_works(topic):
        assert "Add the rate limiter" in laptop.briefing(before.project)
        assert asyncio.run(laptop.call("workspace_remember", topic=topic, status=["Works"]))["changed"]
        assert briefing(owner, topic)["status"][0]["by"] == "laptop"

    assert_works("old client")
    laptop.install(stack.folder)
    assert_works("new install")
    assert laptop.ai_workspace("connect", "claude", cwd=before.project)["token"] == "kept"
    assert set(laptop.hooks()) == {"SessionStart", "UserPromptSubmit", "Stop"}
    assert_works("connected again")


def test_the_dump_of_the_first_step_is_whole(stack, owner):
    listed = stack.shell("docker compose exec -T postgres pg_restore --list < ../workspace.dump")
    assert "TABLE DATA memory events" in listed


def test_the_releases_backup_has_moved_and_restores(stack, owner, before):
    assert before.backup in [each["name"] for each in owner.api("GET", "/backups")["results"]]
    owner.api("DELETE", f"/tokens/{before.tokens['spare']}")
    stack.shell(code_block("backups.md", "Restore a backup").replace("restore latest", f"-T restore {before.backup}"))
    stack.wait_for("/healthz")
    assert known(before.agent, TOPICS) == before.known
    # The release's own restore would have brought the token back.
    assert before.spare.request("GET", "/topics").status_code == 401
