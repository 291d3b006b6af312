"""Credentials that syntax gives away: key blocks, URLs, headers and code."""

import re

from ai_workspace.sensitive.commands import ARGUMENT
from ai_workspace.sensitive.rule import CREDENTIAL, Rule, Span, before, pattern_rule, spellings
from ai_workspace.sensitive.values import is_generated, is_given, is_literal, is_made_up_password

# Lines of a key may be indented, quoted, commented, or joined by a written "\n" as in JSON.
_BREAK = r"""(?:[\s>#"',]|\\[nr]){0,80}+"""
_KEY_BLOCK = rf"""(?x)(?P<value>
    -{{4,5}}\ ?BEGIN\ (?:[A-Z0-9]{{2,12}}\ ){{0,2}}PRIVATE\ KEY(?:\ BLOCK)?\ ?-{{4,5}}
    (?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,200}}+){{0,4}}+
    (?:{_BREAK}[A-Za-z0-9+/=]{{16,}}+)*+
    (?:(?:{_BREAK}[A-Za-z0-9+/=.]{{1,80}}+){{0,3}}{_BREAK}-{{4,5}}\ ?END\ [A-Z0-9\ ]{{11,40}}-{{4,5}})?
)"""
_GO_PASSWORD = re.compile(r"""\w:([^\s:"'`]{3,})\Z""")


def _before_go_address(text: str, position: int) -> Span | None:
    """Go's `account:password@tcp(host)` has no scheme."""
    found = _GO_PASSWORD.search(before(text, position, 100))
    return (position - len(found[1]), position) if found and is_given(found[1]) else None


def _is_header_secret(value: str) -> bool:
    return is_generated(value) and is_literal(value)


RULES: tuple[Rule, ...] = (
    pattern_rule(CREDENTIAL, ("-----BEGIN", "---- BEGIN"), _KEY_BLOCK),
    pattern_rule(
        CREDENTIAL, ("Private-Lines:",), r"Private-Lines: \d{1,3}\s{1,4}(?P<value>(?:\s{0,4}[A-Za-z0-9+/=]{16,}+)++)"
    ),
    pattern_rule(
        CREDENTIAL,
        ("://",),
        r"""://[^\s:/?#"'<>\[]{0,100}+:(?!\d{1,5}[?#,])(?P<value>[^\s/"'`]{1,200})@(?=[\w\[${<])""",
        is_given,
    ),
    Rule(CREDENTIAL, ("@tcp(", "@unix("), _before_go_address),
    pattern_rule(CREDENTIAL, ("://",), r"://(?P<value>[A-Za-z0-9]{20,200}+):?@", is_generated),
    pattern_rule(
        CREDENTIAL,
        spellings("sig=", "signature=", "?key=", "&key=", "?auth=", "&auth=", "?code=", "&code=", "rlkey="),
        r"(?i)(?:[?&](?:key|auth|code)|(?<=[?&;_-])(?:sig|signature|rlkey))=(?P<value>[\w%+/=~.-]{16,1024}+)",
        is_generated,
    ),
    pattern_rule(
        CREDENTIAL,
        ("hooks.slack.com/", "/api/webhooks/", ".webhook.office.com/"),
        r"(?:hooks\.slack\.com/[a-z]{1,12}|/api/webhooks/\d{8,24}|\.webhook\.office\.com/webhookb2)/"
        r"(?P<value>[\w/@-]{20,400}+)",
        is_given,
    ),
    pattern_rule(
        CREDENTIAL, spellings("bearer "), r"(?i)bearer {1,4}(?P<value>[\w~+/.-]{11,}[\w+/]=*)", _is_header_secret
    ),
    pattern_rule(
        CREDENTIAL,
        spellings("authorization"),
        r"""(?i)authorization["']? ?[:=,] ?["']?(?:(?:basic|token|bot|kakaoak|apikey) )?"""
        r"""(?P<value>[\w+/-]{12,}+=*)""",
        is_generated,
    ),
    pattern_rule(
        CREDENTIAL,
        spellings("sessionid=", "sessid=", "session=", "sid="),
        r"(?i)(?:sessionid|sessid|session|(?<=\.)sid)=(?![0-9a-f]{8}-)(?P<value>[\w%.+/-]{20,1024}+=*)",
        _is_header_secret,
    ),
    pattern_rule(
        CREDENTIAL,
        spellings("identified by"),
        r"(?i)identified by '(?P<value>[^'\s]{3,200}+)'(?=;|\s?$| with)",
        is_given,
    ),
    pattern_rule(
        CREDENTIAL,
        ("auth=(", "Auth("),
        rf"""(?:auth=|Auth)\(["'][\w.@-]{{1,60}}+["'], ?(?=["']){ARGUMENT}""",
        is_given,
    ),
    # An account written as a pair: "login: kim / …".
    pattern_rule(
        CREDENTIAL,
        (*spellings("login", "credentials", "creds", "id/pw", "/password"), "/Password", "계정", "로그인", "/비"),
        r"(?i)(?:login|credentials|creds|id/pw|/password|계정|로그인|/비번|/비밀번호)"
        r"(?: ?정보)?(?: ?:|은|는| is| are) ?"
        r"[\w.@-]{2,60}+(?: / |/(?=\S{0,40}[!@#])) ?(?P<value>[!#-&*+./-:=?-Z^_a-z~-]{5,63}[!#-&*\w])",
        is_made_up_password,
    ),
)
