"""Secrets that a name gives away, in settings and code (`DB_PASSWORD=…`) or in a sentence ("비밀번호는 …")."""

import re

from ai_workspace.sensitive.rule import CREDENTIAL, Rule, Span, before, spellings
from ai_workspace.sensitive.values import (
    JUDGED_LENGTH,
    could_be_a_variable,
    is_chosen_word,
    is_generated,
    is_literal,
    is_made_up_password,
)

_PASSWORD = r"""pass(?:word|wd|phrase|code)|(?<![a-z:])(?:pass(?=["']?\ ?[:=])|pwd?|p/w|(?-i:PIN))|requirepass
    |비밀\ ?번호|패스워드|비번|암호|핀\ ?번호"""
_TOKEN = r"secret|token|key|credentials?|토큰|시크릿|키"
# A quote or bracket that closes the name, or a remark after it: `"password"]`, `**Password**`, `비밀번호(초기)`.
_NAME_END = r"""(?:_(?:base|prod|dev|\d))?(?![a-z_])(?:\\?["'`]\]?|\*\*)?(?:\ ?\([^()\n]{1,20}\))?"""
_LINK = r"""(?:
      (?P<assign>(?::\ ?(?:str|string)\ ?)?[ \t]{0,24}+(?::=|=>|=(?!=)|:(?!:))(?:\*\*(?=\ ))?[ \t]{0,24}+
        (?:\|\ {1,2}+){0,6}+)
    | (?P<tag>>(?=[^<\s]{1,200}+</)|(?<=")\ value=|\r?\n\ {1,24}value:\ )
    | (?P<verb>(?:\ (?:for|of|on|to)(?:\ [\w.@'-]{1,30}+){1,4}?)?
        (?:\ (?:is|was|will\ be|has\ been)(?:\ (?:now|still|just|currently))?(?:\ (?:set|changed|reset)\ to)?:?
          |(?:\ (?:set|changed|reset))?\ to|:)\ {1,2}
      | (?:\ ?값)?(?:은|는|이|가|을|를|도)\ {0,2}(?::\ ?)?(?:(?:현재|이제|그냥|일단|임시로|모두|기존|아직|동일하게)\ )?
      | \ (?:변경|초기화|재설정)(?:함|됨|\ ?완료)?\ ?(?::|->|→)\ ?)
    | (?P<beside>:\ ?\r?\n(?=[!-~]{6,64}+(?:\r?\n|\Z))
      | \ (?:\|\ {1,2}+){2,6}+
      | \ ?(?:->|→|-(?=\ )|\|(?=\ )|(?<=[가-힣])\|)\ ?|\t|\ {1,4})
)"""
_BARE_CHARACTER = r"(?:(?!&\w{1,30}=|</|\\n|\)?\]\(|\*\*(?!\*))[!#-&(-+\--:<-_a-~])"
_BARE_REST = re.compile(f"{_BARE_CHARACTER}*+", re.ASCII)
_VALUE = rf"""(?:
      [br]?\\?(?P<quote>["'`])(?P<quoted>(?:(?!\\?(?P=quote))[^\n])++)\\?(?P=quote)
    | (?:\*\*)?(?P<bare>(?:(?<=[:=]\ )[가-힣]{{2,8}}+(?=\d{{2,8}}+[!@#$*]))?{_BARE_CHARACTER}{{1,{JUDGED_LENGTH}}}+)
)"""
_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_PASSWORD_STATEMENT = re.compile(f"(?P<name>{_PASSWORD}){_NAME_END}{_LINK}{_VALUE}", _FLAGS)
_TOKEN_STATEMENT = re.compile(rf"(?P<name>{_TOKEN}){_NAME_END}{_LINK}(?=[!-~]{{6}}){_VALUE}", _FLAGS)

_SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|auth|app|client|consumer|master|admin|license|licence|encryption|signing|service"
    r"|role|subscription|shared|account|session|hmac|jwt|aes|openai|stripe"
    r"|merchant|webhook|deploy|sign|hash|공유|발송|상점|가맹점|결제|서명|연동|접근|보안|개인|클라이언트|어드민"
    r"|인증|비밀|암호화|서비스|시크릿|액세스|라이선스|마스터)[-_ ]?\Z",
    re.IGNORECASE,
)
_PUBLIC_KEY = re.compile(
    r"(?:PUBLIC|PUB|PUBLISHABLE|CACHE|IDEMPOTENCY|GPG|PARTITION|SORT|PRIMARY|OBJECT|S3|SITE|HOST)_\Z"
)
_HARMLESS_TOKEN = re.compile(
    r"(?:page|next|continuation|cursor|sync|resume|cancel|design|publickey|idempotency)[-_ ]?\Z", re.I
)
_ENDS_LINE = re.compile(r"[ \t]{0,40}(?:\r?\n|\Z|#)")
_COPULA = r" ?(?:입니다|이다|이에요|예요|이야|야|임|이고)"
_ENDS_SENTENCE = re.compile(rf"[.!]?[ \t]{{0,8}}(?:[\r\n]|\Z)|\. |{_COPULA}")
_ENDS_CLAUSE = re.compile(rf"""[.,;)"'`!]|[ \t]{{0,8}}(?:[\r\n|(/]|\Z)| (?:and|for|on) | ?으?로|{_COPULA}""")
_DIGIT_IN_A_WORD = re.compile(r"[A-Za-z]\d+[A-Za-z]|\d[!@#$]|[!@#$]\d")
_KEYPAD = re.compile(r"[*#]?(?:\d{1,6}[*#]{1,2}){0,2}\d{4,16}[*#!]{0,2}")
_WORDS_IN_A_ROW = re.compile(r"[a-z]+(?:[- ][a-z]+){3,}")
_MESSAGE = re.compile(r"\b(?:is|are|not|be|to|the|must|your|of|in|no|pass\w+)\b")


