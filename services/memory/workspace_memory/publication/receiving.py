"""Takes in files from the repository. One that is refused does not hold up the others."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ai_workspace.api.errors import InvalidRequest, SensitiveContent
from ai_workspace.api.memory import CLOCK_ALLOWANCE
from ai_workspace.api.publication import IncomingFile, Intake, role_of
from ai_workspace.api.sync import SetAside
from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context, Memory
from workspace_memory.model.erasure import erased
from workspace_memory.model.event import Event
from workspace_memory.publication import conflicts, doubles, event_file, format_file, inbox, markdown, store
from workspace_memory.references import closing_event
from workspace_memory.store import derived as state
from workspace_memory.store import events, ledger, locks, projection


def receive(memory: Memory, files: Sequence[IncomingFile]) -> Intake:
    intake, arrived = Intake(), list[tuple[IncomingFile, Event]]()
    for file in files:
        try:
            match role_of(file.path):
                case "format":
                    _read_format(file, intake)
                case "page" if not file.resolve and not markdown.is_sealed(file.content):
                    intake.conflicts.append(conflicts.edited_page(file.path))
                case "event":
                    arrived.append((file, event_file.read(file.path, file.content)))
                case "entry":
                    intake.received += _take_entry(memory, inbox.read(file.path, file.content, file.written_at))
                    intake.taken.append(file.path)
        except (InvalidRequest, SensitiveContent) as error:
            intake.set_aside.append(SetAside(path=file.path, reason=error.with_field))
    for batch in ledger.in_batches(arrived, lambda pair: pair[1]):
        with memory.writing(locks.scope_of_arrivals([event for _, event in batch])) as context:
            _take_events(context, batch, intake)
    memory.review_wanted.set()
    return intake


def _read_format(file: IncomingFile, intake: Intake) -> None:
    try:
        intake.time_zone = format_file.read(file.content).key
    except InvalidRequest as error:
        intake.conflicts.append(conflicts.unknown_format(error.message))


def _take_events(context: Context, arrived: Sequence[tuple[IncomingFile, Event]], intake: Intake) -> None:
    connection = context.connection
    held = {event.id: event for event in events.with_ids(connection, [event.id for _, event in arrived])}
    new, agreed = [], []
    for file, event in arrived:
        ours = held.get(event.id)
        if ours and ours.digest == event.digest:
            agreed.append(event.id)
            if not event_file.is_intact(ours):
                _replace(connection, ours, event)
            elif _was_forgotten_only_here(ours, event):
                _publish_forgetting(connection, ours)
        elif reason := event_file.reason_to_refuse(event, context.now):
            intake.set_aside.append(SetAside(path=file.path, reason=reason))
        elif ours is None:
            new.append(event)
        elif file.resolve:
            _keep_both(connection, ours, event)
            intake.received += 1
        else:
            intake.conflicts.append(conflicts.two_digests(event))
    if new:
        ledger.receive(connection, new, refined=True)
        doubles.note_arrivals(connection, new)
    # Another server may have promoted a checkpoint that both were sent.
    events.mark_refined(connection, agreed)
    intake.received += len(new)


def _was_forgotten_only_here(ours: Event, theirs: Event) -> bool:
    return bool({slot.id for slot in theirs.slots()} - {slot.id for slot in ours.slots()})


def _publish_forgetting(connection: Connection, blanked: Event) -> None:
    """Another server brought the text to a repository that was never sent its tombstones."""
    tombstones = (each for each in events.touching(connection, blanked.item_ids()) if each.type == "forget")
    events.publish_again(connection, [blanked.id, *(each.id for each in tombstones)])


def _keep_both(connection: Connection, ours: Event, theirs: Event) -> None:
    was_published = bool(events.refined_among(connection, [ours.id]))
    done_here = doubles.done_here_to(connection, ours)
    theirs = _replace(connection, ours, theirs)
    if (ours.type, ours.topic, ours.lists, ours.targets) != (theirs.type, theirs.topic, theirs.lists, theirs.targets):
        ledger.receive(connection, [*doubles.under_a_new_id(ours, done_here)], refined=was_published)
        ledger.receive(connection, [*doubles.taken_back(ours, theirs, done_here)], refined=True)


def _replace(connection: Connection, ours: Event, theirs: Event) -> Event:
    theirs = erased(theirs, events.touching(connection, theirs.item_ids()))
    events.replace(connection, theirs)
    keys = ours.keys | theirs.keys
    keys |= {item.topic for item in state.items_with_ids(connection, [*ours.targets, *theirs.targets])}
    locks.require(connection, keys)
    projection.refold(connection, keys)
    # The pages that showed the old copy cannot be found from the new one.
    store.outdate_cards(connection)
    return theirs


def _take_entry(memory: Memory, entry: inbox.Entry) -> bool:
    """Returns whether it is new here."""
    if entry.event.at > datetime.now(UTC) + CLOCK_ALLOWANCE:
        raise InvalidRequest("The entry is dated in the future. Correct its stamp, or it waits until then.")
    with memory.writing(locks.scope_of_arrivals([entry.event])) as context:
        connection = context.connection
        if events.get(connection, entry.event.id):
            return False
        closes = closing_event(connection, entry.event, entry.closing)
        ledger.receive(connection, [entry.event, *([closes] if closes else [])], refined=True)
        return True
