"""Whether an item bears on a prompt. Nobody asked for it, so a shared everyday word is not enough. No I/O."""

import re
from collections.abc import Container, Mapping

from ai_workspace.common.text import Word, analyse, query_words

# An item needs one whole point. These are what a word in both is worth.
_ENOUGH = 1.0
_NAME, _WORD, _EVERYDAY = 1.0, 0.5, 0.1
# A word that runs through the topic tells its items apart less.
_WIDESPREAD_ITEMS, _WIDESPREAD_SHARE, _WIDESPREAD = 3, 0.1, 0.4
# Closeness in meaning is worth nothing at the first cosine, and a whole point at the second.
_UNRELATED, _RELATED = 0.79, 0.86
_MAX_WORDS = 60
# An item with less than this share of the best one's score is not shown beside it.
_BESIDE_THE_BEST = 0.6

_EVERYDAY_WORDS = """
add again already app bad better branch break bug build call change check clean code commit continue create data
default delete done each error every explain fail feature file find fine first fix function get give go good great
help instead keep know last let like line list look make more move must name need never new next no not now off ok okay
old one only open out over please project push put read remove rename right run same see set show start still stop sure
switch take test thank thing think time try two type up update use user value want way without work write yes
추가 수정 변경 삭제 확인 사용 작성 정리 설명 진행 계속 실행 테스트 코드
파일 함수 작업 문제 오류 에러 버그 기능 다시 지금 이제 이거 그거 먼저 다음 해줘 하자 해봐
주세요 만들어 바꿔 고쳐 넣어 한다 했다 있다 없다 않는다 때문 대신 어떻게 부분 필요
"""
_EVERYDAY_TERMS = frozenset(analyse(_EVERYDAY_WORDS))
# PgBouncer, S3, JWT, and a capital in mid-sentence.
_NAME_LIKE = re.compile(r"\b[A-Za-z]+[A-Z0-9][A-Za-z0-9]*|(?<=[a-z,가-힣] )[A-Z][a-z]+", re.ASCII)
_LATIN = re.compile("[A-Za-z]{3,}")
_HANGUL = re.compile("[가-힣]")


def telling_words(prompt: str, topic: str) -> list[Word]:
    """Empty when it has only everyday words. The topic's own name tells nothing."""
    own = set(analyse(topic))
    words = [word for word in query_words(prompt) if not own.issuperset(word.core)][:_MAX_WORDS]
    return words if not all(map(_is_everyday, words)) else []


def bearing(
    prompt: str, words: list[Word], texts: Mapping[str, str], cosines: Mapping[str, float], known: Container[str]
) -> list[str]:
    """The ids of the texts that bear on it, best first, without those that the chat knows."""
    terms = {id: set(analyse(text)) for id, text in texts.items()}
    scores = {id: max(cosines.get(id, 0) - _UNRELATED, 0) / (_RELATED - _UNRELATED) for id in texts}
    named = _names_in(prompt)
    for word in words:
        having = [id for id in texts if word.found_in(terms[id])]
        is_widespread = len(having) > max(_WIDESPREAD_ITEMS, _WIDESPREAD_SHARE * len(texts))
        for id in having:
            is_name = word.found_in(named) or word.found_in(_names_in(texts[id]))
            worth = _EVERYDAY if _is_everyday(word) else _NAME if is_name else _WORD
            scores[id] += worth * (_WIDESPREAD if is_widespread else 1)
    scores = {id: score for id, score in scores.items() if id not in known}
    floor = max(_ENOUGH, _BESIDE_THE_BEST * max(scores.values(), default=0))
    return sorted((id for id in scores if scores[id] >= floor), key=lambda id: -scores[id])


def _is_everyday(word: Word) -> bool:
    is_small_number = word.text.isdigit() and len(word.text) < 4
    return is_small_number or len(word.core[0]) < 2 or word.core[0] in _EVERYDAY_TERMS


def _names_in(text: str) -> set[str]:
    """In Korean, a word in Latin letters is the name of something."""
    return set(analyse(" ".join((_LATIN.findall(text) if _HANGUL.search(text) else []) + _NAME_LIKE.findall(text))))
