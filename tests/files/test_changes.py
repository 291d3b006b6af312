import re
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files.project import Project, sha256
from tests.support.hub import fresh
from workspace_files.text.lines import hunks, lines_of

TEXT = "견적서를 보냅니다\n합계는 2,200,000원입니다\n감사합니다\n"


def tree(project):
    return {
        str(path.relative_to(project.folder)): path.is_file() and (path.read_bytes(), path.stat().st_mode)
        for path in project.folder.rglob("*")
    }


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff"), ("cp949", "")],
)
def test_a_file_keeps_its_mode_encoding_and_line_ends(hub, encoding, mark, end):
    def saved(text):
        return (mark + text.replace("\n", end)).encode(encoding)

    project = Project(hub, files={"a.txt": saved(TEXT)})
    (project.folder / "a.txt").chmod(0o750)
    assert project.read("a.txt")["content"] == TEXT.replace("\n", end)
    job = project.patch("2,200,000원입니다\n감사", "2,400,000원입니다\n\n감사", "a.txt")
    assert project.bytes("a.txt") == saved(TEXT.replace("2,200,000원입니다", "2,400,000원입니다\n"))
    assert job["resultHash"] == sha256(project.bytes("a.txt"))
    project.change("file_propose", "a.txt", content=TEXT)
    assert tree(project) == {"a.txt": (saved(TEXT), 0o100750)}


def test_a_patch_leaves_the_other_characters_of_a_cp949_file_alone(hub):
    text = TEXT + "\uf90a 10\u2126 5\u212b\n"
    project = Project(hub, files={"a.txt": text.encode("cp949")})
    project.patch("감사합니다", unicodedata.normalize("NFD", "고맙습니다"), "a.txt")
    assert project.bytes("a.txt") == text.replace("감사합니다", "고맙습니다").encode("cp949")


def test_mixed_line_ends_stay_with_their_lines(hub):
    project = Project(hub, files={"a.txt": "one\r\ntwo\nthree\r\nfour\r\n"})
    project.change("file_propose", "a.txt", content="one\ntwo\nnew\nfour\n")
    assert project.bytes("a.txt") == b"one\r\ntwo\nnew\r\nfour\r\n"


def test_what_a_file_could_not_hold_is_refused(hub):
    files = {
        "a.txt": TEXT.encode("cp949"),
        "b.txt": TEXT.encode() + b"\xff",
        "c.bin": bytes(range(32)) * 9,
        "d.docx": "x",
    }
    project = Project(hub, files=files)
    before = tree(project)
    assert "U+1F600" in project.patch("감사합니다", "😀", "a.txt")["message"]
    assert project.patch("감사합니다", "x", "b.txt")["code"] == "would_lose_content"
    assert {project.change("file_propose", path, content="x")["code"] for path in ("c.bin", "d.docx")} == {
        "invalid_request"
    }
    assert project.read("c.bin")["kind"] == "binary" and tree(project) == before


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (["gamma"], "not in the file"),
        (["beta"], "more than once"),
        (["aa"], "more than once"),
        (["alpha b", "pha"], "overlap"),
    ],
)
def test_a_doubtful_patch_is_refused(hub, edits, cause):
    project = Project(hub, files={"plan.md": "alpha beta beta aaa"})
    reply = project.change("file_patch", edits=[{"oldText": old, "newText": ""} for old in edits])
    assert cause in reply["message"] and project.bytes() == b"alpha beta beta aaa"


def test_edits_all_apply_to_one_revision(project):
    edits = [{"oldText": "alpha", "newText": "beta beta"}, {"oldText": "beta beta", "newText": r"\1 alpha"}]
    assert project.change("file_patch", edits=edits)["state"] == "done" and project.bytes() == b"beta beta \\1 alpha\n"


def test_creating_needs_a_free_path_in_an_existing_folder(project):
    assert project.propose("file_propose", path="plan.md", content="x", expectedHash=None)["code"] == "conflict"
    assert project.propose("file_propose", path="new/a.md", content="x")["code"] == "not_found"
    assert project.propose("file_copy", path="plan.md", destination="plan.md")["code"] == "conflict"
    assert project.patch(expectedHash="0" * 64)["code"] == "conflict"
    assert project.propose("file_propose", path="empty.md", content="", expectedHash="")["resultHash"] == sha256(b"")


