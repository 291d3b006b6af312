"""Secrets with a shape of their own after a label: authenticator seeds, recovery codes, licence keys, door codes."""

import re

from ai_workspace.sensitive.rule import CREDENTIAL, pattern_rule, spellings
from ai_workspace.sensitive.values import is_literal

_LINK = r"""(?:[ _](?:for|of)(?: [\w.@-]{1,30}+){1,3}?)?(?: is| are|은|는|이|가)?["'*]{0,2}[ :=]{1,4}["'`]?"""
_CODE_GROUP = r"(?=[a-z-]{0,12}\d)[a-z\d]{4,10}+(?:-[a-z\d]{4,10}+){0,7}+"
_PHRASE_OF_A_SENTENCE = re.compile(r"\b(?:the|is|and|to|of|in|a|for)\b")

RULES = (
    # The seed of an authenticator app, in base 32.
    pattern_rule(
        CREDENTIAL,
        spellings("otp", "2fa", "mfa", "authenticator"),
        r"(?i:otp|2fa|mfa|authenticator)[^\n]{1,40}?(?<![A-Za-z\d])"
        r"(?P<value>(?=[A-Z]*[2-7])[A-Z2-7]{16,64}+|[A-Z2-7]{4}(?: [A-Z2-7]{4}){3,15}+)(?!\w)",
        is_literal,
    ),
    pattern_rule(
        CREDENTIAL,
        spellings("recovery", "backup", "복구", "백업"),
        rf"(?i)(?:(?:recovery|backup)[ _](?:code|key)s?|(?:복구|백업) ?(?:코드|키)){_LINK}"
        rf"(?P<value>{_CODE_GROUP}(?:,? {_CODE_GROUP}){{0,15}}+)(?![\w.-]\w)",
        lambda codes: len(codes) >= 8 and is_literal(codes),
    ),
    pattern_rule(
        CREDENTIAL,
        spellings("seed", "recovery", "mnemonic", "니모닉", "시드", "복구"),
        rf"(?i:(?:seed|recovery) (?:phrase|words)|mnemonic(?: phrase)?|니모닉|(?:시드|복구) ?(?:구문|문구)){_LINK}"
        r"(?P<value>[a-z]{3,8}+(?: [a-z]{3,8}+){11,23}+)",
        lambda words: not _PHRASE_OF_A_SENTENCE.search(words),
    ),
    pattern_rule(
        CREDENTIAL,
        spellings("licen", "product", "activation", "serial", "라이선스", "라이센스", "제품", "시리얼"),
        rf"(?i:(?:licen[sc]e|product|activation|serial)[ _]key|(?:라이[선센]스|제품|시리얼) ?키){_LINK}"
        r"(?P<value>[A-Z\d]{4,6}+(?:-[A-Z\d]{4,6}+){2,7}+)(?!\w)",
        is_literal,
    ),
    pattern_rule(
        CREDENTIAL,
        spellings("door", "gate", "alarm", "safe", "lock", "host key", "access code", "도어락", "현관", "출입", "금고"),
        r"(?i)(?:(?<![a-z])(?:door|gate|alarm|safe|lock(?:box)?) (?:code|combination)|host key|access code"
        rf"|도어락(?: ?번호)?|(?:현관|출입문?|금고) ?(?:번호|코드)){_LINK}"
        r"(?P<value>[*#]?(?:\d{1,6}+[*#]{1,2}+(?=\d)){0,2}\d{4,10}+[*#]?)(?![\w-])",
    ),
    pattern_rule(CREDENTIAL, spellings("cvc", "cvv"), rf"(?i)cv[cv]2?(?: ?번호)?{_LINK}(?P<value>\d{{3,4}}+)(?![\w-])"),
    pattern_rule(
        CREDENTIAL,
        spellings("app pass", "앱 비"),
        rf"(?i:app password|앱 비밀번호|앱 비번){_LINK}(?P<value>[a-z]{{4}}(?: [a-z]{{4}}){{3}})(?![a-z])",
    ),
)
