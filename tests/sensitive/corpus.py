"""Made-up, model-labelled samples, one a line.

In the files, «…» encloses what must be masked and ⏎ is a line break. So that no scanner takes them for a leak, ¦ cuts
values into pieces and ‹n› stands for n generated letters and digits (‹nh› hexadecimal, ‹nu› upper case).
"""

import random
import re
import string
from pathlib import Path

ALPHABETS = {"": string.ascii_letters + string.digits, "h": "0123456789abcdef", "u": string.ascii_uppercase + "234567"}


def assemble(line):
    chance = random.Random(line)
    line = re.sub(r"‹(\d+)([hu]?)›", lambda piece: "".join(chance.choices(ALPHABETS[piece[2]], k=int(piece[1]))), line)
    return line.replace("¦", "").replace("⏎", "\n")


def _lines(name):
    return [
        assemble(line) for line in (Path(__file__).parent / "samples" / name).read_text("utf-8").splitlines() if line
    ]


def _sensitive():
    """(kind, text, text with the value masked), the kind being the nearest heading above."""
    for line in _lines("sensitive.txt"):
        if line.startswith("## "):
            kind = line[3:]
        else:
            yield kind, re.sub("[«»]", "", line), re.sub("«[^»]*»", f"[masked {kind}]", line)


ORDINARY = _lines("ordinary.txt")
SENSITIVE = list(_sensitive())
