"""Tokens that their issuer's format gives away."""

import re

from ai_workspace.sensitive.rule import CREDENTIAL, Rule, Span, before, pattern_rule
from ai_workspace.sensitive.values import is_generated, is_placeholder

# A token starts a word, or follows an escaped line break or URL-encoded character.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9][0-9A-F]))"
# Lower-case words between hyphens, as in an article's address.
_SLUG = r"(?=[a-z0-9]{0,19}-)[a-z0-9-]{20}"


def _format(prefixes: str, pattern: str) -> Rule:
    """An exact format. What is glued to its end goes with it, because vendors lengthen their tokens."""
    return pattern_rule(
        CREDENTIAL,
        tuple(prefixes.split()),
        rf"{_START}(?P<value>(?:{pattern})[\w-]*+)",
        lambda value: "xxxxxx" not in value.lower() and not is_placeholder(value[-24:].strip("_-=/+")),
    )


def _prefixed(prefixes: str, shortest: int) -> Rule:
    """A prefix that ordinary names can have too (`hf_hub_download`), so the rest must look generated."""
    triggers = tuple(prefixes.split())
    pattern = re.compile(rf"{_START}(?:{'|'.join(map(re.escape, triggers))})([\w-]{{{shortest},256}}+)", re.ASCII)

    def check(text: str, position: int) -> Span | None:
        match = pattern.match(text, position)
        if not match or not _UNBROKEN.search(match[1]) or not is_generated(match[1]):
            return None
        rest = _REST.match(text, match.end())
        return position, rest.end() if rest else match.end()

    return Rule(CREDENTIAL, triggers, check)


def _around(triggers: tuple[str, ...], head: str, tail: str) -> Rule:
    """A format whose only fixed text is in its middle."""
    head_pattern, tail_pattern = re.compile(rf"(?:{head})\Z", re.ASCII), re.compile(tail, re.ASCII)

    def check(text: str, position: int) -> Span | None:
        if (end := tail_pattern.match(text, position)) and (start := head_pattern.search(before(text, position, 40))):
            return position - len(start[0]), end.end()
        return None

    return Rule(CREDENTIAL, triggers, check)


_UNBROKEN = re.compile(r"[A-Za-z0-9]{13}")
_REST = re.compile(r"(?:[\w-]|\.(?=[\w-]{6}))++", re.ASCII)

RULES = (
    _format("AKIA ASIA ABIA ACCA A3T", r"(?![A-Z]{21})A[A-Z0-9]{19}(?![A-Za-z0-9])"),
    _format("AccountKey=", r"AccountKey=[A-Za-z0-9+/=]{88}"),
    _format(
        "glpat- gldt- glft- glsoat- glrt- glcbt- glimt- glptt- glagent- gloas- GR1348941",
        # Newer ones end in a version and a checksum, after dots.
        rf"(?:gl[a-z]{{2,5}}-|GR\d{{7}})(?!{_SLUG})[\w-]{{20,}}+(?:\.[a-z0-9]{{2}}\.\w{{9}}|\.\w{{9}})?",
    ),
    _format("pypi-AgE", r"pypi-[\w-]{85}"),
    _format("SG.", r"SG\.[\w-]{22}\.[\w-]{43}"),
    _format("sq0csp-", r"sq0csp-[\w\\-]{43}"),
    _format("ghp_ gho_ ghu_ ghs_ ghr_", r"gh._[A-Za-z0-9]{20}"),
    _format("github_pat_", r"github_pat_[A-Za-z0-9]{20}"),
    _format("sk_live_ rk_live_ sk_test_ rk_test_ whsec_", r"(?:.k_...._|whsec_)[A-Za-z0-9]{16}"),
    _format("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-", r"sk-[a-z]{2,7}-(?![a-z-]{20})[\w-]{20}"),
    _format("sk-", r"sk-[A-Za-z0-9]{32}"),
    _format("AIza", r"AIza[\w-]{30}"),
    _format("ya29.", r"ya29\.(?:c\.)?[\w-]{20}"),
    _format("1//0", r"1//0[\w-]{40}"),
    _format("hf_", r"hf_[A-Za-z0-9]{30}"),
    _format("xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", r"x...-\d[\w-]{14}"),
    _format("AGE-SECRET-KEY-1", r"AGE-SECRET-KEY-1[A-Z0-9]{50}"),
    _format("SK", r"SK[0-9a-f]{32}\b"),
    _format("dapi", r"dapi[0-9a-f]{32}\b"),
    _format("eyJ", r"(?<![-_])eyJ[\w-]{8,8192}+={0,2}\.[\w-]{8,16384}+={0,2}(?:\.[\w-]++){0,3}"),
    _prefixed(
        "sk- sk_ gsk_ xai- pplx- r8_ nvapi- csk- pcsk_ lsv2_ tvly- npm_ dckr_pat_ dop_v1_ doo_v1_ shpat_ shpss_ shpca_ "
        "GOCSPX- ntn_ secret_ lin_api_ figd_ sbp_ sb_secret_ sntrys_ sntryu_ glsa_ glc_ hvs. hvb. dp.st. dp.pt. PMAK- "
        "ATATT ATBB tskey- pscale_tkn_ pscale_pw_ nfp_ vcp_ rubygems_ sq0atp- xkeysib- ops_eyJ cfut_ HRKU-",
        shortest=20,
    ),
    _around((":AA",), r"(?<!\d)\d{8,12}", r":AA[\w-]{32,34}(?![\w-])"),  # Telegram
    _around(("-us",), r"\b[0-9a-f]{32}", r"-us\d\d?(?![\w-])"),  # Mailchimp
    _around((".G", ".X", ".Y"), r"\b[MNO][\w-]{23,27}", r"\.[\w-]{6}\.(?![a-z_]{27})[\w-]{27,40}(?![\w-])"),  # Discord
    _around(("Q~",), r"(?<![\w~.-])[\w~.-]{3}\d", r"Q~[\w~.-]{31,34}"),  # Microsoft Entra
)
