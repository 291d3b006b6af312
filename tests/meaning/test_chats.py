from tests.support.hub import eventually, fresh
from tests.transfer.test_history import conversation


def found(owner, query, project):
    def answer():
        reply = owner.api("GET", "/history", query=query, project=project)
        return not reply["notices"] and reply

    return eventually(answer)["results"]


def test_a_message_is_found_in_the_other_language_and_only_in_its_project(owner):
    project, texts = fresh(), ["Good morning", "로고 색상은 청록으로 갑시다", "Let's ship releases on Tuesdays."]
    owner.api("POST", "/history", conversation(project, *texts))
    owner.finish("embed")
    first = found(owner, "Which colour did we pick for the logo?", project)[0]
    assert (first["text"], first["found_by"]) == (texts[1], "meaning")
    assert "found_by" not in found(owner, "로고 색상", project)[0]
    assert found(owner, "Which colour did we pick for the logo?", fresh()) == []
    assert found(owner, "How do volcanoes erupt?", project) == []
    [cold] = eventually(lambda: owner.tool("workspace_recall", query="릴리스는 화요일에 배포하기로 했나?")["results"])
    assert (cold["excerpts"][0]["text"], cold["excerpts"][0]["found_by"]) == (texts[2], "meaning")


def test_of_two_that_match_about_equally_the_later_comes_first(owner):
    project = fresh()
    said = {
        "2026-01-05": "The staging port is 8080.",
        "2026-02-05": "After a long talk with the network people, the staging port is 9090 from now on.",
        "2026-03-05": "The port of Busan was lovely.",
    }
    for day, text in said.items():
        owner.api("POST", "/history", conversation(project, text, day=day))
    assert [each["at"][:7] for each in found(owner, "staging port", project)] == ["2026-02", "2026-01", "2026-03"]
