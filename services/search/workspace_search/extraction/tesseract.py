"""The tesseract program. A call raises subprocess.TimeoutExpired at its deadline."""

import functools
import re
import shutil
import subprocess
import time
from typing import NamedTuple

from .model import ExtractionError

# tesseract's page segmentation modes.
FIND_COLUMNS = 3
ONE_BLOCK = 6

_SURE = 80  # A word's confidence, out of 100.
_REPORT_LINE = re.compile(r"^(?:level\t.*|(?:-?\d+\t){10}(?P<confidence>-?[\d.]+)\t(?P<word>.*))\n?", re.MULTILINE)


class Reading(NamedTuple):
    text: str
    sure_letters: int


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
    # The report has the confidences, but only the text has Korean's spacing.
    output = done.stdout.decode(errors="replace")
    words = (line for line in _REPORT_LINE.finditer(output) if line["word"] and float(line["confidence"]) >= _SURE)
    return Reading(_REPORT_LINE.sub("", output), sum(letter.isalnum() for line in words for letter in line["word"]))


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
