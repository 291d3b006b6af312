"""Does a briefing stay true when the writer paraphrases, switches language and never gives an id?

Run: python -m benchmarks.memory.sloppy [tuning]
"""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.support.stacks import MEMORY_ONLY, running_hub

MOST_UNMARKED, MOST_DOUBTED = 0.15, 0.25


@dataclass(frozen=True)
class Line:
    list_name: str
    text: str
    outdates: str | None


def stories(name: str) -> dict[str, list[Line]]:
    found: dict[str, list[Line]] = {}
    for line in (Path(__file__).with_name("stories") / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("topic "):
            lines, labelled = found.setdefault(line.removeprefix("topic "), []), dict[str, str]()
        elif " | " in line:
            head, rest = line.split(" | ")
            list_name, _, label = head.partition(" ")
            text, _, outdates = rest.partition(" > ")
            labelled[label] = text
            lines.append(Line(list_name, text, labelled[outdates] if outdates else None))
    return found


def measure(name: str) -> Counter[str]:
    """The writer never reads its receipts, so nothing is settled."""
    counts = Counter[str]()
    with running_hub((*MEMORY_ONLY, "embedder")) as owner:
        writer = owner.agent("sloppy")
        for topic, lines in stories(name).items():
            for line in lines:
                receipt = writer.tool("workspace_remember", topic=topic, **{line.list_name: line.text})
                offered = receipt["possible_conflicts"] + [
                    c for each in receipt["unmatched"] for c in each["candidates"]
                ]
                counts["named in the receipt"] += line.outdates in [each["text"] for each in offered]
            briefing = owner.tool("workspace_recall", query=topic, budget=32_000)["results"][0]
            shown = {each["text"]: each for each in briefing["decisions"] + briefing["todo"]}
            outdated = {line.outdates for line in lines if line.outdates}
            standing = {line.text for line in lines if line.list_name in ("decisions", "todo")} - outdated
            counts.update(outdated=len(outdated), standing=len(standing), lost=len(standing - shown.keys()))
            counts["unmarked"] += sum("later" not in shown[text] for text in outdated & shown.keys())
            counts["doubted"] += sum("later" in shown[text] for text in standing & shown.keys())
    return counts


def report(name: str = "held") -> bool:
    """Returns whether the targets are met."""
    counts = measure(name)
    unmarked, doubted = counts["unmarked"] / counts["outdated"], counts["doubted"] / counts["standing"]
    print(f"sloppy writer, {name} stories")
    print(f"outdated items shown unmarked: {counts['unmarked']} of {counts['outdated']}, {unmarked:.1%}")
    print(f"standing items marked: {counts['doubted']} of {counts['standing']}, {doubted:.1%}")
    print(f"standing items lost: {counts['lost']}")
    print(f"outdated items named in the receipt: {counts['named in the receipt']} of {counts['outdated']}")
    return unmarked <= MOST_UNMARKED and doubted <= MOST_DOUBTED and not counts["lost"]


if __name__ == "__main__":
    sys.exit(not report(*sys.argv[1:]))
