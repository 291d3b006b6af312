from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import documents

TOKEN = "ghp" + "_" + "Kq7Vb2Nx9Lm4Tz8Rc1Wy6Hd3Fs5Jp0GaEuXo"
WORDS = ["2,200,000원", "3.14", "견적서를", "contract.", "QT-2026-0315", "🐘", "x" * 90]
GAPS = [" ", "  ", "\n", "\n\n", "\t", "\n# ", " " * 2500]


def pieces(found):
    return [found.text[each.start : each.end] for each in found.passages]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS), st.integers(1, 150)), min_size=1, max_size=8))
def test_passages_cover_the_text_and_split_no_word(extract, runs):
    text = "".join((word + gap) * (times if len(gap) < 9 else 1) for word, gap, times in runs)
    found = extract(text, "a.md")
    assert found.text == text
    assert [word for piece in pieces(found) for word in piece.split()] == text.split()


def test_numbers_stay_whole_in_a_line_without_spaces(extract):
    found = extract("합계:1,234,567.89원/" * 900, "a.txt")
    assert sum(piece.count("1,234,567.89") for piece in pieces(found)) == 900


def test_markdown_is_located_by_its_headings(extract):
    filler = "내용이 이어진다. " * 60
    text = f"# 운영 안내\n{filler}\n```sh\n# not a heading\n```\n{filler}\n## 백업\n{filler * 5}"
    found = extract(text, "a.md")
    assert (found.text, found.title) == (text, "운영 안내")
    assert [each.location for each in found.passages] == ["운영 안내", "백업", "백업"]


def test_a_passage_stays_on_one_page(extract):
    found = extract(documents.pdf("첫째", "둘째 쪽의 긴 내용입니다\n" * 200, "셋째"), "a.pdf")
    assert [each.location for each in found.passages] == ["page 1", "page 2", "page 2", "page 3"]


def test_credentials_are_masked_in_text_title_and_locations(extract):
    found = extract(f"# Deploy {TOKEN}\n{'Pay 1200000000 KRW. ' * 40}\n# Next\nDone.", "a.md")
    assert TOKEN[4:] not in repr(found)
    assert found.redactions == 1
    assert "1200000000 KRW" in found.text
    assert pieces(found)[1] == "# Next\nDone."


def test_a_private_key_is_masked_across_a_page_break(extract):
    line, edge = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "-----{} PRIVATE" + " KEY-----"
    pages = f"{edge.format('BEGIN')}\n{line}", f"{line[::-1]}\n{edge.format('END')}\n끝"
    text = extract(documents.pdf(*pages), "a.pdf").text
    assert line not in text
    assert line[::-1] not in text
    assert text.split()[-3:] == ["[page", "2]", "끝"]
