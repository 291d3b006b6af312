"""What a file's name and folder say of its version."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache

from workspace_search.roots import names

_DATE = re.compile(
    r"(?<!\d)(?:(?:20)?([123]\d)(0[1-9]|1[0-2])([0-2]\d|3[01])"
    r"|(?:20)?([123]\d)(?:[-._]|년 ?)(0?[1-9]|1[0-2])(?:[-._]|월 ?)([0-2]?\d|3[01])일?)(?!\d)"
)
_NUMBER = re.compile(r"(?:(?<![a-z])(?:v|ver|version|rev|revision)|버전)[ ._-]?(\d{1,3}(?:[._]\d{1,3})*)(?!\d)")
_MARKS = {
    "old": ("이전|구버전|옛날|백업|보관|폐기", "old|backup|bak|archived?|superseded|obsolete|previous"),
    "draft": ("초안|가안|임시|원본", "drafts?|wip|original"),
    "copy": ("복사본|사본", "copy of|copy"),
    "revised": ("재?수정|개정|보완|변경|검토", "revised|updated|edited|amended|corrected|new"),
    "final": ("최*최종|확정|최신|진짜|정말|찐|날인|서명", "final|really|real|latest|signed"),
}
_ANY_KOREAN = "|".join(korean for korean, _ in _MARKS.values())
# A Korean mark ends its word: 최종보고서 is a kind of report, and 보고서최종 a version of one.
_MARK = re.compile(
    r"(?:(?P<round>\d)차 ?)?(?:"
    + "|".join(
        rf"(?P<{kind}>(?:{korean})[본안판]?(?=$|[^가-힣]|{_ANY_KOREAN})|(?<![a-z])(?:{english})(?![a-z]))"
        for kind, (korean, english) in _MARKS.items()
    )
    + r")(?:[ _-]?(?P<count>\d)(?![\d월분])차?)?"
)
_DOWNLOAD_COUNT = re.compile(r" ?\(\d\d?\)")
_SEPARATORS = re.compile(r"[\s_\-.,()\[\]]+")
# Documents that come out again and again, each about its own day or month.
PERIODIC = re.compile(
    r"invoice|statement|receipt|payslip|payroll|minutes|meeting|daily|weekly|monthly|journal|newsletter|timesheet"
    r"|(?<![a-z])(?:inv|bill|log|order)s?(?![a-z])"
    r"|청구|계산서|명세|영수증|고지서|내역|정산|급여|회의|일지|일보|주보|일일|주간|월간|발주|인보이스",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Naming:
    # The path without what tells versions apart.
    subject: str
    number: tuple[int, ...]
    date: tuple[int, ...]
    # Of `_MARKS`, with a repeat for each further round: 최종_진짜 and 최종2 both have "final" twice.
    marks: tuple[str, ...]

    @property
    def family(self) -> str:
        """Equal for files that may be versions of each other."""
        return hashlib.blake2b(self.subject.encode(errors="replace"), digest_size=8).hexdigest()

    @property
    def says_version(self) -> bool:
        return bool(self.number) or any(mark != "copy" for mark in self.marks)


def naming_of(path: str) -> Naming:
    folder, _, filename = path.rpartition("/")
    stem = names.name_key(names.split_type(filename)[0])
    undated, dated = _DATE.sub(" ", stem), _DATE.search(stem)
    date = tuple(int(part) for part in dated.groups() if part) if dated else ()
    subject, number, marks = _without_marks(undated)
    if not subject or PERIODIC.search(subject):
        subject += str(date or "")
    place, folder_number, folder_marks = _folder(folder)
    return Naming(f"{place}/{subject}", number or folder_number, date, marks + folder_marks)


@lru_cache(maxsize=1024)
def _folder(path: str) -> tuple[str, tuple[int, ...], tuple[str, ...]]:
    """Folders such as `old` and `v2` hold versions of their parent's files."""
    kept, number, marks = [], tuple[int, ...](), tuple[str, ...]()
    for step in filter(None, path.split("/")):
        subject, own_number, own_marks = _without_marks(names.name_key(step))
        if subject in ("", "s", "버전", "version", "versions") and (own_number or own_marks):
            number, marks = own_number or number, marks + own_marks
        else:
            kept.append(step)
    return "/".join(kept), number, marks


def _without_marks(name: str) -> tuple[str, tuple[int, ...], tuple[str, ...]]:
    numbered = _NUMBER.search(name)
    number = tuple(map(int, re.split("[._]", numbered[1]))) if numbered else ()
    while len(number) > 1 and not number[-1]:
        number = number[:-1]
    name, copies = _DOWNLOAD_COUNT.subn(" ", _NUMBER.sub(" ", name))
    marks = ["copy"] * copies
    for found in _MARK.finditer(name):
        kind = next(kind for kind in _MARKS if found[kind])
        rounds = int(found["round"] or found["count"] or 1) + found[kind].startswith(("재", "최최"))
        marks += [kind] * max(rounds, 1)
    return _SEPARATORS.sub("", _MARK.sub(" ", name)), number, tuple(marks)
