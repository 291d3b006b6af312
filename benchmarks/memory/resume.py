"""Does one call give a project's true state? Run: python -m benchmarks.memory.resume [SEED]"""

import sys
from collections import Counter
from statistics import median

from ai_workspace.api.base import compact_json
from ai_workspace.api.names import topic_key
from ai_workspace.common.client import Json
from benchmarks.memory import sloppy
from benchmarks.memory.histories import AGENTS, History, histories, own_facts
from tests.support.stacks import MEMORY_ONLY, running_hub

PROJECTS = 200
QUESTIONS_EACH = 5
BUDGETS = (1000, 4000, 32_000)


def size(value: object) -> int:
    return len(compact_json(value).encode())


def judge(project: History, reply: Json, budget: int) -> Counter[str]:
    """Counts a briefing's faults against what the generator knows to be true."""
    briefing, faults = reply["results"][0], Counter[str]()
    faults["wrong topic"] = briefing["topic"] != topic_key(project.name)
    faults["over budget"] = size(reply) > budget
    for name, current in project.truth.items():
        shown = [item["text"] for item in briefing.get(name, ())]
        faults["stale shown as current"] += len(set(shown) - set(current))
        faults["miscounted lists"] += len(shown) + briefing["omitted"].get(name, 0) != len(current)
        for text in set(current) - set(shown):
            # With the longest agent's name, since the generator does not track who wrote what.
            entry = {"id": "0" * 16, "text": text, "at": "2026-01-01", "by": max(AGENTS, key=len)}
            # Nor does it track marks. An item needs room for one if it may have one.
            entry["later"] = {"id": "0" * 16, "text": max(project.texts, key=size), "at": "2026-01-01"}
            with_it = briefing | {name: [*briefing.get(name, ()), entry]}
            faults["missing although it fits"] += size(reply | {"results": [with_it]}) <= budget
    every_current = {text for texts in project.truth.values() for text in texts}
    stale = [
        each for each in briefing.get("matches", ()) if each["state"] == "current" and each["text"] not in every_current
    ]
    faults["stale shown as current"] += len(stale)
    return faults


def main(seed: int) -> int:
    projects, faults = histories(PROJECTS, seed), Counter[str]()
    sizes: dict[int, list[int]] = {budget: [] for budget in BUDGETS}
    first: dict[bool, list[bool]] = {False: [], True: []}
    with running_hub(MEMORY_ONLY) as owner:
        agents = [owner.agent(name) for name in AGENTS]
        turns = [project for project in projects for _ in range(min(int(project.random.expovariate(1 / 20)) + 2, 120))]
        projects[0].random.shuffle(turns)
        for project in turns:
            project.random.choice(agents).tool("workspace_remember", **project.next_note(closing=0.6))
        facts = own_facts(projects)
        for project in projects:
            for budget in BUDGETS:
                reply = agents[0].tool("workspace_recall", query=project.resuming(), budget=budget)
                faults.update(judge(project, reply, budget))
                sizes[budget].append(size(reply))
            for fact in project.random.choices(facts[project.name], k=QUESTIONS_EACH):
                reply = agents[0].tool("workspace_recall", query=project.question(fact))
                is_first = [result["topic"] for result in reply["results"][:1]] == [topic_key(project.name)]
                first[project.korean].append(is_first)
                if is_first:
                    faults["stale shown as current"] += judge(project, reply, 4000)["stale shown as current"]
    print(f"{PROJECTS} projects, {len(turns)} notes, seed {seed}")
    for name, count in faults.items():
        print(f"{name}: {count}")
    shares = {korean: sum(results) / len(results) for korean, results in first.items()}
    print(f"topic first for a question on its contents: English {shares[False]:.1%}, Korean {shares[True]:.1%}")
    for budget, values in sizes.items():
        print(f"bytes at budget {budget}: median {median(values):.0f}, largest {max(values)}")
    holds_when_sloppy = sloppy.report()
    return int(any(faults.values()) or min(shares.values()) < 0.95 or not holds_when_sloppy)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1))
