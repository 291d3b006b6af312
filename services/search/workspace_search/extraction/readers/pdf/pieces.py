"""Cuts letters into the pieces that the layout takes: runs with no wide gap, rule or change of style in them."""

import re
from itertools import pairwise

import numpy as np

from ...layout import Box, Phrase, Rule, Rules
from ...layout.lines import BETWEEN_CELLS, BETWEEN_NUMBERS, SPACE
from .geometry import turned
from .letters import Letters, as_text
from .native import Flags, Floats, Ints

# In ems.
_STRIKE_HEIGHTS = (0.14, 0.56)
_STRIKE_OVERSHOOT = 2.5
_SAME_PLACE = 0.12
_SAME_BASELINE = 0.08
_OVERLAP = 0.3

_FIRST_SYLLABIC = 0x2E80
_IS_NUMERIC = np.array([chr(code) in "0123456789$£¥%()" for code in range(256)])
_LEADER = re.compile(r"[.·․‧]{5,}|…{3,}|_{4,}")


class Run:
    """The letters of one direction, turned upright."""

    def __init__(self, letters: Letters, quarters: int) -> None:
        self.letters, self._quarters = letters, quarters
        boxes = turned(letters.boxes, quarters)
        self.lefts, self.rights = boxes[:, 0], boxes[:, 2]
        self.baselines = turned(letters.origins[:, [0, 1, 0, 1]], quarters)[:, 1]
        self.sizes = letters.sizes

    def take(self, chosen: Flags | Ints) -> "Run":
        return Run(self.letters.take(chosen), self._quarters)

    @property
    def middles(self) -> Floats:
        return (self.lefts + self.rights) / 2

    @property
    def gaps(self) -> Floats:
        """Between each letter and the next, in ems."""
        return (self.lefts[1:] - self.rights[:-1]) / self.sizes[1:]


def pieces_of(letters: Letters, quarters: int, rules: Rules, strikes: list[Box]) -> list[Phrase]:
    """Takes the rules that strike text out of `rules`. `strikes` are areas that an annotation strikes."""
    run = Run(letters, quarters)
    if not _is_line_by_line(run):
        run = run.take(~_doubles(run))
        run = run.take(_from_left_to_right(run))
    if (leaders := _leaders(run)).any():
        run = run.take(~leaders)
    if not len(run.sizes):
        return []
    struck, spaces = _struck(run, rules.horizontal, strikes), _spaces(run)
    cuts = _cuts(run, spaces, rules.vertical) | (struck[1:] != struck[:-1])
    firsts, lasts = np.flatnonzero(np.append(True, cuts)), np.flatnonzero(np.append(cuts, True))
    separated = np.flatnonzero(cuts | spaces)
    text = as_text(np.insert(run.letters.codes, separated + 1, np.where(cuts[separated], ord("\n"), ord(" "))))
    columns = (
        np.minimum.reduceat(run.lefts, firsts),
        np.maximum.reduceat(run.rights, firsts),
        run.baselines[firsts],
        run.sizes[firsts],
        np.arange(len(firsts)),
        run.letters.spaced[lasts],
        struck[firsts],
    )
    return list(map(Phrase, text.split("\n"), *(column.tolist() for column in columns)))


def _spaces(run: Run) -> Flags:
    """Within one object pdfium knows most of the spaces. Between objects it often does not."""
    letters, gaps = run.letters, run.gaps
    before, after = letters.codes[:-1], letters.codes[1:]
    # Some programs draw a space of no width to adjust the spacing. An italic f leans over a real one.
    drawn = letters.spaced[:-1] & ((gaps > 0.03) | ((gaps > -0.2) & ((before == ord("f")) | (after == ord("f")))))
    wide = (gaps > SPACE) & ~drawn
    same_object = letters.owners[1:] == letters.owners[:-1]
    # Even gaps are a word set wide, unless the page draws no spaces, or in Korean, with its words of one letter.
    even = wide[1:] & wide[:-1] & (abs(np.diff(gaps)) < 0.1) & (after[:-1] < _FIRST_SYLLABIC)
    set_wide = (np.append(even, False) | np.append(False, even))[: len(gaps)] & (same_object | letters.spaced.any())
    in_number = same_object & (after < ord("A"))
    spaces: Flags = drawn | (wide & ~set_wide & ~in_number) | (same_object & letters.parted[:-1] & (gaps > 0.08))
    return spaces


