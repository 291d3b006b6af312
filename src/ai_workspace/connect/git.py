"""Asks Git about a checkout, and changes nothing in it."""

import subprocess
from pathlib import Path


class TooSlow(Exception):
    """No answer, which is not the same as an empty one."""


def ask(folder: Path, *arguments: str, seconds: float = 5) -> str:
    """Empty when Git is missing or says no."""
    command = ["git", "--no-optional-locks", "-c", "log.showSignature=false", "-c", "i18n.logOutputEncoding=UTF-8"]
    try:
        done = subprocess.run(
            [*command, *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise TooSlow from None
    except OSError:
        return ""
    return done.stdout.decode(errors="replace").rstrip("\r\n") if done.returncode == 0 else ""
