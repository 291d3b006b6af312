"""Secrets that the words around them give away: "log in as root with …", "임시 비밀번호 발급: …".

The weaker the word, the more the value must look the part.
"""

import re
from collections.abc import Callable, Iterator

from ai_workspace.sensitive.rule import CREDENTIAL, Rule, Span, before, spellings
from ai_workspace.sensitive.values import is_generated, is_literal, is_made_up_password

_PASSWORD_WORDS = (
    *("password", "passwd", "passphrase", "passcode", "pwd", "pw", "network key", "wifi key", "wpa key", "psk"),
    *("pre-shared key", "비밀번호", "비밀 번호", "패스워드", "비번", "암호"),
)
# What follows these is what opens the thing.
_LOCKS = (
    "opens with",
    "open it with",
    "locked with",
    "unlock with",
    "unlocks with",
    "protected with",
    "encrypted with",
)
_ACCESS_WORDS = (
    *("login", "log in", "logon", "log on", "log into", "logged in", "logs in", "sign in", "signed in", "sign-in"),
    *("credential", "credentials", "creds", "account", "user", "username", "root", "admin", "pass", "Wi-Fi", "WiFi"),
    *("ssid", "vpn", "ftp", "ssh", "rdp", "unlock", "unlocks", "decrypt", *_LOCKS),
    *("접속", "로그인", "계정", "와이파이", "아이디", "관리자", "잠금", "인증", "초기화", "reset"),
)
_TOKEN_WORDS = ("secret", "token", "key", "시크릿", "토큰", "인증키", " 키", "API키")

_REACH = 70
_SENTENCE_END = re.compile(r"\n|[.;] |\t| \| ")
_CHARACTER = r"[!#-&*+.<-Z\\^_a-z~0-9-]"
_WORD = re.compile(rf"(?<!{_CHARACTER}){_CHARACTER}++(?![(\[/:])")
_DIGIT, _SYMBOL = re.compile(r"\d"), re.compile(r"[!@#$%^&*]")
_SOMETHING_ELSE = re.compile(
    r"""[=<>\\] | \*\* | && | %\d\d  # code, and an escaped URL
      | ^[\#@$%*&][\w.-]+$ | ^(?:[a-z-]+|[A-Z]+|Issue)\#\d+$ | @v?\d+\. | @[\w-]+\.\w  # references
      | ^[A-Za-z]+\*?\d\*?!?$ | !\$?[A-Z]{1,2}\$?\d+$ | ^[\w.]+\*[\d.]+$  # exclamations, cells and products""",
    re.VERBOSE,
)
_MIXED_CASE = re.compile(r"[a-z].*[A-Z]|[A-Z].*[a-z]")
_SCATTERED_DIGITS = re.compile(r"\d\D+\d")
_WORD_AND_NUMBER = re.compile(
    r"(?=.{8})(?:[A-Za-z]{3,}\d{2,}|[a-z]{2}\d{6,})[A-Za-z]*|(?:[a-z]\d){3,}[a-z]?|\d{4,}[A-Za-z]{4,}"
)
_KEYPAD = re.compile(r"(?!(?:19|20)\d\d$)\d{4,8}[*#]?")

_QUOTE = "[\"'`]?"
_GIVEN_BEFORE = re.compile(rf"(?:[:→는은]|->|\b(?:is|was|to|now|use|try)) *{_QUOTE}\Z")
_GIVEN_AFTER = re.compile(
    rf"{_QUOTE} ?(?:으?로 (?:변경|바꿨|바꿈|바뀜|설정|초기화|재설정|통일)|입니다|이에요|예요|이야|임\b)"
)
_STILL_THE_SUBJECT = re.compile(
    r"(?:(?: [가-힣\d]{1,4}){1,5}(?<=자리|전체))?[는은] (?:[가-힣]{1,6}(?<![는은이가]) ){0,2}"
)
_ENDS_CLAUSE = re.compile(r"[.,]?(?:[\r\n]|\Z)|[.,] ")
_NAMED_AFTER = re.compile(rf"{_QUOTE}(?: (?:as|is) (?:\w+ ){{0,3}}| ?[이가] (?:\S+ ){{0,2}})\Z")
_AFTER_AN_ACCOUNT = re.compile(r"(?:[\w.@-]{2} / |(?<![\w.:/-])(?:root|admin|sa|user|guest)[:/])\Z", re.ASCII)
_USER_AT_HOST = re.compile(r"[a-z][a-z\d_-]*@[a-z][a-z\d-]*")
_DIGIT_FOR_A_LETTER = re.compile(r"[A-Za-z][a-z]+[0134][a-z]+[A-Z]|[A-Z][0134][a-z]{2,}[A-Z]")
_OPENS = re.compile(r"(?:넣으|입력하|치)면 (?:열|풀|들어|접속|로그인)")
_BETWEEN_A_PAIR = " / "
_ACCOUNT_NAME = re.compile(r"(?<![\w.@-])[a-z][\w.@-]{1,38}\Z", re.ASCII)
_NOT_SECRET_TOKEN = re.compile(
    r"public|publishable|cache|idempoten|page|cursor|object|host|finger|commit|sha|hash|\bid\b|공개|커밋|해시",
    re.IGNORECASE,
)
_LONG_VALUE = re.compile(
    rf"[^\n:.|\t=]{{0,40}}?(?::| is| was|[는은]) {_QUOTE}(?P<value>[\w+/-]{{20,400}}+=*)(?![.(]\w)"
)


