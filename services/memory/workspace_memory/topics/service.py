from ai_workspace.api.recall import TopicLine, Topics, TopicsRequest
from workspace_memory.context import Context
from workspace_memory.model.lines import line_for
from workspace_memory.model.summary import Summary
from workspace_memory.recall import loading
from workspace_memory.review.store import later_notes

_PAGE = """
    SELECT summary::text, updated, total,
        (SELECT count(*) FROM items WHERE topic = shelf AND kind = 'todo' AND listed) AS open_todo,
        (SELECT count(*) FROM handoffs WHERE topic = key AND state IN ('open', 'claimed')) AS open_handoffs
    FROM (SELECT *, count(*) OVER () AS total FROM topics
          WHERE stage = coalesce(%(stage)s, stage) AND updated > coalesce(%(since)s::timestamptz, '-infinity')
          ORDER BY updated DESC, key LIMIT %(limit)s OFFSET %(offset)s) AS page
    ORDER BY updated DESC, key"""


def list_topics(context: Context, request: TopicsRequest) -> Topics:
    values = request.model_dump() | {"since": context.instant(request.since)}
    rows = context.connection.execute(_PAGE, values).fetchall()
    topics = [Summary.model_validate_json(row["summary"]) for row in rows]
    steps = _next_steps(context, topics)
    results = [
        TopicLine(
            topic=topic.key,
            name=topic.name if topic.name != topic.key else None,
            repo=topic.repo or None,
            stage=topic.stage,
            updated=context.time(min(row["updated"], context.now)),
            next=steps.get(topic.key),
            open_todo=row["open_todo"],
            open_handoffs=row["open_handoffs"],
        )
        for topic, row in zip(topics, rows, strict=True)
    ]
    return Topics(results=results, omitted=rows[0]["total"] - request.offset - len(rows) if rows else 0)


def _next_steps(context: Context, topics: list[Summary]) -> dict[str, str]:
    """Without those that a later note may have finished or overtaken."""
    lines = (line_for(each.lines, "") for each in loading.present(context.connection, topics, {}))
    steps = [line.step for line in lines if line and line.step]
    doubted = later_notes(context.connection, steps, None)
    return {step.topic: step.text for step in steps if step.id not in doubted}
