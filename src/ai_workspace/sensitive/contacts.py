"""E-mail addresses, phone numbers and social-security numbers."""

import re
from collections.abc import Iterator

from ai_workspace.sensitive.rule import (
    EMAIL,
    PHONE,
    SOCIAL_SECURITY,
    Finding,
    Rule,
    Span,
    before,
    pattern_rule,
    spellings,
)

_DOMAIN = re.compile(
    r"@(?:[A-Za-z0-9-]{1,63}+\.){1,8}(?P<ending>[a-z]{2,24}+|[A-Z]{2,24}+|Com)(?![\w(]|\.\w|:[\w~/])|"
    r"@(?:[A-Za-z0-9-]{1,63}+\.){1,8}(?:com|net|org|kr)(?=\(|\.[A-Z]|:\d{3}-)",
    re.ASCII,
)
_MAILBOX_BACKWARDS = re.compile(r"[\w.%+-]{0,63}[A-Za-z0-9]", re.ASCII)
_NOT_DOMAINS = re.compile(
    r"png|jpe?g|gif|svg|webp|[jt]s|css|json|ya?ml|txt|patch|tgz|service|socket|timer|target|local|localhost|internal"
    r"|lan|weight|shape|data"
)
_HOST_LOGIN = re.compile(r"(?:://[^\s/,]*|\b(?:ssh|sftp|mosh|ssh-copy-id) (?:-\w+ (?:[^\s-]\S* )?)*)\Z")


def _email(text: str, position: int) -> Span | None:
    domain = _DOMAIN.match(text, position)
    if not domain or _NOT_DOMAINS.fullmatch(domain["ending"] or ""):
        return None
    mailbox = _MAILBOX_BACKWARDS.match(before(text, position, 64)[::-1])
    if not mailbox:
        return None
    start = position - mailbox.end()
    if text[start:position].rpartition(".")[2] in ("git", "hg") or _HOST_LOGIN.search(before(text, start, 80)):
        return None
    return start, domain.end()


_KOREAN_AREA = r"0(?:1[016789]|2|3[1-3]|4[1-4]|5[1-5]|6[1-4]|70|50\d)"
_NUMBER = re.compile(
    rf"""(?=[\d(+])(?<![\w+$\\#])(?<!\d[.-])(?<![A-Za-z][/-])(?:
        (?P<social>(?!000|666|9)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}})
      | {_KOREAN_AREA}(?P<gap>[.-]|\ -\ )\d{{3,4}}(?P=gap)\d{{4}}
      | \(?{_KOREAN_AREA}\)\ ?\d{{3,4}}[ -]\d{{4}}
      | (?<!\d\ ){_KOREAN_AREA}[ -]\d{{3,4}}[ -]\d{{4}}(?!\ \d{{4}})
      | 010[ -]?\d{{4}}[ -]?\d{{4}} | 01[16789][2-9]\d{{6,7}}
      | (?<!\d\ )(?:020\ \d{{4}}\ \d{{4}}|07\d{{3}}\ \d{{6}}|0[789]0-\d{{4}}-\d{{4}})(?!\ \d)
      | 82[ -]10[ -]\d{{4}}[ -]\d{{4}}
      | (?P<international>\(?\+[1-9]\d{{0,2}}\)?[ .-]?(?:\(\d{{1,4}}\)[ .-]?)?\d{{1,12}}+(?:[ .-]\d{{2,8}}+){{0,4}})
      | (?:1[ -])?\([2-9]\d\d\)\ ?\d{{3}}[ .-]\d{{4}}
      | (?:1[.-])?[2-9]\d\d(?P<mark>[.-])\d{{3}}(?P=mark)\d{{4}}
    )(?!\w|[.-]\d)""",
    re.VERBOSE | re.ASCII,
)
_ENOUGH_DIGITS = re.compile(r"\d\d[\d ().-]{7}", re.ASCII)
_SIGNED_AMOUNT = re.compile(
    r"\+(?:\d+\.\d+|\d{1,3}(?:[ .]\d{3})*[ .]000|\d(?:[ .]\d{3})+|\d+00000|\d{1,10}|\d{4}-\d\d-\d\d.*)"
)
_OTHER_LABEL = re.compile(
    r"(?:\b(?:order|invoice|part|sku|serial|ticket|ref|po|account|build|version|item|model|lot|product|tracking|case"
    r"|contract|policy|asset|drawing|p/n|s/n|code|revenue|profit|total|balance)(?: (?:number|no|code|id|was|is|of))?"
    r"|(?:주문|계좌|송장|문서|관리|사업자|사업자등록|부품|품번|품목|자재|제품|상품|모델|도면|자산|계약|접수|승인|일련|전표|로트)"
    r" ?(?:번호)?|코드)(?:은|는)?[ :#.]{0,3}\Z",
    re.IGNORECASE,
)


def _is_dialable(number: str) -> bool:
    return 9 <= sum(map(str.isdigit, number)) <= 15 and not _SIGNED_AMOUNT.fullmatch(number)


def sweep(text: str) -> Iterator[Finding]:
    """Numbers whose grouping gives them away."""
    if not _ENOUGH_DIGITS.search(text):
        return
    for match in _NUMBER.finditer(text):
        if match["international"] and not _is_dialable(match[0]):
            continue
        if not _OTHER_LABEL.search(before(text, match.start(), 24)):
            yield Finding(SOCIAL_SECURITY if match["social"] else PHONE, *match.span())


_LABEL_END = r"""(?:[ _]?(?:number|no|번호))?(?:은|는| is)?[ \t:=#."']{0,5}+"""
_PHONE_LABELS = (
    "phone",
    "mobile",
    "tel",
    "fax",
    "whatsapp",
    "call me at",
    "call me on",
    "전화",
    "연락처",
    "휴대폰",
    "핸드폰",
    "팩스",
)

RULES = (
    Rule(EMAIL, ("@",), _email),
    pattern_rule(
        PHONE,
        spellings(*_PHONE_LABELS),
        rf"(?i)(?:(?<![a-z])|(?=phone))(?:{'|'.join(_PHONE_LABELS)}){_LABEL_END}"
        r"(?!\d{4}[.-]\d\d[.-]\d\d\b|\d{1,3}(?:\.\d{1,3}){3})(?P<value>\d{2,11}+(?:[ .-]\d{2,8}+){0,4}+)(?![\w원])",
        _is_dialable,
    ),
    pattern_rule(
        SOCIAL_SECURITY,
        (*spellings("ssn", "social security", "social-security", "사회보장"), "Social Security"),
        rf"(?i)(?:ssn|social.security|사회보장){_LABEL_END}(?P<value>(?!000)\d{{3}}[ -]?\d\d[ -]?\d{{4}})(?!\d)",
    ),
)