def _value_span(match: re.Match[str]) -> Span:
    """The value without the punctuation of the sentence around it."""
    if match["quote"]:
        return match.span("quoted")
    value = match["bare"].rstrip(".:?|\\")
    if not any(opening in value for opening in "{[("):
        value = value.rstrip("}]).")
    return match.start("bare"), match.start("bare") + len(value)


def _whole(match: re.Match[str], start: int, end: int) -> Span:
    """Only the start of a long bare value has been read so far."""
    rest = _BARE_REST.match(match.string, match.end()) if match["bare"] else None
    return (start, rest.end()) if rest and rest[0] else (start, end)


def _is_setting(match: re.Match[str]) -> bool:
    """`NAME=value`, as in an environment file, where a bare word is no variable."""
    return match["assign"] == "=" and match["name"].isupper()


def _is_plain_password(match: re.Match[str], value: str, end: int) -> bool:
    """A word with no digit or symbol is a password only where nothing else could stand."""
    if match["name"].lower() in ("pass", "pin", "암호") and before(match.string, match.start(), 1) != "_":
        return False
    if not is_chosen_word(value):
        return False
    if _WORDS_IN_A_ROW.fullmatch(value) and not _MESSAGE.search(value):
        return not match["beside"]
    if " " in value:
        return bool(match["verb"]) and match["verb"].endswith(("is ", "는 ")) and not _MESSAGE.search(value)
    if could_be_a_variable(value) and not (value.isalpha() and value.islower()):
        return False
    if match["quote"]:
        return not (match["beside"] and match["name"].islower()) and match["quote"] != "`"
    if _is_setting(match) or match["tag"]:
        return True
    if not (value.isalpha() and value.islower()) or (could_be_a_variable(value) and len(value) < 11):
        return False
    if match["assign"] in (": ", ":", "=", " : "):
        return bool(_ENDS_LINE.match(match.string, end))
    stated = bool(match["verb"]) and match["verb"].endswith(("is ", "는 ", "is: "))
    return stated and len(value) >= 7 and bool(_ENDS_SENTENCE.match(match.string, end))


def _password(text: str, position: int) -> Span | None:
    match = _PASSWORD_STATEMENT.match(text, position)
    if not match:
        return None
    start, end = _value_span(match)
    value, name = text[start:end], match["name"].lower()
    if _KEYPAD.fullmatch(value):
        stated = name not in ("pass", "pwd") or before(text, position, 1) == "_"
        found = stated and bool(_ENDS_CLAUSE.match(text, end))
    elif name == "pin" or (name == "pass" and before(text, position, 1) == "-"):
        found = False
    elif match["bare"] and not value.isascii():
        found = True  # A Korean word, digits and a symbol.
    elif " " not in value and value.isascii() and is_made_up_password(value):
        found = not match["beside"] or len(value) >= 6
    else:
        found = _is_plain_password(match, value, end)
    return _whole(match, start, end) if found else None


def _token(text: str, position: int) -> Span | None:
    match = _TOKEN_STATEMENT.match(text, position)
    if not match:
        return None
    lead, name = before(text, position, 16), match["name"]
    if name.lower() in ("key", "키"):
        explicit = bool(_SECRET_KEY.search(lead))
        if not explicit and not (name == "KEY" and lead.endswith("_") and not _PUBLIC_KEY.search(lead)):
            return None
    elif _HARMLESS_TOKEN.search(lead):
        return None
    else:
        explicit = name.lower() in ("secret", "시크릿") or name.isupper()
    start, end = _value_span(match)
    value = text[start:end]
    if " " in value or not value.isascii():
        return None
    long_word = _is_setting(match) and len(value) >= 12 and value.isalpha() and is_chosen_word(value)
    is_given = match["assign"] or (match["verb"] and _DIGIT_IN_A_WORD.search(value))
    chosen = explicit and is_given and len(value) >= 8 and (long_word or is_made_up_password(value))
    generated = (match["assign"] or len(value) >= 16) and is_generated(value) and is_literal(value)
    return _whole(match, start, end) if chosen or generated else None


_PASSWORD_TRIGGERS = (
    *spellings("passw", "passp", "passc", "pass=", "pass:", "pass =", 'pass"', "requirepass", "pw", "p/w"),
    *("PassW", "PIN", "비밀번호", "비밀 번호", "패스워드", "비번", "암호", "핀번호", "핀 번호"),
)

RULES = (
    Rule(CREDENTIAL, _PASSWORD_TRIGGERS, _password),
    Rule(CREDENTIAL, spellings("secret", "token", "key", "credential", "토큰", "시크릿", "키"), _token),
)
