"""Whether a value that stands where a secret could is one, or is a placeholder, code or an ordinary word."""

import re

# A value is judged by its start, which bounds the cost of every pattern below.
JUDGED_LENGTH = 96

_PLACEHOLDER = re.compile(
    r"""^(?:[<\[({] | \$[{(] | \$(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)$ | \$env: | %\w+%$ | %[(s] | \#\{ | @\w+@$ | ![a-z]+$
           | (?:op|vault|env):)
      | \{\w*\} | \$\{ | \{\{ | \.\.\. | … | \*\*\* | (?i:xxxx) | ^(?i:x+|0{8,})$ | ^[\W_]+$
      | (?i:(?<![a-z])(?:your|placeholder|redacted|masked|dummy|fake|change[-_]?(?:me|this)|replace[-_]?(?:me|with))
           (?![a-z]))
      | (?i:^(?:my|your|the|a|some|new|old|db|app|test|sample|example|user)?[-_]?
           (?:pass(?:word|wd|phrase)?|pwd?|token|(?:api|secret|access)?[-_]?key|value|example|string|todo|tbd)$)
      | (?i:(?:[-_]|password|key|token)here$|^my[-_]secret$) | ^(?:비밀번호|패스워드|암호|비번)$""",
    re.VERBOSE,
)
_MEMBER = r"[A-Za-z_$]++(?:\d{1,5}+[A-Za-z_]{3,}+)*+\d{0,3}+"
_FILE_TYPE = r"(?:py|[jt]sx?|go|rs|java|md|txt|json|ya?ml|toml|env|pem|key|conf|html|xlsx?|docx?|pdf|hwpx?|kdbx|p12)"
_CODE = re.compile(
    "|".join(
        (
            r"[*&!@:]{0,2}[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)*+!?[(\[<]",  # call(), index[], Type<>
            rf"[*&]?{_MEMBER}(?:(?:\??\.|::|->){_MEMBER})++[!?]?$",  # object.member
            r"[*&:@$]?_*[a-z]++\d{0,3}+(?:_[a-z]++\d{0,2}+)*_[a-z]++\d?$",  # snake_case
            r"[A-Z][A-Z\d]*+(?:_[A-Z\d]++)*_[A-Z]++\d?$",  # CONSTANT_NAME
            r"(?:[a-z_]++\.)*+[A-Z]\w*(?:Key|Credentials?|Token|Str|Type|Field)$|_[A-Za-z]++$",  # TypeName
            r"0x[\dA-Fa-f]{1,8}+$",
            r"(?i:(?:new|old)?_?(?:pass(?:word|wd)?|pwd?|token|secret|key|value|arg|p)\d$)(?<![Dd]1)",  # password2
            r"\w++(?:\|\w++){2}|[a-z-]{4,}+=$|--?[a-z-]++$",  # a|b|c, attribute=, --flag
            r"(?:\.{0,2}/|~/)[\w.@-]++(?:/[\w.@-]*+)*+$(?<![A-Za-z\d]{20})|[A-Za-z]:\\|[a-z+]++://|arn:",  # locations
            rf"[a-z_.-]++(?:/[a-z_.-]++\d{{0,4}})++/?$|[\w/.-]+\.{_FILE_TYPE}(?::\d+)?$",  # relative paths
        )
    ),
    re.ASCII,
)
_TERM = re.compile(
    r"""(?:(?:argon2|pbkdf2|sha-?\d|md5|aes-?\d|base\d\d|utf-?\d|oauth-?\d|[hre]s\d{3}|ed25519|rsa-?\d|x\.?509|fido2
           |tls-?v?\d|pkcs|ntlm|wpa\d|scram|hmac|1password|auth0|k8s|i18n|[23]fa|varchar|u?int\d|iso-?\d|rfc-?\d|cve-
           |e2e|o365)[\w.+/-]*
        | (?:windows|win|office|excel|ubuntu|centos|rhel|debian|python|java|jdk|iphone|android|oracle|autocad)
          (?:\d{1,2}|20\d\d|365)
        | v\d+(?:\.\d+)* | \d+(?:\.[\dx]+)+ | \d{4}[-./]\d\d?(?:[-./]\d\d?(?:T[\d:.+Z-]+)?)?
        | \d\d?[/:]\d\d?(?:[/:]\d+)? | \d{1,3}(?:,\d{3})+ | \d{1,3}[-~]\d{1,3} | \d{1,3}[+%]
        | \d+(?:st|nd|rd|th) | \d{1,4}(?:ms|[smhdkx]|[kmg]b|/s)
        | \d+\+?-?(?:char|digit|bit|byte|day|hour|min|sec|month|year|word|factor|step|time)[a-z-]*
        | (?-i:[A-Z]{2,8}-\d{1,5}) | \#\d{1,5} | [\w.+-]+@[a-z\d-]+(?:\.[a-z]{2,})+ | [a-z_]+=\w{1,5}
       )$""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_WORDS = re.compile(
    r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z])|[av])\d{0,4}+[-_.:/]*+|\d{1,8}+[-_.:/]++)++\d{0,8}",
)
_PLAIN_WORDS = re.compile(r"[A-Za-z]++(?:[-_/'.&+][A-Za-z]++)*+[!?:*]*")
_DESCRIPTION = re.compile(
    r"""\w+(?:ed|ing|ion|ly|ble|ive|ent|ant|ory|ary|less|al|ous|ure|ic|where|side)|\w*(?:hash|env)\w*
        |none|null|nil|true|false|undefined|unknown|unset|empty|blank|default|same|wrong|weak|strong|(?:in)?valid
        |(?:in)?correct|hidden|reset|forgotten|lost|text|bytes|bool|boolean|char|varchar|input|field|data|value|number
        |object|float|auto|random|manual|prompt|vault|keychain|keyring|bitwarden|keepass|bcrypt|scrypt|plain|above|below
        |(?:plain|clear)text|later|never|always|done|okay|fine|good|include|omit|write|read|self|this|await|lambda|yield
        |user|name|change|login|complex|private|unique|obsolete|written|overwritten|stolen|broken|chosen|shorter|longer
        |weaker|stronger|(?:upper|lower)case|separate|unclear|enough|already|public|simple|short|long|stale""",
    re.VERBOSE | re.IGNORECASE,
)
_ABOUT_SECRETS = re.compile(r"pass|pwd|secret|token", re.IGNORECASE)
_LETTER, _DIGIT = re.compile(r"[A-Za-z]"), re.compile(r"\d")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value[:JUDGED_LENGTH]))


def is_given(value: str) -> bool:
    return not is_placeholder(value)


def is_literal(value: str) -> bool:
    """Not a placeholder, an expression, a file or the name of a standard."""
    value = value[:JUDGED_LENGTH]
    return not (is_placeholder(value) or _CODE.match(value) or _TERM.match(value))


def is_made_up_password(value: str) -> bool:
    """Mixes letters with digits or symbols, as no word of a sentence does."""
    return len(value) >= 5 and not _PLAIN_WORDS.fullmatch(value) and bool(_LETTER.search(value)) and is_literal(value)


def is_chosen_word(value: str) -> bool:
    """A plain word that does not describe a password, as "required" or "hashed" does."""
    return (
        len(value) >= 4 and value.isascii() and not _DESCRIPTION.fullmatch(value[:JUDGED_LENGTH]) and is_literal(value)
    )


def could_be_a_variable(value: str) -> bool:
    return bool(_ABOUT_SECRETS.search(value))


def is_generated(value: str) -> bool:
    """Looks machine-made. Hashes do too, so this counts only after a prefix or a name that says "secret"."""
    value = value[:JUDGED_LENGTH]
    return len(value) >= 12 and bool(_LETTER.search(value)) and _is_irregular(value) and not is_placeholder(value)


def _is_irregular(value: str) -> bool:
    if _WORDS.fullmatch(value):
        return len(value) >= 20 and value.isalnum() and bool(_DIGIT.search(value)) and not _CASE_CHANGE.search(value)
    return bool(_DIGIT.search(value)) or len(_CASE_CHANGE.findall(value)) * 6 > len(value)
