from fastapi import APIRouter, Request, Response

from ai_workspace.api.transfer import ExportFolder, ExportPage, Folder, Import, Imported
from workspace_memory.context import Context, memory_of
from workspace_memory.model.fold import fold_topic
from workspace_memory.replies import reply
from workspace_memory.store import derived as state
from workspace_memory.store import events
from workspace_memory.transfer import exporting, folder, importing
from workspace_memory.transfer.work_log import Topic

router = APIRouter()


@router.post("/import")
def take(http: Request, request: Import) -> Imported:
    return importing.take(memory_of(http), request)


@router.post("/export")
def export(http: Request, request: ExportPage) -> Response:
    with memory_of(http).reading() as context:
        return reply(exporting.page(context.connection, request))


@router.post("/export/aimemory")
def export_folder(http: Request, request: ExportFolder) -> Folder:
    with memory_of(http).reading() as context:
        connection = context.connection
        keys = (
            [state.existing_topic(connection, request.topic).key]
            if request.topic
            else state.all_names(connection).values()
        )
        topics = [_topic(context, key) for key in sorted(set(keys))]
    return Folder(files=folder.render(topics))


def _topic(context: Context, key: str) -> Topic:
    own = events.of_topic(context.connection, key)
    outside = events.touching(context.connection, [slot.id for event in own for slot in event.slots()])
    return Topic(fold_topic(key, own, outside), own, context.settings.time_zone)
