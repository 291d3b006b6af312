"""Which topic a folder gets."""

import shutil

import pytest

from ai_workspace.common import instructions
from ai_workspace.connect.project import address_of, find_project
from tests.support.hub import fresh


@pytest.fixture
def topic_of(agent):
    def ask(folder, by=agent):
        return by.api("POST", "/checkouts/topic", find_project(folder).described()).get("topic")

    return ask


def test_a_namesake_gets_nothing_of_the_first_repositorys_even_with_the_same_block(machine, hub, agent, hook):
    name = fresh("p")
    ours, theirs = machine.repository(name, "larkspur"), machine.repository(name, "quillon")
    (theirs / "AGENTS.md").write_text(instructions.block(name))
    hub.tool("workspace_remember", topic=name, decisions=["Larkspur gets a discount"])
    hub.tool("workspace_handoff", action="send", topic=name, to=agent.name, summary="Check the discount")
    assert "Larkspur gets a discount" in hook("start", ours)

    said = hook("start", theirs)
    assert "discount" not in said and f'"{name}" is another repository' in said
    machine.commit(theirs, "Add the cart")
    assert f'the topic "{name}-' in hook("stop", theirs)


def test_a_namesake_keeps_its_topic_on_a_server_that_has_only_the_memory(machine, hub, topic_of):
    name = fresh("p")
    ours, theirs = machine.repository(name, "larkspur"), machine.repository(name, "quillon")
    their_topic = f"{name}-{find_project(theirs).described()['marks'][0][:6]}"
    for topic in (name, their_topic):
        hub.tool("workspace_remember", topic=topic, status=["Restored from Git"])
    assert [topic_of(theirs), topic_of(ours)] == [their_topic, name]


def test_clones_forks_and_worktrees_share_a_topic(machine, topic_of):
    name = fresh("p")
    first = machine.repository(name, "larkspur")
    assert topic_of(first) == name

    def clone(folder, *remotes, options=()):
        machine.git(machine.home, "clone", "-q", *options, first.as_uri(), folder)
        for remote, url in remotes:
            machine.git(machine.home / folder, "config", f"remote.{remote}.url", url)
        return machine.home / folder

    machine.git(first, "worktree", "add", "-q", "../feature")
    machine.commit(first, "Go on")
    over_https = ("origin", f"https://kim:hunter2@GIT.example:8443/larkspur/{name}/")
    shared = [
        first.with_name("feature"),
        clone("local"),
        clone("shallow", over_https, options=["--depth=1"]),
        clone("fork", ("origin", f"git@git.example:kim/{name}.git")),
        clone("renamed", ("origin", "git@git.example:kim/mine.git"), ("upstream", over_https[1])),
    ]
    assert [topic_of(folder) for folder in shared] == [name] * len(shared)
    sent = str(find_project(shared[2]).described())
    assert not any(part in sent for part in ("hunter2", "larkspur", "example", str(machine.home)))
    assert topic_of(clone("from-template", ("origin", f"git@git.example:kim/{name}-blog.git"))) == f"{name}-blog"


def test_a_tie_follows_renames_and_merges(machine, hub, topic_of):
    name, renamed = fresh("p"), fresh("r")
    ours, theirs = machine.repository(name, "larkspur"), machine.repository(name, "quillon")
    for folder in (ours, theirs):
        hub.tool("workspace_remember", topic=topic_of(folder), status=["Started"])
    second = topic_of(theirs)
    hub.tool("workspace_revise", action="rename", topic=name, into=renamed)
    assert (topic_of(ours), topic_of(theirs)) == (renamed, second)
    assert topic_of(machine.repository(renamed, "third")).startswith(f"{renamed}-")
    hub.tool("workspace_revise", action="merge", topic=second, into=renamed)
    assert topic_of(theirs) == renamed
    hub.tool("workspace_revise", action="unmerge", topic=second)
    assert (topic_of(ours), topic_of(theirs)) == (renamed, second)


def test_a_new_repository_keeps_its_topic_and_its_folder_does_not(machine, hub, topic_of):
    project = machine.repository(name := fresh("p"))
    assert topic_of(project) == name
    hub.tool("workspace_remember", topic=name, status=["Started"])
    machine.commit(project, "Begin")
    assert topic_of(project) == name
    machine.git(project, "remote", "add", "origin", "git@git.example:kim/another-name.git")
    assert topic_of(project) == name

    shutil.rmtree(project / ".git")
    assert topic_of(project) is None
    machine.git(project, "init", "-q")
    assert topic_of(project).startswith(f"{name}-")


def test_only_the_exact_name_or_a_block_picks_a_topic(machine, hub, topic_of):
    stem, declared = fresh("p"), f"고객 {fresh()}"
    for name in (f"{stem}-for-shop", stem, declared):
        hub.tool("workspace_remember", topic=name, status=["Started"])
    for name in (f"{stem}-for-shop", f"{stem}-mobile", f"{stem[:-1]}0"):
        assert topic_of(machine.repository(name)) == name
    for owner in ("front", "back"):
        (project := machine.repository(fresh("p"), owner)).joinpath("CLAUDE.md").write_text(
            instructions.block(declared)
        )
        assert topic_of(project) == declared.replace(" ", "-")


def test_a_token_that_cannot_write_ties_nothing(machine, hub, topic_of):
    name, reader = fresh("p"), hub.agent(scopes=["memory:read"])
    reader.api("POST", "/checkouts/topic", find_project(machine.repository(name, "a")).described() | {"may_tie": True})
    assert topic_of(machine.repository(name, "b")) == name


@pytest.mark.parametrize("url", ["/srv/git/shop.git", "../shop", r"C:\code\shop", "C:/code/shop", "file:///srv/shop"])
def test_a_folder_is_no_address(url):
    assert address_of(url) is None
