"""The files of an AIMemory folder: hot log, archive, digests, overview and index. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ai_workspace.api.transfer import GENERATED_MARK
from workspace_memory.model.items import Item, true_now
from workspace_memory.publication import markdown
from workspace_memory.recall import tiers
from workspace_memory.transfer.work_log import Logged, Topic, file_of

_HOT_EVENTS = 50
_OVERVIEW_LINES = 12
_LOG_HEADING = "# Newest last. To add an event, append: ### YYYY-MM-DD HH:MM | <model-id> | <TYPE>\n\n"


def render(topics: Sequence[Topic]) -> dict[str, str]:
    log = sorted((each for topic in topics for each in topic.log()), key=lambda each: each.at)
    days = defaultdict[str, list[Logged]](list)
    for each in log[:-_HOT_EVENTS]:
        days[f"archive/work-{each.at:%Y-%m-%d}.log"].append(each)
    files = {path: "\n".join(map(str, events)) for path, events in days.items()}
    files["work.log"] = _LOG_HEADING + "\n".join(map(str, log[-_HOT_EVENTS:]))
    pages = _Pages(topics)
    files |= pages.digests()
    files |= {path: text for topic in topics for path, text in topic.handoff_files()}
    files["PROJECT_OVERVIEW.md"] = pages.overview()
    files["INDEX.md"] = pages.index(files)
    return files


class _Pages:
    def __init__(self, topics: Sequence[Topic]) -> None:
        self._topics = {topic.state.summary.key: topic for topic in topics}
        self._items = sorted(
            (item for topic in topics for item in topic.state.items if item.text), key=lambda item: item.recency
        )
        self._keywords = defaultdict[str, dict[str, None]](dict)
        for topic in topics:
            changes = tiers.changes(topic.state.items, ())
            for month, words in tiers.keywords_by_month(changes, topic.month_of).items():
                self._keywords[month] |= dict.fromkeys([topic.name, *words])

    def digests(self) -> dict[str, str]:
        months = defaultdict[str, list[Item]](list)
        for item in self._items:
            months[self._day(item)[:7]].append(item)
        return {f"cold/digest-{month}.md": self._digest(month, items) for month, items in months.items()}

    def overview(self) -> str:
        holding = [true_now(topic.state.items) for topic in self._topics.values()]

        def newest(*kinds: str) -> list[str]:
            items = (item for each in holding for kind in kinds for item in each.get(kind, ()))
            return self._few(sorted(items, key=lambda item: item.recency, reverse=True))

        done = [item for item in reversed(self._items) if item.kind == "todo" and item.state == "done"]
        sections = {
            "What is this project?": newest("context"),
            "Where it stands": newest("status", "next"),
            "Key decisions locked in": newest("rule", "decision"),
            "Major work completed": self._few(done),
            "Active concerns": newest("todo"),
            "What did not work": newest("failed_approach"),
            "Where to look": [*newest("link"), "- Recent work → work.log", "- Everything else → [INDEX.md](INDEX.md)"],
        }
        return _page("Project Overview", sections)

    def index(self, paths: Iterable[str]) -> str:
        def listed(prefix: str) -> list[str]:
            return [f"- [{path}]({path})" for path in sorted(paths) if path.startswith(prefix)]

        by_keyword = defaultdict[str, list[str]](list)
        for month, keywords in sorted(self._keywords.items()):
            for keyword in keywords:
                by_keyword[keyword].append(f"cold/digest-{month}.md")
        waiting = (
            each
            for topic in self._topics.values()
            for each in topic.state.handoffs
            if each.state in ("open", "claimed")
        )
        sections = {
            "Hot": listed("work.log"),
            "Warm": listed("archive/"),
            "Cold": listed("cold/"),
            "Topic index": [
                f"- {markdown.text(word)} → {', '.join(files)}" for word, files in sorted(by_keyword.items())
            ],
            "Open handoffs": [f"- [{markdown.text(each.summary, 100)}]({file_of(each)})" for each in waiting],
        }
        return _page("Index", sections)

    def _digest(self, month: str, items: Sequence[Item]) -> str:
        def lines(kinds: Sequence[str], states: Sequence[str] = ("current",)) -> list[str]:
            return [self._line(item) for item in items if item.kind in kinds and item.state in states]

        sections = {
            "What happened (chronological)": lines(("status", "failed_approach")),
            "Decisions locked in": lines(("rule", "decision")),
            "Open questions / unresolved": lines(("todo",)),
            "Topics": [", ".join(map(markdown.text, self._keywords[month]))],
        }
        return _page(f"Digest {month}", sections)

    def _few(self, items: Sequence[Item]) -> list[str]:
        more = len(items) - _OVERVIEW_LINES
        return [*map(self._line, items[:_OVERVIEW_LINES]), *([f"- And {more} more, in the logs."] if more > 0 else [])]

    def _line(self, item: Item) -> str:
        topic = f", {self._topics[item.topic].name}" if len(self._topics) > 1 else ""
        text = markdown.url(item.text) if item.kind == "link" else markdown.text(item.text)
        return f"- {self._day(item)} ({markdown.text(item.by + topic)}) — {'Next: ' * (item.kind == 'next')}{text}"

    def _day(self, item: Item) -> str:
        return item.at.astimezone(self._topics[item.topic].zone).date().isoformat()


def _page(title: str, sections: Mapping[str, Sequence[str]]) -> str:
    def lines() -> Iterator[str]:
        yield f"# {title}\n\n{GENERATED_MARK}"
        for heading, body in sections.items():
            yield f"\n## {heading}\n"
            yield from body or ["None."]

    return "\n".join(lines()) + "\n"
