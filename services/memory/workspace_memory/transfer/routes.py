from fastapi import APIRouter, Request

from ai_workspace.api.memory import Acting
from ai_workspace.api.transfer import EXPORT, EXPORT_FOLDER, IMPORT, ExportFolder, ExportPage, Folder, Import, Imported
from ai_workspace.common.client import Json
from ai_workspace.common.server.operations import serve
from workspace_memory.context import Context, memory_of
from workspace_memory.model.fold import fold_topic
from workspace_memory.store import derived as state
from workspace_memory.store import events
from workspace_memory.transfer import exporting, folder, importing
from workspace_memory.transfer.work_log import Topic

router = APIRouter()


@serve(router, IMPORT)
def take(call: Acting[Import], http: Request) -> Imported:
    return importing.take(memory_of(http), call.request)


@serve(router, EXPORT)
def export(call: Acting[ExportPage], http: Request) -> Json:
    with memory_of(http).reading() as context:
        return exporting.page(context.connection, call.request)


@serve(router, EXPORT_FOLDER)
def export_folder(call: Acting[ExportFolder], http: Request) -> Folder:
    with memory_of(http).reading() as context:
        connection = context.connection
        keys = (
            [state.existing_topic(connection, call.request.topic).key]
            if call.request.topic
            else state.all_names(connection).values()
        )
        topics = [_topic(context, key) for key in sorted(set(keys))]
    return Folder(files=folder.render(topics))


def _topic(context: Context, key: str) -> Topic:
    own = events.of_topic(context.connection, key)
    outside = events.touching(context.connection, [slot.id for event in own for slot in event.slots()])
    return Topic(fold_topic(key, own, outside), own, context.settings.time_zone)
