"""The tesseract program. A call raises subprocess.TimeoutExpired at its deadline."""

import functools
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from .layout import Box
from .model import ExtractionError

# tesseract's page segmentation modes.
FIND_COLUMNS = 3
ONE_BLOCK = 6

_SURE = 80  # A word's confidence, out of 100.
_REPORT_LINE = re.compile(
    r"^(?:level\t.*|(?P<line>(?:\d+\t){5})\d+\t(?P<box>(?:-?\d+\t){4})(?P<confidence>-?[\d.]+)\t(?P<word>.*))\n?",
    re.MULTILINE,
)


class Word(NamedTuple):
    """In Korean it may be a syllable, with no space after it."""

    text: str
    box: Box
    sure: bool
    spaced: bool


class Reading(NamedTuple):
    lines: list[list[Word]]

    @property
    def letters(self) -> int:
        return sum(len(word.text) for line in self.lines for word in line)

    @property
    def sure_letters(self) -> int:
        return self._count_sure(str.isalnum)

    @property
    def sure_digits(self) -> int:
        return self._count_sure(str.isdigit)

    @property
    def is_level(self) -> bool:
        """Whether its lines run across the picture. tesseract also reads some that run down."""
        boxes = [line[0].box.union(line[-1].box) for line in self.lines]
        return sum(box.width for box in boxes) >= sum(box.height for box in boxes)

    def _count_sure(self, counts: Callable[[str], bool]) -> int:
        return sum(counts(letter) for line in self.lines for word in line if word.sure for letter in word.text)


def ocr_available() -> bool:
    """Whether tesseract is installed, with Korean."""
    return "kor" in _installed()


def recognise(image: bytes, layout: int, deadline: float) -> Reading:
    # Korean goes first, or its words come out split into syllables.
    options = ["-l", "kor+eng" if "eng" in _installed() else "kor", "--psm", str(layout)]
    for setting in ("preserve_interword_spaces", "tessedit_create_txt", "tessedit_create_tsv"):
        options += ["-c", f"{setting}=1"]
    done = _run(image, options, deadline)
    if done.returncode:
        raise ExtractionError("extraction_failed", f"OCR failed: tesseract ended with status {done.returncode}.")
    return _reading(done.stdout.decode(errors="replace"))


def _reading(output: str) -> Reading:
    """The report has the places and the confidences, but only the text has Korean's spacing."""
    text, end = _REPORT_LINE.sub("", output), 0
    reported = (found for found in _REPORT_LINE.finditer(output) if found["word"] and found["word"].strip())
    lines = []
    for _, same_line in groupby(reported, lambda found: found["line"]):
        words = []
        for found in same_line:
            word = found["word"].strip()
            if (start := text.find(word, end)) >= 0:
                end = start + len(word)
            left, top, width, height = map(int, found["box"].split())
            box = Box(left, top, left + width, top + height)
            words.append(Word(word, box, float(found["confidence"]) >= _SURE, not text[end : end + 1].strip()))
        lines.append(words)
    return Reading(lines)


def rotation(image: bytes, deadline: float) -> int:
    """The degrees clockwise that seem to turn a page upright. 0 if there is too little text to tell."""
    if "osd" not in _installed():
        return 0
    done = _run(image, ["-l", "osd", "--psm", "0", "-c", "min_characters_to_try=10"], deadline)
    found = re.search(rb"Rotate: (\d+)", done.stdout)
    return int(found[1]) if found else 0


def _run(image: bytes, options: list[str], deadline: float) -> subprocess.CompletedProcess[bytes]:
    command = ["tesseract", "stdin", "stdout", *options]
    return subprocess.run(command, input=image, capture_output=True, timeout=deadline - time.monotonic())


def _installed() -> frozenset[str]:
    program = shutil.which("tesseract")
    try:
        return _languages(program) if program else frozenset()
    except (OSError, subprocess.TimeoutExpired):
        return frozenset()


@functools.cache
def _languages(program: str) -> frozenset[str]:
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, timeout=60)
    return frozenset(listing.stdout.split())
