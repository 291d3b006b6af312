import re
from pathlib import Path

import workspace_gateway
from workspace_gateway.web.labels import LABELS
from workspace_gateway.web.language import KOREAN, Language
from workspace_gateway.web.messages import said, without_pointer

STRING = r"""(?:"([^"]*)"|'([^']*)')"""
TRANSLATED = re.compile(rf"(?:\b_|language\.text)\({STRING}|(?:\b_n|language\.counted)\(\"[^\"]*\",\s*{STRING}")


def english_texts():
    package = Path(workspace_gateway.__file__).parent
    sources = [*package.rglob("*.html"), *package.rglob("*.py")]
    found = {"".join(groups) for path in sources for groups in TRANSLATED.findall(path.read_text())}
    return found | {words for group in LABELS.values() for words in group.values()}


def test_every_text_of_every_page_has_korean():
    assert len(english_texts()) > 200
    assert sorted(english_texts() - KOREAN.keys()) == []


def test_korean_has_the_same_placeholders():
    def placeholders(text):
        return sorted(re.findall(r"\{.*?\}", text))

    assert [english for english, korean in KOREAN.items() if placeholders(english) != placeholders(korean)] == []


def test_a_services_message_is_translated_with_its_numbers_and_stays_text():
    words, address = without_pointer("1 of 3 document roots are offline. `ai-workspace index --status` says why.")
    assert (said(Language("ko"), words), address) == ("문서 폴더 3개 중 1개가 오프라인입니다.", "/documents")
    assert said(Language("ko"), "<b>{0} 7 `x` `ai-workspace read <i>`") == (
        "&lt;b&gt;{0} 7 `x` <code>ai-workspace read &lt;i&gt;</code>"
    )


def test_what_a_run_counts_has_words(hub):
    counted = {name for kind in ("tick", "verify", "backup") for name in hub.finish(kind)["counts"]}
    assert counted - LABELS["count"].keys() == {"bytes"}
