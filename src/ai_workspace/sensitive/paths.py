"""Paths inside someone's home folder or on a personal volume."""

import re

from ai_workspace.sensitive.rule import PATH, Rule, Span, before

_PART = r"""[^\s/\\"'`<>|*?,;:()\[\]{}$%]"""
# A folder's name may hold spaces, which shows only when another separator follows.
_PARTS = rf"(?:(?:{_PART}++(?:\ {_PART}++){{1,2}}(?=[/\\]{_PART})|{_PART}++)[/\\]{{0,2}}+){{1,64}}+"
_SLASH = r"(?:\\{1,2}+|/)"
_SHARED_HOMES = (
    r"(?:Shared|Public|Default|All\ Users|node|app|appuser|runner|linuxbrew|vscode|nonroot|jovyan|git|postgres|www-data"
    r"|username|USERNAME|USER|you|yourname|your[-_]\w{1,12}|name|\.\.\.|…)(?![\w.-])"
)
_PERSONAL_FOLDERS = r"(?:Desktop|Documents|Downloads|Pictures|Movies|Dropbox|OneDrive|바탕\ ?화면|문서|다운로드|사진)"
_UNIX = re.compile(
    rf"""(?:(?<![A-Za-z0-9_.~/}}>)\]*:-])|(?<=file://)|(?<=:)(?<!\b[A-Za-z]:)|(?<=\\n))(?:
        (?:/mnt/[a-z]|/cygdrive/[a-z]|/c|/System/Volumes/Data|/var|/usr|/export)?/(?:Users|home)/(?!{_SHARED_HOMES})
            (?!\d+\b|(?:index|page|feed|dashboard|settings|about|login|profile|main)(?![\w-]))
      | /(?:Volumes|volume(?:USB)?\d{{1,2}}|var/services/homes|homes|share/(?:homes|\w{{1,12}}_DATA)|run/media)/
      | /mnt/(?:user|tank|pool|nas|disk|[d-z](?=/))\d{{0,2}}/ | /srv/dev-disk-by-
      | /media/(?=[a-z][\w-]{{1,31}}/(?:[A-Z][^\s/.]{{1,31}})(?:/|\s|$))
      | /root/(?={_PERSONAL_FOLDERS}/)
      | (?:smb|afp)://
    ){_PARTS}""",
    re.VERBOSE,
)
_DRIVE = re.compile(
    rf"""(?<![A-Za-z0-9%])(?:
        [A-Z]:{_SLASH}(?:Users|사용자|Documents\ and\ Settings){_SLASH}(?!{_SHARED_HOMES})
      | (?-i:[D-Z]):{_SLASH}(?!(?:Windows|Program\ Files|ProgramData|Users|path|a|[nrt])\b)(?={_PART}{{2}})
    ){_PARTS}""",
    re.VERBOSE | re.IGNORECASE,
)
_SHARE = re.compile(
    rf"""(?<![^\s"'`(=:])\\\\(\\\\)?(?![xu][0-9a-f]{{2}}|server\\)[\w.$-]{{3,63}}+
        \\(?(1)\\)(?={_PART}{{2}}){_PARTS}""",
    re.VERBOSE,
)
_ROUTE = re.compile(
    r"""(?:\b(?:GET|POST|PUT|PATCH|DELETE|[Rr]oute|endpoint|라우트)[ :]+[`"']?|href=["']"""
    r"""|\.(?:get|post|route)\(["'])\Z"""
)
_ROUTE_AFTER = re.compile(r"`? (?:route|page|endpoint|screen|화면|페이지|라우트)")
_HOME = re.compile(
    r"""(?:(?:/mnt|/cygdrive)?/[a-z]|[A-Za-z]:)[/\\]+(?i:Users|사용자|Documents\ and\ Settings)[/\\]+[^/\\]+
      | (?:/System/Volumes/Data|/var(?:/services)?|/usr|/export|/share|/volume\d+)?/(?:Users|homes?)/[^/\\\ ]+
      | /root""",
    re.VERBOSE,
)


def from_tilde(path: str) -> str | None:
    """A private path with its home folder written as `~`, which names nobody. None if it is in no home folder."""
    home = _HOME.match(path)
    return "~" + path[home.end() :] if home else None


def _span(match: re.Match[str] | None) -> Span | None:
    return (match.start(), match.start() + len(match[0].rstrip(".!"))) if match else None


def _unix(text: str, position: int) -> Span | None:
    span = _span(_UNIX.match(text, position))
    if not span or _ROUTE.search(before(text, position, 14)) or _ROUTE_AFTER.match(text, span[1]):
        return None
    return span


_UNIX_ROOTS = (
    "/Users/ /home /Volumes/ /volume /mnt/ /cygdrive/ /c/Users/ /System/Volumes/ /var/home/ /usr/home/ /export/home/ "
    "/var/services/ /share/ /run/media/ /media/ /srv/dev-disk /root/ smb:// afp://"
)

RULES = (
    Rule(PATH, tuple(_UNIX_ROOTS.split()), _unix),
    Rule(PATH, (":\\", ":/"), lambda text, position: _span(_DRIVE.match(text, max(0, position - 1)))),
    Rule(PATH, ("\\\\",), lambda text, position: _span(_SHARE.match(text, position))),
)