def _is_candidate(word: str) -> bool:
    return 6 <= len(word) <= 40 and not _SOMETHING_ELSE.search(word) and is_made_up_password(word)


def _is_unmistakable(word: str) -> bool:
    """Letters, a digit and a symbol, as a password policy asks and as no name or version is written."""
    return bool(_DIGIT.search(word) and _SYMBOL.search(word)) and _is_candidate(word)


def _is_likely(word: str) -> bool:
    is_random = word.isalnum() and _MIXED_CASE.search(word) and _SCATTERED_DIGITS.search(word)
    return bool(is_random or _WORD_AND_NUMBER.fullmatch(word)) and _is_candidate(word)


def _words(text: str, start: int, end: int) -> Iterator[Span]:
    """Those with a digit that start in a stretch, without a full stop."""
    if _DIGIT.search(text, start, end + _REACH):
        for word in _WORD.finditer(text, start, end + _REACH):
            if word.start() < end and _DIGIT.search(word[0]):
                yield word.start(), word.start() + len(word[0].rstrip(".?"))


def _rest_of_sentence(text: str, start: int) -> Iterator[Span]:
    stop = _SENTENCE_END.search(text, start, start + _REACH)
    return _words(text, start, stop.start() if stop else start + _REACH)


def _password(text: str, start: int, end: int) -> Span | None:
    for left, right in _rest_of_sentence(text, end):
        word, lead, is_given_after = text[left:right], before(text, left, 6), _GIVEN_AFTER.match(text, right)
        if _is_unmistakable(word) or (_is_likely(word) and (is_given_after or _GIVEN_BEFORE.search(lead))):
            return left, right
        is_stated = _STILL_THE_SUBJECT.fullmatch(text, end, left) and (
            is_given_after or _ENDS_CLAUSE.match(text, right)
        )
        if is_stated and _KEYPAD.fullmatch(word):
            return left, right
    for left, right in _words(text, max(0, start - _REACH), start):
        if _NAMED_AFTER.match(text, right, start) and (_is_unmistakable(word := text[left:right]) or _is_likely(word)):
            return left, right
    return _access(text, start, end)


def _access(text: str, start: int, end: int) -> Span | None:
    is_pass, is_ssh = text[start:end].lower() == "pass", text[start:end] == "ssh"
    for left, right in _rest_of_sentence(text, end):
        word, lead = text[left:right], before(text, left, 8)
        if is_ssh and _USER_AT_HOST.fullmatch(word):
            continue
        is_given = _AFTER_AN_ACCOUNT.search(lead) or (is_pass and left - end < 6 and _GIVEN_BEFORE.search(lead))
        follows_a_lock = text[start:end].lower() in _LOCKS and left - end <= 2
        if _is_unmistakable(word) or ((is_given or follows_a_lock) and _is_likely(word)):
            return left, right
    for left, right in _words(text, max(0, start - _REACH), start):
        if right <= start and not _SENTENCE_END.search(text, right, start) and _is_unmistakable(text[left:right]):
            return left, right
    return None


def _pair(text: str, position: int) -> Span | None:
    """`Grafana: viewer / …` has no telling word but its form."""
    word = _WORD.match(text, position + len(_BETWEEN_A_PAIR))
    if not (word and _ACCOUNT_NAME.search(before(text, position, 40))):
        return None
    value = word[0].rstrip(".?")
    is_password = _is_unmistakable(value) or (_DIGIT_FOR_A_LETTER.match(value) and _is_candidate(value))
    return (word.start(), word.start() + len(value)) if is_password else None


def _opener(text: str, position: int) -> Span | None:
    """The word before "넣으면 열립니다"."""
    if _OPENS.match(text, position):
        for left, right in _words(text, max(0, position - _REACH), position):
            if 0 <= position - right <= 4 and (_is_unmistakable(word := text[left:right]) or _is_likely(word)):
                return left, right
    return None


def _token(text: str, start: int, end: int) -> Span | None:
    match = _LONG_VALUE.match(text, end)
    if not match or _NOT_SECRET_TOKEN.search(text, max(0, start - 16), match.start("value")):
        return None
    value = match["value"]
    # A hash or a UUID after "key" is most often an identifier.
    may_be_one = _MIXED_CASE.search(value) or text[start:end].strip().lower() not in ("key", "키")
    return match.span("value") if may_be_one and value.isascii() and is_generated(value) and is_literal(value) else None


def _rule(words: tuple[str, ...], look: Callable[[str, int, int], Span | None]) -> Rule:
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    whole_word = re.compile(rf"(?:(?![a-z])|(?<![a-z_./-]))(?:{either})(?![a-z_.(\[화-])", re.IGNORECASE)

    def check(text: str, position: int) -> Span | None:
        word = whole_word.match(text, position)
        return look(text, *word.span()) if word else None

    return Rule(CREDENTIAL, spellings(*words), check)


RULES = (
    _rule(_PASSWORD_WORDS, _password),
    _rule(_ACCESS_WORDS, _access),
    _rule(_TOKEN_WORDS, _token),
    Rule(CREDENTIAL, (_BETWEEN_A_PAIR,), _pair),
    Rule(CREDENTIAL, ("넣으면", "입력하면", "치면"), _opener),
)
