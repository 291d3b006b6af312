import tracemalloc
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_workspace.common.text import analyse, idf, query_words, spelling, tally, term_score


def finds(query, text):
    words = query_words(query)
    return bool(words) and all(word.found_in(set(analyse(text))) for word in words)


SAME_NUMBER = [
    ["2200000", "2,200,000", "2.200.000", "2 200 000", "2\u202f200\u202f000", "2\u00a0200\u00a0000", "2'200'000"],
    ["2200000", "22,00,000", "２，２００，０００", "2,200,000.00", "2.200.000,00", "2_200_000"],
    ["43,500,000", "4,350만", "4350만 ", "4350 만", "4천3백5십만", "4천 350만", "43,500천", "43.5 million "],
    ["120000000", "1억 2천만", "1억2,000만 ", "1.2억", "1억 2천", "120백만"],
    ["25000", "2만 5천", "2.5만", "25 Thousand "],
    ["1250.75", "1,250.75", "1.250,75", "1'250.75"],
    ["010-1234-5678", "01012345678"],
    ["123-45-67890", "1234567890"],
    ["2026-03-05", "2026/3/5", "2026.03.05", "2026. 3. 5.", "2026년 3월 5일", "20260305"],
]


@pytest.mark.parametrize("forms", SAME_NUMBER)
def test_a_number_is_found_whatever_its_separators(forms):
    assert [(query, text) for query in forms for text in forms if not finds(query, f"합계 {text}원, KRW")] == []


@pytest.mark.parametrize("other", ["2,300,000", "22,000,000", "220,000", "2,200,000.5", "12,200,000", "2,200"])
def test_a_number_finds_no_other(other):
    [word] = query_words("2,200,000")
    assert not word.partly_in(set(analyse(other)))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("200", "100 200 300"),
        ("5678", "010-1234-5678"),
        ("2026-03", "2026-03-05"),
        ("3월", "2026년 3월 5일"),
        ("2026년", "2026년 3월 5일"),
        ("1200", "USD1,200"),
        ("QT-2026-0315", "견적 QT-2026-0315호"),
        ("견적서", "고객견적서를 보냈다"),
        ("견적서를", "견적서"),
        ("집", "집에 간다"),
        ("유지보수비용", "유지보수 비용"),
        ("견적서", unicodedata.normalize("NFD", "견적서를")),
        ("Memcached", "Memcached를"),
        ("refund", "Refunds"),
        ("refresh access token", "def refreshAccessToken():"),
        ("refreshaccesstoken", "refreshAccessToken"),
        ("http server", "HTTPServer"),
        ("4350", "4,350만원"),
        ("4350만 원", "대금 4,350만원을"),
        ("25,300원", "2만 5300원"),
        ("1500000000000", "1조 5천억"),
        ("30000", "5만 3만"),
        ("제3조", "제 3 조"),
        ("cafe", "Café"),
        ("東京", "東京都"),
        ("software", "soft\u00adware"),
    ],
)
def test_a_word_is_found_in_its_other_forms(query, text):
    assert finds(query, text)


def test_part_of_an_amount_or_a_version_is_not_a_match():
    assert not finds("200", "2,200,000")
    assert not finds("3.1", "3.10")
    assert not finds("1.2", "1.2.3")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("4,350만원", "4,350원"),
        ("43,500,000원", "43,600,000 원"),
        ("30000", "3만큼"),
        ("3000000000000", "제3조"),
        ("refreshAccessToken", "refresh the access token"),
    ],
)
def test_an_amount_or_an_identifier_has_no_partial_match(query, text):
    assert not any(word.partly_in(set(analyse(text))) for word in query_words(query))


def test_half_a_compound_is_a_partial_match_and_an_ending_is_none():
    [compound], [verb] = query_words("교육비"), query_words("보냈습니다")
    assert compound.partly_in(analyse("교육")) and not compound.found_in(analyse("교육"))
    assert not verb.partly_in(analyse("있습니다"))


def test_only_words_have_spellings():
    assert tally("Trainings 견적서를 2,200,000 x86 of")[1] == {"trainings", "견적서"}
    assert spelling("2200000") == ""


@given(st.text("0123456789,.-/'_: \u00a0년월일가를만억천원aZßé東ー٣²㈜\u0301\u1100\u00ad🐘"))
def test_any_text_gives_plain_terms_that_its_own_words_find(text):
    terms = analyse(text)
    assert all(term and ":" not in term and " " not in term for term in terms)
    assert tally(text)[0] == Counter(terms)
    assert all(set(word.terms) <= set(terms) and word.core for word in query_words(text))


@pytest.mark.timeout(20)
@pytest.mark.parametrize("unit", ["1", "1,", "111 ", "1.", "11-", "a1", "111.", ",11", "1만", "1천 ", "aB"])
def test_long_runs_of_digits_and_separators_finish(unit):
    assert analyse(unit * 20_000 + "1x")


def test_rare_terms_and_short_texts_score_higher():
    assert idf(1, 100) > idf(50, 100) > idf(100, 100) > 0
    assert term_score(1, 2, 50, 100) > term_score(1, 1, 50, 100) > term_score(1, 1, 200, 100)


def test_a_long_run_leaves_nothing_in_the_caches():
    run = "".join(chr(0xAC00 + number % 11_000) for number in range(50_000))
    tracemalloc.start()
    try:
        for read in (analyse, tally, query_words):
            read(f"{run} word")
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < len(run)
