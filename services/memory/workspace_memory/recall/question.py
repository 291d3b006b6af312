"""Reads a query: what may be a topic's name, what to look for in contents, and what is only a way of asking."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from ai_workspace.api.memory import Stage
from ai_workspace.api.names import compact, topic_key
from ai_workspace.common.text import Word, query_words
from ai_workspace.common.text.korean import without_suffix
from workspace_memory.recall.periods import Period, take_period

KeyT = TypeVar("KeyT")

_MAX_WORDS = 48
_MAX_WORDS_IN_A_NAME = 12


def _words(english: str, korean: str) -> re.Pattern[str]:
    """Whole words; a Korean one may carry a particle."""
    particle = "(?:들)?(?:은|는|이|가|을|를|에|의|도|만|엔|에는)?"
    return re.compile(rf"(?<![a-z0-9])(?:{english})(?![a-z0-9])|(?<![가-힣])(?:{korean}){particle}(?![가-힣])")


_ASKING = re.compile(
    r"(?<![a-z0-9])(?:(?:leave|left) off|pick (?:\w+ )?up|(?:catch|fill) (?:me|us) (?:up|in)"
    r"|(?:tell|show|give|remind) me|last time|so far|going on"
    r"|(?:talk|talked|talking) about|(?:work|worked|working) on|let'?s|please"
    r"|(?:we|i) (?:stop|stopped|get to|got to|say|said|discuss|discussed|need to))(?![a-z0-9])"
    # These are often typed with no space before them.
    r"|(?:얘기|이야기|논의|작업)(?:한|했던|하던)\s*(?:것|거|내용)?"
    r"|(?:찾아|검색해|보여|알려|정리해|요약해|말해|계속\s*해)\s*(?:봐요?|줘요?|주세요|줄래요?)"
    r"|어디까지\s*(?:했|됐|하|되|진행|왔|였)?[가-힣]*|이어서\s*(?:하|해|진행)?[가-힣]*"
    r"|(?<![가-힣])(?:뭐|뭘|무엇을?|어떻게)\s*(?:했|됐|하|해|되|돼|였|야|지|있|남)?[가-힣]*"
    r"|(?<![가-힣])(?:했|됐|있)(?:지|어|나|더라|었지|는지)요?(?![가-힣])"
)
_FILLER = _words(
    "resume|continue|recap|summary|summari[sz]e|briefing|overview|recall|remember|list|show|find|previously|earlier"
    "|status|state|progress|current|currently|now|next|steps?|latest|recent|recently|lately|last|new|open|left|remaining"
    "|happened|reasons?|changed|done|made|work|projects?|topics?|everything|anything"
    "|all|still|outstanding|pending|unfinished|items?|things?|stuff|doing|got|try|tried",
    r"(?:며칠\s*)?전에|예전|이전|지난번|저번|아까|혹시|우리|내가|제가|좀|관련|대해서?|대한|최근|요즘|지금|현재|다음|상태|상황|현황"
    r"|진행(?:\s*상황)?|작업|내용|요약|목록|사항|프로젝트|주제|남은|내린|무슨|어떤|왜|이유|언제|한|할|된|것|거|한\s*일|한\s*거|한\s*것|계속"
    r"|내|나|제|저|모든|전부|전체|아직|하던\s*(?:것|거|일)?|했던\s*(?:것|거|일)?|남[았아][가-힣]*",
)
_LISTS = {
    "decisions": _words(
        "decisions?|decided?", r"결정\s*사항|결정(?:한|된|했던)?\s*(?:것|거)?|(?:결)?정했[가-힣]*|정한\s*(?:것|거)?"
    ),
    "todo": _words("todos?|to-dos?|to do list|left to do|tasks?", r"(?:해야\s*)?할\s*일|남은\s*일"),
    "failed_approaches": _words(
        "failed (?:approach(?:es)?|attempts?)|dead ends?|(?:that|which|what)(?: has| have)? failed"
        "|(?:did|does)(?: not|n['’]t) work",
        r"(?:실패(?:한|했던)|안\s*(?:된|됐던|되던))\s*(?:방법|시도|접근|것|거|게)|삽질",
    ),
    "rules": _words("rules", "규칙"),
    "handoffs": _words("hand-?offs?", "인수인계|핸드오프"),
}
_DUE: dict[Literal["overdue", "due"], re.Pattern[str]] = {
    "overdue": _words(
        "overdue|past due|(?:late|behind) (?:on|with|for)|(?:am i|are we|is anything) (?:running )?(?:late|behind)",
        r"(?:기한|마감일?)[이가]?\s*(?:지난|넘긴|넘은)|(?:밀린|늦은|늦어진)\s*(?:일|거|것|게)?",
    ),
    "due": _words("due(?! to)|deadlines?|agenda", r"마감(?:일|인)?|기한"),
}
_RESUMING = re.compile(r"(?:leave|left) off|catch (?:me|us) up|resume|continue|어디까지|이어서")
_STAGES: dict[Stage, re.Pattern[str]] = {
    "candidate": _words("candidates?", "후보"),
    "archive": _words("archived", r"보관(?:된|한)|아카이브(?:된)?"),
}


@dataclass(frozen=True)
class Question:
    text: str
    # Compact, like every spelling of a name here.
    whole: str
    # The same, less phrases such as "where did we leave off".
    asked: str
    # Each run of words, which might be a name, and the words that it is made of.
    spellings: Mapping[str, str]
    words: list[Word]
    lists: list[str]
    period: Period | None
    due: Literal["overdue", "due"] | None
    # Whether it asks to go on with the work, and so for a whole briefing.
    resumes: bool
    stage: Stage | None

    def words_beside(self, spellings: Iterable[str]) -> list[Word]:
        """The words that are not part of these names."""
        taken = {term for spelling in spellings for word in query_words(self.spellings[spelling]) for term in word.core}
        return [word for word in self.words if not taken.issuperset(word.core)]

    def text_beside(self, spellings: Iterable[str]) -> str:
        """The question as it was put, without these names."""
        text = self.text
        for spelling in spellings:
            name = r"[\W_]*".join(map(re.escape, self.spellings[spelling].split()))
            text = re.sub(name, " ", text, flags=re.IGNORECASE)
        return " ".join(text.split())

    @property
    def is_about_preferences(self) -> bool:
        return self.asked in ("preferences", "mypreferences", "선호", "선호사항")

    @property
    def asks_for_something(self) -> bool:
        return bool(self.words or self.lists or self.period or self.stage or self.due)


def read_question(query: str) -> Question:
    text = unicodedata.normalize("NFC", query).casefold()
    asked = _ASKING.sub(" ", text)
    rest, lists = _take(_LISTS, asked)
    rest, dues = _take(_DUE, rest)
    rest, period = take_period(rest)
    rest, stages = _take(_STAGES, rest)
    tokens = topic_key(text).split("-")
    whole = compact("-".join(tokens))
    spellings = _spellings(tokens) | _spellings(topic_key(asked).split("-")) | {whole: " ".join(tokens)}
    return Question(
        text=unicodedata.normalize("NFC", query).strip(),
        whole=whole,
        asked=compact(topic_key(asked)),
        spellings=spellings,
        words=query_words(_FILLER.sub(" ", rest))[:_MAX_WORDS],
        lists=lists,
        period=period,
        due=next(iter(dues), None),
        resumes=bool(_RESUMING.search(text)),
        stage=next(iter(stages), None),
    )


def _take(patterns: Mapping[KeyT, re.Pattern[str]], text: str) -> tuple[str, list[KeyT]]:
    found = []
    for name, pattern in patterns.items():
        text, count = pattern.subn(" ", text)
        if count:
            found.append(name)
    return text, found


def _spellings(tokens: list[str]) -> dict[str, str]:
    tokens, found = tokens[:_MAX_WORDS], {}
    for end, last in enumerate(tokens):
        for ending in {last, without_suffix(last)}:
            for start in range(max(end - _MAX_WORDS_IN_A_NAME + 1, 0), end + 1):
                found[compact("-".join([*tokens[start:end], ending]))] = " ".join([*tokens[start:end], ending])
    return found
