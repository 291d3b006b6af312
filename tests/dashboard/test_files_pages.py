from playwright.sync_api import expect

from tests.dashboard.support import press
from tests.files.project import Project

MARKUP = "<img src=x onerror=alert(1)>"


def test_from_a_grant_through_proposal_and_approval_to_undo(hub, page):
    project = Project(hub, None, name="0 first")
    page.goto("/files/projects")
    card = page.locator(f"#project-{project.id}")
    if card.get_attribute("open") is None:
        card.get_by_text("0 first").click()
    expect(card).to_contain_text(".env")
    card.get_by_label("The whole project").check()
    card.get_by_label("Agents may propose").check()
    card.get_by_role("button", name="Save the grants").click()
    expect(card.locator("summary").first).to_contain_text("Ask every time")

    job = project.patch(new=MARKUP)
    page.goto("/")
    page.get_by_role("link", name="for your approval").click()
    proposal = page.locator(f"#job-{job['id']}")
    expect(proposal.locator(".diff")).to_contain_text(f"-alpha beta beta\n+{MARKUP} beta beta")
    expect(proposal.locator(".diff .bad")).to_have_text("-alpha beta beta")
    proposal.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Approved, and done.")).to_be_visible()
    assert project.bytes().startswith(MARKUP.encode())

    page.get_by_role("link", name="History").click()
    page.locator("main li").first.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone.", exact=True)).to_be_visible()
    assert project.bytes() == b"alpha beta beta\n"


def test_a_command_is_approved_watched_and_stopped_by_the_pause_switch(hub, page):
    project = Project(hub, "review")
    job = project.run(f"echo '{MARKUP}' #\u202e\nsleep 100")
    page.goto("/files")
    proposal = page.locator(f"#job-{job['id']}")
    expect(proposal).to_contain_text("⟦U+202E⟧")
    expect(proposal).to_contain_text(".env")
    proposal.get_by_role("button", name="Approve").click()
    expect(page.locator("#output")).to_have_text(MARKUP)
    press(page, "Pause all access")
    expect(page.locator("main")).to_contain_text("You paused all file access.")
    press(page, "Resume")
    expect(page.get_by_role("button", name="Pause all access")).to_be_visible()


def test_markup_stays_text_and_fits_a_phone(hub, page):
    project = Project(hub, "review", name=f"0 {MARKUP}")
    task = project.ask("task_create", title=MARKUP, objective=MARKUP)
    done = project.decide(project.propose("file_propose", path=MARKUP, content=MARKUP * 20, taskId=task["id"]))
    project.propose("file_move", path=MARKUP, destination=MARKUP * 2)
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("", "/tasks", "/history", "/projects", f"/jobs/{done['id']}"):
        page.goto(f"/files{path}")
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert not page.locator("main img").count() and page.evaluate("document.documentElement.scrollWidth") <= 360
