"""Secrets in plain text: never shown to an agent, and never lost to one's edit."""

import io

import docx
import pytest

from tests.files.project import Project

ONE, TWO, MASK = "Tf9!" + "kq27xLm", "Zz4#" + "pw81nnQ", "[masked credential]"
PATH = "terraform.tfvars"
TEXT = f'region = "seoul"\r\ndb_password = "{ONE}"\r\nsize = 2\r\nadmin_password = "{TWO}"\r\n'
SEEN = TEXT.replace(ONE, MASK).replace(TWO, MASK)


@pytest.fixture
def project(hub):
    return Project(hub, files={PATH: TEXT})


def test_reads_searches_and_diffs_are_masked_but_the_owners_diff_is_not(hub, project):
    page = project.read(PATH)
    assert page["content"] == SEEN and "masked" in page["notices"][0]
    assert project.ask("files_read_batch", paths=[PATH])["results"][0]["content"] == SEEN
    assert project.ask("files_search", query=ONE[:5])["results"] == []
    [found] = project.ask("files_search", query="admin_")["results"]
    assert (found["line"], found["text"]) == (4, f'admin_password = "{MASK}"')
    job = project.patch("size = 2", "size = 3", PATH)
    diff = project.agent.tool("file_diff", jobId=job["id"])["diff"]
    assert "+size = 3" in diff and ONE not in diff and TWO not in diff
    assert ONE in hub.api("GET", f"/jobs/{job['id']}/diff")["diff"]


def test_a_search_counts_the_lines_of_a_masked_key(project):
    project.put(
        "notes.txt", "key:\n-----BEGIN PRIVATE" + f" KEY-----\n{'Qk9x' * 16}\n-----END PRIVATE KEY-----\nlast\n"
    )
    assert [found["line"] for found in project.ask("files_search", query="last")["results"]] == [5]


def test_a_patch_keeps_the_values_under_its_masks(project):
    both = f'{MASK}"\nsize = 2\nadmin_password = "{MASK}'
    for old, new, before, after in [
        (
            f'db_password = "{MASK}"\n',
            f'old_password = "{MASK}"\n\n',
            f'db_password = "{ONE}"',
            f'old_password = "{ONE}"\r\n',
        ),
        (both, both.replace("2", "9"), "= 2", "= 9"),
        (f'admin_password = "{MASK}"', "admin_password = var.admin", f'"{TWO}"', "var.admin"),
    ]:
        project.put(PATH, TEXT)
        assert project.patch(old, new, PATH)["state"] == "done"
        assert project.bytes(PATH).decode() == TEXT.replace(before, after)


def test_a_mask_is_never_written(project):
    refused = [
        project.change("file_propose", PATH, content=SEEN.replace("seoul", "tokyo")),
        project.propose("file_propose", path="copy.tfvars", content=SEEN),
        project.propose("document_edit", path="a.docx", operation="create_docx", content=SEEN),
        project.patch("size = 2", f'token = "{MASK}"', PATH),
        project.patch(SEEN, f'db_password = "{MASK}"', PATH),
        project.patch('db_password = "[masked', 'db_password = "[', PATH),
        project.run(f"echo '{MASK}' > {PATH}"),
    ]
    assert {each.get("code") for each in refused} == {"would_lose_content"}
    assert project.bytes(PATH).decode() == TEXT


def test_a_patch_tells_nothing_of_a_secret(project):
    right, wrong = (project.patch(f'db_password = "{guess}', "x", PATH) for guess in (ONE[:3], "abc"))
    assert right == wrong and not right["ok"]
    assert "uncover" in project.patch("db_password", "colour", PATH)["message"]


def test_a_file_that_speaks_of_masks_can_be_changed(project):
    project.put("plan.md", f"alpha {MASK}\n")
    assert project.patch(f"alpha {MASK}", f"{MASK} beta")["state"] == "done"
    assert project.change("file_propose", content=f"{MASK} omega\n")["state"] == "done"


def test_a_commands_output_is_masked(hub, project):
    if hub.api("GET", "/projects")["commands"] != "confined":
        pytest.skip("this kernel has no Landlock")
    project.put("main.tf", TEXT)
    job = project.ended(project.run("cat main.tf; grep --color=always db_password main.tf"))
    assert job["output"] == f'{SEEN}db_password = "{MASK}"\r\n'


def test_a_command_cannot_encode_a_file_that_is_known_to_hold_secrets(hub, project):
    if hub.api("GET", "/projects")["commands"] != "confined":
        pytest.skip("this kernel has no Landlock")
    project.put("deploy/db-secret.yaml", TEXT)
    job = project.ended(project.run(f"exec 2>&-; mv {PATH} a; ln {PATH} a; base64 {PATH}; base64 a; od deploy/*"))
    assert job["output"].strip("0\n") == "" and f"'deploy/db-secret.yaml', '{PATH}'" in job["message"]
    for tool in ("file_copy", "file_move"):
        for destination in ("a.txt", "node_modules/a.tfvars"):
            assert project.change(tool, PATH, destination=destination)["code"] == "not_allowed"
    assert project.change("file_copy", PATH, destination="test.tfvars")["state"] == "done"


def test_a_document_edit_tells_nothing_of_a_secret(project):
    document = docx.Document()
    document.add_paragraph(f"Seoul office password: {ONE}")
    document.save(saved := io.BytesIO())
    project.put("a.docx", saved.getvalue())

    def replace(old, new):
        edits = [{"oldText": old, "newText": new}]
        return project.change("document_edit", "a.docx", operation="replace_text", edits=edits)

    assert replace(ONE[:3], "x") == replace("abc", "x")
    assert "uncover" in replace("password", "colour")["message"]
    assert replace("Seoul", "Busan")["state"] == "done"
    assert docx.Document(project.folder / "a.docx").paragraphs[0].text == f"Busan office password: {ONE}"
