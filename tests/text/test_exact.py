import pytest

from ai_workspace.common.text.exact import is_exact


@pytest.mark.parametrize(
    "query",
    ["43,500,000", "4350만 원", "USD 1,200", "QT-2026-0315", "refreshAccessToken", "max_file_size", "src/app.py",
     "견적서 최종.xlsx", '"report.pdf"', "010-1234-5678", "2026년 3월 5일", "9c896dc4f0", "--force", "?!"],
)  # fmt: skip
def test_a_number_an_identifier_or_a_file_name_is_exact(query):
    assert is_exact(query)


@pytest.mark.parametrize(
    "query", ["invoice", "청구서", "dollars", "follow-up", "budget for 2027", "Who pays the rent?", "It was late."]
)
def test_words_are_not(query):
    assert not is_exact(query)
