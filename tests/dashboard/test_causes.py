"""Pages word what the services say from its code."""

from ai_workspace.api.causes import CODES
from tests.support.hub import fresh
from workspace_gateway.web.causes import CAUSES

KOREAN = {"Accept": "text/html", "Accept-Language": "ko"}


def test_every_cause_has_words():
    assert set(CODES.values()) == set(CAUSES)


def test_an_exclusion_and_a_search_notice_are_worded_with_their_values(hub):
    folder, word = hub.new_folder(), fresh("w")
    for name in ("one.txt", "two.txt", "app.min.js"):
        (folder / name).write_text(f"{word} draft")
    hub.finish("index")
    where = f"documents/{folder.name}"
    [skipped] = hub.api("GET", "/index/skipped", folder=where)["results"]
    assert (skipped["cause"], skipped["detail"]) == ("generated", "It is generated or minified code.")
    assert (
        "압축된 코드입니다" in hub.http.get("/documents", params={"path": f"{where}/app.min.js"}, headers=KOREAN).text
    )
    assert "파일 2개를 제외했습니다" in hub.http.get("/search", params={"q": f"{word} -draft"}, headers=KOREAN).text
    for_agents = hub.tool("search_local", query=f"{word} -draft")
    assert "2 files were left out for what follows a minus sign." in for_agents["notices"]
    assert "coded_notices" not in for_agents


def test_another_services_refusal_is_worded_by_its_cause(hub):
    assert "이 항목이 없습니다" in hub.http.get("/items/" + "a" * 16, headers=KOREAN).text
    assert hub.attempt("search_local", query=" ")["cause"] == "blank"
