"""Secrets that a name gives away, in settings and code (`DB_PASSWORD=…`) or in a sentence ("비밀번호는 …")."""

import re

from ai_workspace.sensitive.rule import CREDENTIAL, Rule, Span, before, spellings
from ai_workspace.sensitive.values import is_generated, is_literal, is_made_up_password, is_word_password

_PASSWORD = r"""pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass(?=["']?\ ?[:=])|pwd?|p/w|(?-i:PIN))|requirepass
    |비밀\ ?번호|패스워드|비번|암호|핀\ ?번호"""
_TOKEN = r"secret|token|key|credentials?|토큰|시크릿|키"
# A quote or bracket that closes the name, or a remark after it: `"password"]`, `**Password**`, `비밀번호(초기)`.
_NAME_END = r"""(?:_(?:base|prod|dev|\d))?(?![a-z_])(?:\\?["'`]\]?|\*\*)?(?:\ ?\([^()\n]{1,20}\))?"""
_LINK = r"""(?:
      (?P<assign>(?::\ ?(?:str|string)\ ?)?[ \t]{0,24}+(?::=|=>|=(?!=)|:(?!:))(?:\*\*(?=\ ))?[ \t]{0,24}+)
    | (?P<tag>>(?=[^<\s]{1,200}+</)|"\ value=|\r?\n\ {1,24}value:\ )
    | (?P<verb>(?:\ (?:for|of|on|to)(?:\ [\w.@'-]{1,30}+){1,4}?)?
        (?:\ (?:is|was|will\ be|has\ been)(?:\ (?:now|still|just|currently))?(?:\ (?:set|changed|reset)\ to)?:?
          |(?:\ (?:set|changed|reset))?\ to|:)\ {1,2}
      | (?:\ ?값)?(?:은|는|이|가|을|를|도)\ {0,2}(?::\ ?)?(?:(?:현재|이제|그냥|일단|임시로|모두|기존|아직|동일하게)\ )?
      | \ (?:변경|초기화|재설정)\ ?(?::|->|→)\ ?)
    | (?P<beside>\ ?(?:->|→|-(?=\ )|\|)\ ?|\t|\ {1,4})
)"""
_VALUE = r"""(?:
      [br]?\\?(?P<quote>["'`])(?P<quoted>(?:(?!\\?(?P=quote))[^\n]){1,512}+)\\?(?P=quote)
    | (?:\*\*)?(?P<bare>[!#-&(-+\--:<-_a-~](?:(?!&\w{1,30}=|</|\\n|\*\*(?!\*))[!#-&(-+\--:<-_a-~]){0,511}+)
)"""
_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_PASSWORD_STATEMENT = re.compile(f"(?P<name>{_PASSWORD}){_NAME_END}{_LINK}{_VALUE}", _FLAGS)
_TOKEN_STATEMENT = re.compile(rf"(?P<name>{_TOKEN}){_NAME_END}{_LINK}(?=[!-~]{{6}}){_VALUE}", _FLAGS)

_SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|auth|app|client|consumer|master|admin|license|licence|encryption|signing|service|role"
    r"|subscription|shared|account|session|hmac|jwt|aes|openai|stripe|인증|비밀|암호화|서비스|시크릿|액세스|라이선스|마스터)[-_ ]?\Z",
    re.IGNORECASE,
)
_PUBLIC_KEY = re.compile(
    r"(?:PUBLIC|PUB|PUBLISHABLE|CACHE|IDEMPOTENCY|GPG|PARTITION|SORT|PRIMARY|OBJECT|S3|SITE|HOST)_\Z"
)
_HARMLESS_TOKEN = re.compile(
    r"(?:page|next|continuation|cursor|sync|resume|cancel|design|publickey|idempotency)[-_ ]?\Z", re.I
)
_ENDS_LINE = re.compile(r"[ \t]{0,40}(?:\r?\n|\Z|#)")
_ENDS_CLAUSE = re.compile(
    r"""[.,;)"'`!]|[ \t]{0,8}(?:[\r\n|(/]|\Z)| (?:and|for|on) | ?(?:입니다|이다|이에요|예요|이야|야|임|이고|으로|로)"""
)
_WORDS_IN_A_ROW = re.compile(r"[a-z]+(?:[- ][a-z]+){3,}")
_MESSAGE = re.compile(r"\b(?:is|are|not|be|to|the|must|your|of|in|no|pass\w+)\b")


def _value_span(match: re.Match[str]) -> Span:
    """The value without the punctuation of the sentence around it."""
    if match["quote"]:
        return match.span("quoted")
    value = match["bare"].rstrip(".:?|\\")
    for opening, closing in ("{}", "[]", "()"):
        if opening not in value:
            value = value.rstrip(closing + ".")
    return match.start("bare"), match.start("bare") + len(value)


def _is_setting(match: re.Match[str]) -> bool:
    """`NAME=value`, as in an environment file, where a bare word is no variable."""
    return match["assign"] == "=" and match["name"].isupper()


def _is_plain_password(match: re.Match[str], value: str, end: int) -> bool:
    """A word with no digit or symbol is a password only where nothing else could stand."""
    if match["name"].lower() in ("pass", "pin", "암호") and before(match.string, match.start(), 1) != "_":
        return False
    if not value.isascii() or not is_word_password(value):
        return False
    if _WORDS_IN_A_ROW.fullmatch(value) and not _MESSAGE.search(value):
        return not match["beside"]
    if match["quote"]:
        return " " not in value and not (match["beside"] and match["name"].islower()) and match["quote"] != "`"
    if _is_setting(match) or match["tag"]:
        return True
    if not (value.isalpha() and value.islower()):
        return False
    if match["assign"] in (": ", ":", "=", " : "):
        return bool(_ENDS_LINE.match(match.string, end))
    return bool(match["verb"]) and len(value) >= 14


def _password(text: str, position: int) -> Span | None:
    match = _PASSWORD_STATEMENT.match(text, position)
    if not match:
        return None
    start, end = _value_span(match)
    value, name = text[start:end], match["name"].lower()
    if value.isdecimal():
        stated = name not in ("pass", "pwd") or before(text, position, 1) == "_"
        found = stated and 4 <= len(value) <= 16 and bool(_ENDS_CLAUSE.match(text, end))
    elif name == "pin" or (name == "pass" and before(text, position, 1) == "-"):
        found = False
    elif " " not in value and value.isascii() and is_made_up_password(value):
        found = not match["beside"] or len(value) >= 6
    else:
        found = _is_plain_password(match, value, end)
    return (start, end) if found else None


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
        explicit = name.lower() == "secret" or name.isupper()
    start, end = _value_span(match)
    value = text[start:end]
    if " " in value or not value.isascii() or not is_literal(value):
        return None
    chosen = explicit and match["assign"] and len(value) >= 8 and is_made_up_password(value)
    return (start, end) if chosen or (is_generated(value) and (match["assign"] or len(value) >= 16)) else None


RULES = (
    Rule(
        CREDENTIAL,
        spellings("passw", "passp", "passc", "pass=", "pass:", "pass =", 'pass"', "requirepass", "pw", "p/w")
        + ("PassW", "PIN", "비밀번호", "비밀 번호", "패스워드", "비번", "암호", "핀번호", "핀 번호"),
        _password,
    ),
    Rule(CREDENTIAL, spellings("secret", "token", "key", "credential", "토큰", "시크릿", "키"), _token),
)