def _cuts(run: Run, spaces: Flags, vertical: list[Rule]) -> Flags:
    gaps, owners = run.gaps, run.letters.owners
    other_object = owners[1:] != owners[:-1]
    numeric = _IS_NUMERIC.take(run.letters.codes, mode="clip")
    cuts: Flags = (gaps > BETWEEN_CELLS) | ((gaps > BETWEEN_NUMBERS) & spaces & (numeric[1:] | numeric[:-1]))
    cuts |= other_object & (gaps < -_OVERLAP)
    cuts |= abs(np.diff(run.baselines)) > _SAME_BASELINE * run.sizes[1:]
    cuts |= abs(np.diff(run.sizes)) > 0.05 * run.sizes[1:]
    # A long label may run over a rule. It is cut there only between words.
    places = np.flatnonzero((spaces | (other_object & (gaps > 0.08))) & ~cuts) if vertical else np.zeros(0, np.int64)
    before, after, heights = run.rights[places] - 1, run.lefts[places + 1] + 1, run.baselines[places] - 1
    for rule in vertical:
        cuts[places[(before < rule.at) & (rule.at < after) & (rule.start < heights) & (heights < rule.end)]] = True
    return cuts


def _struck(run: Run, horizontal: list[Rule], strikes: list[Box]) -> Flags:
    struck, middles = np.zeros(len(run.sizes), bool), run.middles
    for box in strikes:
        heights = run.baselines - 0.3 * run.sizes
        struck |= (box.left < middles) & (middles < box.right) & (box.top < heights) & (heights < box.bottom)
    lowest, highest = (run.baselines - share * run.sizes for share in _STRIKE_HEIGHTS) if horizontal else (middles,) * 2
    for rule in list(horizontal):
        level = np.flatnonzero((highest < rule.at) & (rule.at < lowest))
        crossed = level[(rule.start < middles[level]) & (middles[level] < rule.end)]
        if not len(crossed):
            continue
        # A chart's gridline passes through a label and goes on.
        overshoot = max(run.lefts[crossed].min() - rule.start, rule.end - run.rights[crossed].max())
        is_row = len(crossed) == len(level) > 8 and overshoot < 0.2 * (rule.end - rule.start)
        if overshoot < _STRIKE_OVERSHOOT * run.sizes[crossed[0]] or is_row:
            struck[crossed] = True
            horizontal.remove(rule)
    return struck


def _is_line_by_line(run: Run) -> bool:
    owners = run.letters.owners
    return bool((np.diff(run.baselines) > 0.5 * run.sizes[1:])[owners[1:] != owners[:-1]].all())


def _from_left_to_right(run: Run) -> Ints:
    """The order of drawing, except that letters drawn later into the gaps of a word are moved there."""
    order = np.arange(len(run.sizes))
    by_height = np.argsort(run.baselines)
    rows = np.empty_like(order)
    rows[by_height] = np.append(
        0, np.cumsum(np.diff(run.baselines[by_height]) > _SAME_BASELINE * run.sizes[by_height[1:]])
    )
    across = np.lexsort((run.middles, rows))
    first, second = across[:-1], across[1:]
    gaps = (run.lefts[second] - run.rights[first]) / run.sizes[second]
    meeting = (rows[first] == rows[second]) & (run.letters.owners[first] != run.letters.owners[second])
    printed_over = rows[first[meeting & (gaps < -_OVERLAP)]]
    inserted = meeting & (second != first + 1) & (gaps < SPACE) & ~np.isin(rows[first], printed_over)
    for row in np.unique(rows[first[inserted]]):
        order[rows == row] = across[rows[across] == row]
    return order


def _doubles(run: Run) -> Flags:
    """Letters that are drawn again in nearly the same place, to look bold or to cast a shadow."""
    codes, owners = run.letters.codes, run.letters.owners
    doubles = np.zeros(len(codes), bool)
    reach = _SAME_PLACE * run.sizes
    for offset in (0, 0.5):  # Two baselines that are close fall into the same band at one offset or the other.
        order = np.lexsort((run.lefts, np.floor(run.baselines / (4 * reach.mean()) + offset), codes))
        first, second = order[:-1], order[1:]
        same = (codes[first] == codes[second]) & (owners[first] != owners[second])
        same &= run.lefts[second] - run.lefts[first] < np.minimum(reach, (run.rights - run.lefts) / 2)[first]
        same &= (run.lefts[second] >= run.lefts[first]) & (
            abs(run.baselines[second] - run.baselines[first]) < reach[first]
        )
        doubles[np.maximum(first, second)[same]] = True
    return doubles


def _leaders(run: Run) -> Flags:
    """The dots that lead the eye from a label to its amount, and the blanks of a form."""
    leaders = np.zeros(len(run.sizes), bool)
    text = as_text(run.letters.codes)
    for found in _LEADER.finditer(text):
        start, end = found.span()
        steps = np.diff(run.lefts[start:end])
        breaks = np.flatnonzero(abs(steps - np.median(steps)) > 0.15 * run.sizes[start]) + start + 1
        # A dot that is out of step ends an abbreviation, or is the point of a number such as .5.
        for first, stop in pairwise([start, *breaks.tolist(), end]):
            leaders[first:stop] = stop - first > 2 and np.median(steps) < 1.3 * run.sizes[start]
    return leaders
