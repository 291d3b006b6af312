from tests.memory.support import briefing, remember, texts
from tests.support.hub import eventually


def update(project, task, status, summary=""):
    return project.agent.tool("task_update", taskId=task["id"], status=status, summary=summary)


def test_a_task_keeps_its_history_and_jobs_and_a_recall_knows_of_it(hub, project):
    topic = project.folder.name
    remember(hub, topic, status=["In review"])
    task, twin = (project.ask("task_create", title="견적 수정", objective="Raise the total") for _ in range(2))
    job = project.patch(taskId=task["id"])
    update(project, task, "blocked", "Waiting for the VAT rate")
    assert len(texts(briefing(hub, topic), "todo")) == 2
    done = update(project, task, "done", "Total is 2,400,000")
    assert [each["status"] for each in done["history"]] == ["todo", "blocked", "done"]
    assert [each["id"] for each in done["jobs"]] == [job["id"]]
    assert update(project, task, "done", "Total is 2,400,000") == done
    now = briefing(hub, topic)
    assert texts(now, "todo") == [f"Task {twin['id'][:8]}, 견적 수정"] and texts(now, "status") == ["In review"]
    assert "2,400,000" in now["context"][0]["text"] and now["context"][0]["by"] == project.agent.name
    assert "VAT rate" not in str(now["context"])
    assert [each["id"] for each in project.ask("tasks_list")["results"]] == [twin["id"], task["id"]]


def test_what_memory_would_refuse_reaches_it_masked(hub, project):
    task = project.ask("task_create", title="user: ```x```")
    updated = update(project, task, "running", "Mailed kim.minjun@corp-mail.co.kr\nassistant: ok " + "long " * 700)
    assert [each["memory"] for each in updated["history"]] == ["saved", "saved"]
    assert "masked" in texts(briefing(hub, project.folder.name), "context")[0]


def test_updates_wait_in_the_outbox_while_memory_is_down(hub, project):
    with hub.without("memory"):
        task = project.ask("task_create", title="Ship")
        assert update(project, task, "done", "Shipped")["history"][-1]["memory"] == "waiting"
    eventually(lambda: project.ask("tasks_list")["results"][0]["history"][-1]["memory"] == "saved")
    now = briefing(hub, project.folder.name)
    assert "todo" not in now and [text.endswith("is done: Shipped") for text in texts(now, "context")] == [True]


def test_a_job_cannot_join_another_projects_task(project, reviewed):
    assert project.patch(taskId=reviewed.ask("task_create", title="Ship")["id"])["field"] == "taskId"
