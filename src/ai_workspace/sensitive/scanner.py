"""One pass finds every rule's triggers; the rules then look only there."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ahocorasick_rs import AhoCorasick, Implementation

from ai_workspace.sensitive import columns, contacts, numbers, paths, protocols, statements, vendors
from ai_workspace.sensitive.folding import fold, unfold
from ai_workspace.sensitive.rule import PATH, Finding, Rule

# Triggers are collected a block at a time, so that a text made of triggers needs little memory.
_BLOCK = 1 << 16
# Keeps masking linear, even for a chain of values in which each hides the next.
_MAX_PASSES = 5


class _Scanner:
    def __init__(self, rules: Sequence[Rule], sweeps: Sequence[Callable[[str], Iterable[Finding]]]) -> None:
        self._sweeps = sweeps
        self._rules = rules
        self._rule_of_trigger = [number for number, rule in enumerate(rules) for _ in rule.triggers]
        triggers = [trigger for rule in rules for trigger in rule.triggers]
        self._overlap = max(map(len, triggers))
        self._automaton = AhoCorasick(triggers, implementation=Implementation.DFA)

    def find(self, text: str) -> list[Finding]:
        folded = fold(text)
        findings = list(self._triggered(folded))
        for sweep in self._sweeps:
            findings.extend(sweep(folded))
        findings = _merged(findings)
        return findings if len(folded) == len(text) else list(unfold(findings, text))

    def _triggered(self, text: str) -> Iterator[Finding]:
        reported_to = [0] * len(self._rules)
        for offset in range(0, len(text), _BLOCK):
            for trigger, start, _ in self._triggers(text[offset : offset + _BLOCK + self._overlap]):
                number = self._rule_of_trigger[trigger]
                if start < _BLOCK and offset + start >= reported_to[number]:
                    rule = self._rules[number]
                    if span := rule.check(text, offset + start):
                        reported_to[number] = span[1]
                        yield Finding(rule.kind, *span)

    def _triggers(self, block: str) -> list[tuple[int, int, int]]:
        try:
            return self._automaton.find_matches_as_indexes(block, overlapping=True)
        except UnicodeEncodeError:  # A lone surrogate, as JSON and damaged files can hold.
            return self._triggers(block.encode(errors="replace").decode())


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
    return f"[masked {kind}]"


def _mask_or_tilde(kind: str, value: str) -> str:
    return (kind == PATH and paths.from_tilde(fold(value))) or _mask(kind, value)


def _masked(text: str, findings: list[Finding], replace: Callable[[str, str], str] = _mask) -> tuple[str, int]:
    pieces, position = [], 0
    for finding in findings:
        pieces += [text[position : finding.start], replace(finding.kind, text[finding.start : finding.end])]
        position = finding.end
    return "".join([*pieces, text[position:]]), len(findings)


_DOCUMENT_RULES = (*vendors.RULES, *protocols.RULES, *statements.RULES, *numbers.RULES)
_DOCUMENTS = _Scanner(_DOCUMENT_RULES, [numbers.sweep, columns.sweep])
_EVERYTHING = _Scanner(
    (*_DOCUMENT_RULES, *contacts.RULES, *paths.RULES), [numbers.sweep, columns.sweep, contacts.sweep]
)


def find_sensitive(text: str) -> list[Finding]:
    """Every sensitive value in `text`, in order and without overlaps."""
    return _EVERYTHING.find(text)


def mask_document(text: str) -> tuple[str, int]:
    """`text` with credentials, resident numbers and card numbers masked, and how many were."""
    return _masked(text, _DOCUMENTS.find(text))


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
