"""No way out of the approved folders."""

import os
import threading
import unicodedata

import pytest

from tests.files.project import Project, sha256

SECRET = "the neighbour's secret"


@pytest.fixture(scope="module")
def walled(hub):
    project, neighbour = Project(hub), Project(hub, None, {"plan.md": SECRET, "linked.md": SECRET})
    project.neighbour = neighbour
    (project.folder / "link.md").symlink_to(neighbour.folder / "plan.md")
    (project.folder / "door").symlink_to(neighbour.folder)
    os.link(neighbour.folder / "linked.md", project.folder / "hard.md")
    os.mkfifo(project.folder / "pipe")
    project.put(".env", SECRET)
    project.put(".git/config", SECRET)
    project.put("deploy", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SECRET}")
    return project


@pytest.mark.parametrize(
    "path",
    [
        "../{}/plan.md",
        "a/../../{}/plan.md",
        "/etc/hostname",
        "link.md",
        "door/plan.md",
        "hard.md",
        "pipe",
        ".env",
        ".git/config",
        "deploy",
    ],
)
def test_nothing_outside_or_blocked_is_read_or_changed(walled, path):
    at = {"path": path.format(walled.neighbour.folder.name)}
    known = at | {"expectedHash": sha256(SECRET.encode())}
    replies = [
        walled.ask("file_read", **at),
        walled.ask("files_read_batch", paths=[at["path"]])["results"][0],
        walled.ask("image_preview", **at),
        walled.propose("file_propose", **known, content="x"),
        walled.propose("file_patch", **known, edits=[{"oldText": "secret", "newText": "x"}]),
        walled.propose("file_delete", **known),
        walled.propose("file_copy", **at, destination="copy.md"),
        walled.propose("file_move", **at, destination="moved.md"),
    ]
    assert {reply["code"] for reply in replies} == {"not_allowed"}
    assert not walled.propose("file_copy", path="plan.md", destination=at["path"])["ok"]
    assert walled.neighbour.bytes() == walled.neighbour.bytes("linked.md") == walled.bytes(".env") == SECRET.encode()


def test_listing_and_searching_leave_them_out_and_say_so(walled):
    listing = walled.ask("files_list")
    assert ([entry["name"] for entry in listing["results"]], listing["blocked"]) == (["deploy", "plan.md"], 6)
    assert walled.ask("files_search", query="secret")["results"] == []
    assert walled.ask("files_list", path="door")["code"] == "not_allowed"


@pytest.mark.parametrize(
    "name",
    [
        ".ENV",
        ".Env.local",
        ".GIT",
        ".gıt",
        ".g\u200cit",
        ".git.",
        ".git ",
        "．ｅｎｖ",
        "GIT~1",
        ".npmrc::$DATA",
        "ID_RSA",
        "Server.PEM",
        "Credentials.json",
        "credentials-prod.json",
        "secrets.YAML",
        ".ſſh",
    ],
)
def test_a_blocked_name_is_blocked_in_any_spelling(walled, name):
    assert walled.propose("file_propose", path=name, content="x")["code"] == "not_allowed"
    assert walled.propose("folder_create", path=name)["code"] == "not_allowed"


@pytest.mark.parametrize(
    "name", [".gitignore", "environment.md", "tokenomics.txt", "keyboard.py", "credentials_view.py", "a b; $(c).txt"]
)
def test_a_name_that_only_resembles_one_is_not(project, name):
    assert project.propose("file_propose", path=name, content="x")["state"] == "done"


@pytest.mark.parametrize("swapped", ["docs", "docs/plan.md"])
def test_a_link_swapped_in_after_the_proposal_fails_the_job(hub, swapped):
    project, neighbour = (Project(hub, mode, {"docs/plan.md": "alpha"}) for mode in ("review", None))
    job = project.patch(path="docs/plan.md")
    (project.folder / swapped).rename(project.folder / "aside")
    (project.folder / swapped).symlink_to(neighbour.folder / swapped)
    assert project.decide(job)["state"] == "failed" and neighbour.bytes("docs/plan.md") == b"alpha"


def test_a_link_that_keeps_being_swapped_in_is_never_followed(hub):
    project, neighbour = Project(hub, files={"real/plan.md": "ours"}), Project(hub, None, {"plan.md": SECRET})
    (project.folder / "link").symlink_to(neighbour.folder)
    over = threading.Event()

    def swap():
        while not over.is_set():
            for name in ("real", "link"):
                (project.folder / name).rename(project.folder / "docs")
                over.wait(0.0002)
                (project.folder / "docs").rename(project.folder / name)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        read = {project.read("docs/plan.md").get("content") for _ in range(100)}
        for number in range(50):
            project.propose("file_propose", path=f"docs/{number}.md", content="x")
    finally:
        over.set()
        swapper.join()
    assert read == {"ours", None} and [each.name for each in neighbour.folder.iterdir()] == ["plan.md"]


def test_names_from_a_mac_are_found_by_their_composed_form(hub):
    on_disk = unicodedata.normalize("NFD", "문서/견적.md")
    project = Project(hub, files={on_disk: "alpha"})
    project.grant(approvedFolders=["문서"])
    assert [entry["name"] for entry in project.ask("files_list", path="문서")["results"]] == ["견적.md"]
    assert project.propose("file_propose", path="문서/견적.md", content="x")["code"] == "conflict"
    job = project.propose("file_propose", path="문서/견적.md", content="omega", expectedHash=sha256(b"alpha"))
    assert (job["state"], project.bytes(on_disk)) == ("done", b"omega")
    assert project.run(f"cat '{on_disk}'")["output"] == "omega"


@pytest.mark.parametrize(("tool", "more"), [("file_delete", {}), ("file_move", {"destination": "계약.md"})])
def test_undoing_gives_a_name_from_a_mac_back_as_it_was(hub, tool, more):
    on_disk = unicodedata.normalize("NFD", "견적.md")
    project = Project(hub, files={on_disk: "alpha"})
    job = project.propose(tool, path="견적.md", expectedHash=sha256(b"alpha"), **more)
    assert project.decide(job, "undo")["state"] == "done"
    assert [each.name for each in project.folder.iterdir()] == [on_disk]


def test_a_bare_repository_is_not_taken_apart(project):
    for path in ("mirror.git/HEAD", f"mirror.git/objects/ab/{'c' * 38}", "mirror.git/objects/pack/pack-1.pack"):
        project.put(path, "x")
        assert project.change("file_copy", path, destination="copy")["code"] == "not_allowed"
        assert project.change("file_delete", path)["code"] == "not_allowed"