def test_every_kind_of_change_has_a_diff_and_can_be_undone(project):
    (project.folder / "plan.md").chmod(0o640)
    steps = [
        (lambda: project.propose("folder_create", path="new"), "new folder new"),
        (lambda: project.propose("file_propose", path="new/a.md", content="one"), "+one\n\\ No newline"),
        (lambda: project.patch(), "-alpha beta beta\n+omega beta beta\n"),
        (lambda: project.propose("file_copy", path="plan.md", destination="new/b.md"), "+++ b/new/b.md"),
        (lambda: project.propose("file_move", path="new/a.md", destination="c.md"), "rename to c.md"),
        (lambda: project.change("file_delete"), "+++ /dev/null"),
    ]
    made = []
    for step, shown in steps:
        made.append((tree(project), job := step()))
        assert job["state"] == "done" and shown in project.agent.tool("file_diff", jobId=job["id"])["diff"]
    for before, job in reversed(made):
        undoing = project.propose("file_restore", jobId=job["id"])
        assert (undoing["state"], undoing["restores"], tree(project)) == ("done", job["id"], before)
    assert project.propose("file_restore", jobId=undoing["id"])["state"] == "done" and (project.folder / "new").is_dir()


def test_nothing_is_undone_over_later_work(project):
    patched, folder = project.patch(), project.propose("folder_create", path="new")
    project.put("plan.md", "the owner's")
    project.put("new/a.md", "the owner's")
    assert project.propose("file_restore", jobId=patched["id"])["code"] == "conflict"
    assert project.propose("file_restore", jobId=folder["id"])["state"] == "failed"
    assert project.bytes() == project.bytes("new/a.md") == b"the owner's"


def test_an_edit_made_while_a_job_waits_wins(reviewed):
    job = reviewed.patch()
    reviewed.put("plan.md", "the owner's")
    assert reviewed.decide(job)["state"] == "failed" and reviewed.bytes() == b"the owner's"


@pytest.mark.parametrize("path", ["plan.md", "new.md"])
def test_of_several_writers_on_one_hash_exactly_one_wins(project, path):
    known = sha256(project.bytes()) if path == "plan.md" else None
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda n: project.propose("file_propose", path=path, content=str(n), expectedHash=known), range(8))
        )
    [winner] = [number for number, reply in enumerate(replies) if reply.get("state") == "done"]
    assert project.bytes(path) == str(winner).encode()
    assert {reply.get("state") or reply["code"] for reply in replies} <= {"done", "failed", "conflict"}


def test_retries_sent_at_once_are_one_job(project):
    same = {"requestId": fresh(), "expectedHash": sha256(project.bytes())}
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: project.patch("alpha", "alpha!", **same), range(8)))
    assert len({reply["id"] for reply in replies}) == 1 and project.bytes() == b"alpha! beta beta\n"


def test_long_files_and_folders_come_in_pages(hub):
    text = "가나다 abc\n" * 40_000
    project = Project(hub, files={"long.txt": text} | {f"many/{number}": "" for number in range(501)})
    pages = [project.read("long.txt")]
    while pages[-1]["nextOffset"]:
        pages.append(project.read("long.txt", offset=pages[-1]["nextOffset"]))
    assert "".join(page["content"] for page in pages) == text
    assert max(len(page["content"].encode()) for page in pages) <= 256 * 1024
    batch = project.ask("files_read_batch", paths=["missing", *["long.txt"] * 7])["results"]
    assert batch[0]["code"] == "not_found" and sum(len(each["content"].encode()) for each in batch[1:]) <= 1 << 20
    assert project.ask("files_list", path="many")["nextOffset"] == 500
    assert len(project.ask("files_list", path="many", offset=500)["results"]) == 1


def test_search_finds_names_and_lines_in_any_encoding_and_counts_what_it_skips(hub):
    files = {"a/합계.md": "", "b.txt": TEXT.encode("cp949"), "node_modules/c.txt": TEXT, "d.py": "F(x)\nf(x)\n"}
    project = Project(hub, files=files)
    found = project.ask("files_search", query="합계")
    assert {(hit["path"], hit["line"]) for hit in found["results"]} == {("a/합계.md", None), ("b.txt", 2)}
    assert (found["complete"], found["notSearched"]) == (True, 1)
    assert project.ask("files_search", query="f(X", limit=1)["complete"] is False


def test_a_tool_has_a_rest_twin(project):
    assert project.agent.api("POST", "/files/file_read", {"projectId": project.id, "path": "plan.md"}) == project.read()


def test_a_long_diff_with_every_other_line_changed_is_quick_and_exact():
    old, new = ("".join(f"line {n}{mark * (n % 2)}\n" for n in range(20_000)) for mark in ("", "!"))
    started = time.process_time()
    signs = [line[0] for line in hunks(old, new)]
    assert time.process_time() - started < 3 and signs.count("-") == signs.count("+") == 10_000


LINES = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "-\n", "@@ d\x0c\n"]), max_size=30)


@given(LINES, LINES)
def test_a_diff_leads_from_the_old_text_to_the_new(old, new):
    result, position = [], 0
    for line in lines_of("".join(hunks("".join(old), "".join(new)))):
        if header := re.match(r"@@ -(\d+),(\d+)", line):
            start = int(header[1]) - (header[2] != "0")
            result, position = result + old[position:start], start
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            result.append(line[1:])
    assert result + old[position:] == new
