"""What a column's heading says that it holds."""

import re
from enum import Enum, auto
from functools import lru_cache

from ai_workspace.sensitive.rule import spellings


class Holds(Enum):
    PASSWORD = auto()
    LOGIN_PAIR = auto()
    PIN = auto()
    CARD_CODE = auto()
    TOKEN = auto()
    RESIDENT = auto()
    CARD = auto()
    # Numbers that are no secret, though one in ten passes for a card or a resident number.
    OTHER_NUMBER = auto()


# Every heading has one of these, and a literal is many times faster to find than a pattern.
SECRET_HINTS = (
    *spellings("pass", "pw", "p/w", "pin", "cvc", "cvv", "token", "secret", "resident", "rrn", "jumin"),
    *spellings(" key", "_key", "apikey", "card n", "card_n", "cardn", "card #", "credit card"),
    *(
        "Key",
        "Card N",
        "CardN",
        "cardN",
        "Credit Card",
        "비밀",
        "비 밀",
        "비번",
        "패스워드",
        "암호",
        "암 호",
        "핀번호",
        "핀 번호",
    ),
    *("토큰", "시크릿", "인증키", " 키", "I키", "주민", "주 민", "외국인", "카드", "접속", "로그인", "계정"),
)
OTHER_NUMBER_HINTS = (
    *spellings("account", "acct", "order", "invoice", "tracking", "serial", "barcode", "imei", "isbn", "ean"),
    *spellings("company", "corporat", "business", "번호", "번 호", "계좌", "코드"),
)

_PASSWORD = (
    r"(?:pass ?(?:word|wd|phrase|code)s?|(?<![a-z])(?:pwd?|p/w)|user(?:pwd?| ?pass)|비밀 ?번호|비번|패스워드|암호)"
)
_NUMBER = r"(?: ?(?:number|num|no|#))"
_HALF = r"(?: ?(?:앞|뒤|뒷)? ?\d? ?(?:자리|번호)?)"
_PATTERNS = {
    Holds.LOGIN_PAIR: rf".*(?:id|user|name|login|아이디|계정) ?(?:[/&,·+]|and|및)? ?(?:{_PASSWORD}|pass)|접속 ?정보"
    r"|(?:로그인|계정) ?정보",
    Holds.PASSWORD: rf"(?!forgot|reset|change|has |needs? |requires? |show |no )(?:[\w/#]+ ){{0,3}}\w*{_PASSWORD} ?\d?",
    Holds.PIN: rf"(?:\w+ )?pin(?:{_NUMBER}| ?code| ?번호)?|핀 ?번호",
    Holds.CARD_CODE: r"(?:card |카드 ?)?cv[cv]2?(?: ?번호)?",
    Holds.TOKEN: r"(?:\w+ ?)?(?:token|secret|토큰|시크릿)"
    r"|.*(?:api|access|secret|license|인증|비밀|시크릿|라이선스) ?(?:key|키)",
    Holds.RESIDENT: rf".*(?:주민|외국인)(?:[ /·,]*(?:사업자|법인|외국인|여권|등록))*"
    rf"(?: ?번호.{{0,12}}|{_HALF}(?<=\d|리))"
    rf"|주민|resident(?: registration)?(?:{_NUMBER}| ?id) ?\d?|(?:rrn|jumin){_NUMBER}? ?\d?",
    Holds.CARD: rf".*(?:card{_NUMBER}|카드 ?번호) ?\d?|credit card",
    Holds.OTHER_NUMBER: r".*계좌(?: ?번호)?|.*바코드"
    r"|.*(?:법인|사업자|주문|송장|승인|접수|관리|계약|일련|증권|상품) ?(?:등록)? ?(?:번호|코드)"
    rf"|(?:bank )?(?:account|acct|order|invoice|tracking|serial)(?:{_NUMBER}| id)?|barcode|imei|isbn|ean"
    rf"|(?:company|corporate|corporation|business)(?: registration| reg)?{_NUMBER}",
}
_HEADINGS = re.compile("|".join(f"(?P<{holds.name}>{pattern})" for holds, pattern in _PATTERNS.items()))
_COMPANION = re.compile(
    r"(?:\w+ )?(?:(?:user|login|account)? ?(?:id|name)|user|login|account|e-?mail|(?:web)?site|url|uri|host|server|ip"
    r"|service|system|app|title|notes?|memo|description|owner|role|ssid|port)"
    r"|.{0,8}(?:아이디|계정|사용자|이메일|사이트|서비스|시스템|서버|장비|성명|이름|구분|비고|용도|담당자|주소|부서|연락처|은행)명?"
    r"|no|번호|순번|연번|사번|생년월일"
)
_ACCOUNT_NAME = re.compile(r"user ?(?:name)?|login")
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_DECORATION = re.compile(r"(?:[\s_*:.※-]|\^\d+)+")
_SPACED_OUT = re.compile(r"(?:[가-힣] )+[가-힣]")
_LONGEST = 60


def _plain(heading: str) -> str:
    plain = _DECORATION.sub(" ", heading.lower()).strip()
    # Korean forms stretch a heading to the width of its cell.
    return plain.replace(" ", "") if _SPACED_OUT.fullmatch(plain) else plain


@lru_cache(maxsize=4096)
def _holds(heading: str) -> Holds | None:
    # Either half of "비밀번호(PW)" or of "사업자번호(주민번호)" can be the one that tells.
    readings = (_REMARK.sub("", heading), *(remark[1:-1] for remark in _REMARK.findall(heading)))
    found = [Holds[str(match.lastgroup)] for each in readings if (match := _HEADINGS.fullmatch(_plain(each)))]
    return min(found, key=lambda each: each.value, default=None)


def columns_of(headings: list[str]) -> dict[int, Holds]:
    short = {number: heading for number, heading in enumerate(headings) if len(heading) <= _LONGEST}
    columns = {number: holds for number, heading in short.items() if (holds := _holds(heading))}
    lowered = [heading.lower() for heading in headings]
    # Anywhere else, "Pass" is the result of a test.
    if "pass" in lowered and any(map(_ACCOUNT_NAME.fullmatch, lowered)):
        columns[lowered.index("pass")] = Holds.PASSWORD
    return columns


def is_companion(heading: str) -> bool:
    """One that lists of accounts and of people have."""
    return len(heading) <= _LONGEST and bool(_COMPANION.fullmatch(_plain(_REMARK.sub("", heading))))
