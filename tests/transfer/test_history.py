import pytest

from tests.memory.support import recall, remember, size
from tests.support.hub import fresh

# In two halves, so that no scanner takes this file for a leak.
KEY = "ghp_" + "Zq3xK9mP2vL8nR5tW7yB4cD6fG1hJ0sA2eUi"


def conversation(project, *texts, session=None, first=0, day="2026-01-05"):
    messages = [
        {
            "id": f"m:{at}",
            "speaker": ("user", "assistant")[at % 2],
            "text": text,
            "at": f"{day}T10:{at // 60:02}:{at % 60:02}+09:00",
        }
        for at, text in enumerate(texts, first)
    ]
    return {"source": "manual", "project": project, "session": session or fresh(), "messages": messages}


def found(hub, query, project=None, **more):
    return hub.api("GET", "/history", query=query, project=project, **more)["results"]


def test_an_answer_is_found_through_the_question_before_it(hub):
    project = fresh()
    hub.api(
        "POST", "/history", conversation(project, "Hello", "Hi", "로고 색상은 뭘로 할까?", "청록으로 갑시다", "Thanks")
    )
    hub.api("POST", "/history", conversation(fresh(), "로고 색상"))
    asked, answer, *_ = found(hub, "로고 색상을 어떻게 정했지", project)
    assert (asked["id"], answer["text"], answer["at"]) == ("m:2", "청록으로 갑시다", "2026-01-05T10:00:03+09:00")
    assert [each["id"] for each in answer["context"]] == ["m:2", "m:4"]
    assert found(hub, "unrelated", project) == []


def test_the_day_and_the_speaker_count_as_words(hub):
    project = fresh()
    for day in ("2026-01-05", "2026-03-09"):
        hub.api("POST", "/history", conversation(project, "the logo", day=day))
    assert [found(hub, f"logo in {month}", project)[0]["at"][:7] for month in ("January", "March")] == [
        "2026-01",
        "2026-03",
    ]


def test_a_repeat_changes_nothing_and_later_messages_join_in_order_of_time(hub):
    project, session = fresh(), fresh()
    late = conversation(project, *(f"filler {number}" for number in range(150)), "zebra", session=session, first=2)
    assert [hub.request("POST", "/history", late).status_code for _ in range(2)] == [201, 200]
    assert hub.api("POST", "/history", conversation(project, "apple", "mango", session=session))["added"] == 2
    assert hub.api("POST", "/history", conversation(project, "lemon", session=session))["updated"] == 1
    assert found(hub, "apple", project) == []
    assert [each["text"] for each in found(hub, "mango", project)[0]["context"]] == ["lemon", "filler 0"]
    assert [each["text"] for each in found(hub, "zebra", project)[0]["context"]] == ["filler 149"]


def test_secrets_are_masked_before_they_are_stored(hub):
    project = fresh()
    assert (
        hub.api("POST", "/history", conversation(project, f"deploy with {KEY} as kim.minjun@corp-mail.co.kr"))["masked"]
        == 2
    )
    assert KEY not in str(found(hub, "deploy", project)) and found(hub, KEY, project) == []
    assert found(hub, "minjun", project) == []


@pytest.mark.parametrize("budget", [1000, 4000])
def test_chats_stand_in_for_memory_only_with_the_scope_and_only_when_it_has_nothing(hub, budget):
    project, word = fresh(), fresh("w")
    long = "다른 이야기입니다. " * 300
    remember(hub, fresh(), status=["Something else"])
    for _ in range(8):
        hub.api("POST", "/history", conversation(project, long, f"{long}We picked {word} for the logo. {long}", long))
    cold = recall(hub, f"예전에 {word} 얘기한 것 찾아봐", budget=budget)
    [result] = cold["results"]
    assert (cold["layer"], result["topic"]) == ("cold", project) and word in result["excerpts"][0]["text"]
    assert size(cold) <= budget and len(result["excerpts"]) + cold["omitted"]["excerpts"] == 8
    assert recall(hub.agent(), word)["layer"] == recall(hub, word, since="2026-02-01")["layer"] == "none"
    assert recall(hub, f"{word} {fresh()} {fresh()}")["layer"] == "none"
    remember(hub, fresh(), decisions=[f"Use {word}"])
    assert recall(hub, word)["layer"] == "warm"


def test_the_owner_deletes_a_session_or_a_project(hub, run):
    project, session = fresh(), fresh()
    for each in (session, None, None):
        hub.api("POST", "/history", conversation(project, "apple", "pear", session=each))
    assert hub.request("DELETE", "/history").status_code == 422
    assert hub.api("DELETE", "/history", {"project": project, "session": session})["messages"] == 2
    assert len({each["session"] for each in found(hub, "apple", project)}) == 2
    assert run("history", "--delete", "--project", project)["sessions"] == 2
    assert found(hub, "apple", project) == [] and project not in str(hub.api("GET", "/history/projects"))


def test_history_is_no_part_of_the_ledger_that_sync_publishes(hub):
    word = fresh("w")
    before = hub.api("GET", "/health")["facts"]["memory"]["events"]
    hub.api("POST", "/history", conversation(word, word))
    assert hub.api("GET", "/health")["facts"]["memory"]["events"] == before
    assert word not in str(hub.api("GET", "/export/aimemory"))


def test_a_deleted_chat_stays_deleted_until_the_owner_asks_for_it(hub):
    project, other, session = fresh(), fresh(), fresh()
    chat = conversation(project, "apple", "pear", session=session) | {"title": "apple"}
    hub.api("POST", "/history", chat)
    hub.api("DELETE", "/history", {"project": project})
    assert hub.api("POST", "/history", chat | {"project": other})["deleted"] == 2
    assert other not in str(hub.api("GET", "/history/projects"))
    longer = conversation(project, "apple", "pear", "plum", session=session) | {"title": "apple"}
    reply = hub.api("POST", "/import", {"records": [{"conversation": longer}]})
    assert reply["added"] == 1 and "deleted" in reply["notices"][0]["message"]
    assert found(hub, "apple", project) == [] and "apple" not in str(found(hub, "plum", project))
    assert hub.api("POST", "/import", {"records": [{"conversation": longer}], "undelete": True})["added"] == 2
    assert found(hub, "apple", project) and hub.api("POST", "/history", longer)["deleted"] == 0
