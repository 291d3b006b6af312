"""The tesseract program."""

import functools
import shutil
import subprocess

from .model import ExtractionError


def ocr_available() -> bool:
    """Whether tesseract is installed, with Korean."""
    program = shutil.which("tesseract")
    return program is not None and "kor" in _languages(program)


def recognise(image: bytes, seconds: float) -> str:
    """The text in a picture. Raises subprocess.TimeoutExpired after `seconds`."""
    program = shutil.which("tesseract") or "tesseract"
    installed = _languages(program)
    # Korean goes first, or its words come out split into syllables. Mode 1 turns a sideways scan upright.
    options = ["-l", "kor+eng" if "eng" in installed else "kor", "--psm", "1" if "osd" in installed else "3"]
    done = subprocess.run(
        [program, "stdin", "stdout", *options, "-c", "preserve_interword_spaces=1"],
        input=image,
        capture_output=True,
        timeout=seconds,
    )
    if done.returncode:
        raise ExtractionError("extraction_failed", f"OCR failed: tesseract ended with status {done.returncode}.")
    return done.stdout.decode(errors="replace")


@functools.cache
def _languages(program: str) -> frozenset[str]:
    try:
        listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return frozenset()
    return frozenset(listing.stdout.split())
