"""One pass finds every rule's triggers; the rules then look only there."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from ai_workspace.sensitive import (
    codes,
    columns,
    commands,
    contacts,
    nearby,
    numbers,
    paths,
    protocols,
    statements,
    vendors,
)
from ai_workspace.sensitive.folding import fold, unfold
from ai_workspace.sensitive.rule import PATH, Finding, Rule, mask_of
from ai_workspace.sensitive.triggers import Triggers

# Keeps masking linear, even for a chain of values in which each hides the next.
_MAX_PASSES = 5
_BETWEEN_CELLS, _WITHIN_A_CELL = " | ", str.maketrans("|\t\r\n", "!   ")


class _Scanner:
    def __init__(self, rules: Sequence[Rule], sweeps: Sequence[Callable[[str], Iterable[Finding]]]) -> None:
        self._sweeps = sweeps
        self._rules = rules
        self._rule_of_trigger = [number for number, rule in enumerate(rules) for _ in rule.triggers]

    @cached_property
    def _triggers(self) -> Triggers:
        """They take megabytes, and most services use only one of the scanners."""
        return Triggers([trigger for rule in self._rules for trigger in rule.triggers])

    def find(self, text: str) -> list[Finding]:
        folded = fold(text)
        findings = list(self._triggered(folded))
        for sweep in self._sweeps:
            findings.extend(sweep(folded))
        findings = _merged(findings)
        return findings if len(folded) == len(text) else list(unfold(findings, text))

    def _triggered(self, text: str) -> Iterator[Finding]:
        reported_to = [0] * len(self._rules)
        for trigger, start in self._triggers.find(text):
            number = self._rule_of_trigger[trigger]
            rule = self._rules[number]
            if start >= reported_to[number] and (span := rule.check(text, start)):
                reported_to[number] = span[1]
                yield Finding(rule.kind, *span)


def _merged(findings: list[Finding]) -> list[Finding]:
    """Overlapping findings become one, of the kind that starts first."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if not merged or finding.start >= merged[-1].end:
            merged.append(finding)
        elif finding.end > merged[-1].end:
            merged[-1] = Finding(merged[-1].kind, merged[-1].start, finding.end)
    return merged


def _mask(kind: str, value: str) -> str:
    return mask_of(kind)


def _mask_or_tilde(kind: str, value: str) -> str:
    return (kind == PATH and paths.from_tilde(fold(value))) or _mask(kind, value)


def _masked(text: str, findings: list[Finding], replace: Callable[[str, str], str] = _mask) -> tuple[str, int]:
    pieces, position = [], 0
    for finding in findings:
        pieces += [text[position : finding.start], replace(finding.kind, text[finding.start : finding.end])]
        position = finding.end
    return "".join([*pieces, text[position:]]), len(findings)


_DOCUMENT_RULES = (
    *vendors.RULES,
    *protocols.RULES,
    *commands.RULES,
    *statements.RULES,
    *nearby.RULES,
    *codes.RULES,
    *numbers.RULES,
)
_DOCUMENTS = _Scanner(_DOCUMENT_RULES, [columns.sweep])
_EVERYTHING = _Scanner((*_DOCUMENT_RULES, *contacts.RULES, *paths.RULES), [columns.sweep, contacts.sweep])


def find_sensitive(text: str) -> list[Finding]:
    """Every sensitive value in `text`, in order and without overlaps."""
    return _EVERYTHING.find(text)


def find_in_document(text: str) -> list[Finding]:
    """What `mask_document` masks."""
    return _DOCUMENTS.find(text)


def mask_document(text: str) -> tuple[str, int]:
    """`text` with credentials, resident numbers and card numbers masked, and how many were."""
    return _masked(text, _DOCUMENTS.find(text))


def mask_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows, with what `mask_document` masks in the same table as text."""
    table = [list(header), *map(list, rows)]
    findings = deque(_DOCUMENTS.find("\n".join(map(_as_line, table))))
    line_start = 0
    for row in table:
        if not findings:
            break
        start, line_start = line_start, line_start + len(_BETWEEN_CELLS.join(row)) + 1
        for column, cell in enumerate(row):
            row[column] = _masked(cell, _take(findings, start, start + len(cell)))[0] if cell else cell
            start += len(cell) + len(_BETWEEN_CELLS)
    return table[0], table[1:]


def _as_line(row: list[str]) -> str:
    whole = "".join(row)
    is_plain = "|" not in whole and whole.isprintable()
    return _BETWEEN_CELLS.join(row if is_plain else (cell.translate(_WITHIN_A_CELL) for cell in row))


def _take(findings: deque[Finding], start: int, end: int) -> list[Finding]:
    """Those in a stretch, counted from its start. One that goes on after it stays for the next."""
    taken = []
    while findings and findings[0].start < end:
        first = findings[0]
        if first.end > start:
            taken.append(Finding(first.kind, max(first.start - start, 0), first.end - start))
        if first.end > end:
            break
        findings.popleft()
    return taken


def mask_all(text: str) -> tuple[str, int]:
    """`text` with every kind of sensitive value masked, and how many were."""
    masked, kinds = mask_with_kinds(text)
    return masked, len(kinds)


def mask_with_kinds(text: str) -> tuple[str, list[str]]:
    """Like `mask_all`, with the kind of each value."""
    return _masked_until_clean(text, _mask)


def mask_note(text: str) -> tuple[str, list[str]]:
    """Like `mask_with_kinds`, but a path in a home folder is kept, with `~` for the folder. Each kind is named once."""
    masked, kinds = _masked_until_clean(text, _mask_or_tilde)
    return masked, list(dict.fromkeys(kinds))


def _masked_until_clean(text: str, replace: Callable[[str, str], str]) -> tuple[str, list[str]]:
    kinds: list[str] = []
    # Masking one value can uncover its neighbour: an address before ":password" reads as a host until then.
    for _ in range(_MAX_PASSES):
        if not (findings := _EVERYTHING.find(text)):
            break
        text = _masked(text, findings, replace)[0]
        kinds += (finding.kind for finding in findings)
    return text, kinds
