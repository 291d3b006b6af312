from ai_workspace.api.recall import TopicLine, Topics, TopicsRequest
from workspace_memory.context import Context
from workspace_memory.model.summary import Summary

_PAGE = """
    SELECT summary::text, updated, total,
        (SELECT count(*) FROM items WHERE topic = key AND kind = 'todo' AND listed) AS open_todo,
        (SELECT count(*) FROM handoffs WHERE topic = key AND state IN ('open', 'claimed')) AS open_handoffs,
        (SELECT CASE state WHEN 'current' THEN text END FROM items
         WHERE topic = key AND kind = 'next' AND state <> 'retracted' ORDER BY at DESC, event DESC LIMIT 1) AS next
    FROM (SELECT *, count(*) OVER () AS total FROM topics
          WHERE stage = coalesce(%(stage)s, stage) AND updated > coalesce(%(since)s::timestamptz, '-infinity')
          ORDER BY updated DESC, key LIMIT %(limit)s OFFSET %(offset)s) AS page
    ORDER BY updated DESC, key"""


def list_topics(context: Context, request: TopicsRequest) -> Topics:
    rows = context.connection.execute(
        _PAGE, request.model_dump() | {"since": context.instant(request.since)}
    ).fetchall()
    results = []
    for row in rows:
        topic = Summary.model_validate_json(row["summary"])
        results.append(
            TopicLine(
                topic=topic.key,
                name=topic.name if topic.name != topic.key else None,
                repo=topic.repo or None,
                stage=topic.stage,
                updated=context.time(row["updated"]),
                next=row["next"],
                open_todo=row["open_todo"],
                open_handoffs=row["open_handoffs"],
            )
        )
    return Topics(results=results, omitted=rows[0]["total"] - request.offset - len(rows) if rows else 0)
