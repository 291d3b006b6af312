import json
import re
from pathlib import Path

from babel.messages.extract import extract_from_dir

import workspace_gateway
from tests.dashboard.support import words_of
from tests.support.hub import fresh
from workspace_gateway.web.labels import LABELS
from workspace_gateway.web.language import KOREAN
from workspace_gateway.web.messages import said


def english_texts():
    methods = [("**.html", "jinja2.ext:babel_extract"), ("web/**.py", "python"), ("dashboard/**.py", "python")]
    options = {"**.html": {"silent": "false"}}
    found = extract_from_dir(
        Path(workspace_gateway.__file__).parent, methods, options, {"_": None, "_n": (1, 2), "text": None}
    )
    return {each[2] for each in found} | {words for group in LABELS.values() for words in group.values()}


def entry_for(text):
    if isinstance(text, str):
        return f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""'
    return 'msgid "{}"\nmsgid_plural "{}"\nmsgstr[0] ""'.format(*text)


def test_every_text_of_every_page_has_korean():
    texts, translated = english_texts(), {message.id for message in KOREAN if message.string}
    assert len(texts) > 300
    assert not texts - translated, "Add to korean.po:\n\n" + "\n\n".join(map(entry_for, texts - translated))


def test_korean_has_the_same_placeholders():
    def placeholders(text):
        return sorted(re.findall(r"\{.*?\}", text if isinstance(text, str) else text[-1]))

    assert [each.id for each in KOREAN if each.id and placeholders(each.id) != placeholders(each.string)] == []


def test_a_services_message_stays_text():
    assert said("<b>{0} 7 `x` `ai-workspace read <i>`") == (
        "&lt;b&gt;{0} 7 `x` <code>ai-workspace read &lt;i&gt;</code>"
    )


def test_a_skipped_file_and_a_refusal_are_explained_in_korean(hub):
    name = f"{fresh()}.txt"
    (hub.new_folder() / name).touch()
    hub.finish("index")
    korean = {"Accept": "text/html", "Accept-Language": "ko"}
    assert "파일에 글자가 없습니다" in hub.http.get("/documents", params={"path": name}, headers=korean).text
    assert "The file is empty" in words_of(hub, f"/documents?path={name}")
    assert "100자 이내로" in hub.http.post("/topics", data={"topic": "가" * 101, "text": "x"}, headers=korean).text
    assert "입력한 내용을 확인하세요" in hub.http.post("/topics", data={"topic": "?", "text": "x"}, headers=korean).text


def test_what_a_run_counts_has_words(hub):
    counted = {name for kind in ("tick", "verify", "backup") for name in hub.finish(kind)["counts"]}
    assert counted - LABELS["count"].keys() == {"bytes"}
