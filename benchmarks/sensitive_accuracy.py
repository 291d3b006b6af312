"""The filter on strings that no rule was fitted to: `python -m benchmarks.sensitive_accuracy`."""

import re
from pathlib import Path

from ai_workspace.sensitive import mask_all
from tests.sensitive.corpus import assemble


def main() -> None:
    batch = Path(__file__).with_name("sensitive_batch.txt").read_text("utf-8")
    lines = [assemble(line) for line in batch.splitlines()]
    secret, ordinary = [line for line in lines if "«" in line], [line for line in lines if "«" not in line]
    missed = [line for line in secret if not is_hidden(line)]
    altered = [line for line in ordinary if mask_all(line)[1]]
    for line in (*missed, *altered):
        print(repr(line))
    print(f"Masked {len(secret) - len(missed)} of {len(secret)} secrets.")
    print(f"Altered {len(altered)} of {len(ordinary)} ordinary strings.")


def is_hidden(line: str) -> bool:
    """Neither end of any marked value is left."""
    masked = mask_all(re.sub("[«»]", "", line))[0]
    return not any(value[:6] in masked or value[-6:] in masked for value in re.findall("«([^»]*)»", line))


if __name__ == "__main__":
    main()
