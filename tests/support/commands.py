"""Runs other programs for the tests that build and install the project."""

import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def run(*command, timeout=900, **options):
    """Returns what the command printed. When it fails, the test fails with the end of its output."""
    done = attempt(*command, timeout=timeout, **options)
    assert done.returncode == 0, f"{done.args} gave {done.returncode}:\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout.strip()


def attempt(*command, timeout=900, input="", **options):
    arguments = [str(part) for part in command]
    return subprocess.run(arguments, input=input, capture_output=True, text=True, timeout=timeout, **options)


def clean_environment(**settings):
    """This process's environment without what would point a program at a developer's own stack or checkout."""
    ours = ("AIW_", "COMPOSE_", "PYTHONPATH", "VIRTUAL_ENV", "MAKE", "PUID", "PGID")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {name: str(value) for name, value in settings.items()}


def copy_checkout(folder):
    """What a clone would hold if everything were committed: no .venv, no .env and no compose override."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    return folder
