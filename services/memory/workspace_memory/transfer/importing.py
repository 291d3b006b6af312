"""Takes in records. One that is refused costs only itself."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from ai_workspace.api.base import parse
from ai_workspace.api.errors import Conflict, HubError, InvalidRequest
from ai_workspace.api.history import Conversation
from ai_workspace.api.memory import CLOCK_ALLOWANCE
from ai_workspace.api.transfer import Entry, Import, Imported, Record, Remark
from workspace_memory.context import Context, Memory
from workspace_memory.history import service as history
from workspace_memory.history import tombstones
from workspace_memory.model.event import Event
from workspace_memory.model.kinds import Closer
from workspace_memory.publication import event_file
from workspace_memory.references import closing_event
from workspace_memory.screening import Masker
from workspace_memory.store import derived, events, ledger, locks
from workspace_memory.transfer import entries
from workspace_memory.transfer.forgotten import Forgotten

_OTHER_CONTENT = "This server has another event of the same id, and keeps its own."


class _Arrived(NamedTuple):
    position: int
    record: Record
    event: Event


def take(memory: Memory, request: Import) -> Imported:
    intake = _Intake(memory, request)
    arrived = []
    for position, given in enumerate(request.records):
        with intake.costing_only(position):
            record = parse(Record, given)
            if record.event is not None:
                arrived.append(_Arrived(position, record, event_file.from_fields(record.event)))
            elif record.entry:
                intake.take_entry(position, record.entry)
            elif record.conversation:
                intake.take_conversation(position, record.conversation)
            elif record.deleted_messages:
                intake.take_tombstones(record.deleted_messages)
            else:
                raise InvalidRequest("This release does not know this kind of record.")
    for batch in ledger.in_batches(arrived, lambda each: each.event):
        intake.take_events(batch)
    memory.review_wanted.set()
    return intake.result


class _Intake:
    def __init__(self, memory: Memory, request: Import) -> None:
        self._memory, self._request = memory, request
        self._forgotten: dict[str, Forgotten] = {}
        self.result = Imported()

    @contextmanager
    def costing_only(self, position: int) -> Iterator[None]:
        try:
            yield
        except HubError as error:
            if error.retryable:
                raise
            self.result.skipped.append(Remark(position=position, message=error.with_field))

    def take_conversation(self, position: int, conversation: Conversation) -> None:
        stored = history.save(
            self._memory, conversation, dry_run=self._request.dry_run, undelete=self._request.undelete
        )
        self.result.added += stored.added + stored.updated
        self.result.unchanged += len(conversation.messages) - stored.added - stored.updated
        if stored.masked and stored.changed:
            self.result.masked.append(Remark(position=position, message=f"Sensitive values: {stored.masked}."))
        if stored.deleted:
            self._notice(position, f"Messages that were deleted here stay out ({stored.deleted}). See --undelete.")

    def take_tombstones(self, deleted: Sequence[tuple[str, str]]) -> None:
        if not (self._request.dry_run or self._request.undelete):
            with self._memory.apart() as context:
                tombstones.receive(context.connection, deleted, context.settings.time_zone)

    def take_events(self, batch: Sequence[_Arrived]) -> None:
        with self._transaction([each.event for each in batch]) as context:
            connection = context.connection
            digests = {
                event.id: event.digest for event in events.with_ids(connection, [each.event.id for each in batch])
            }
            new, agreed = [], []
            for each in batch:
                with self.costing_only(each.position):
                    if each.event.id not in digests:
                        self._screen(each, context)
                        new.append(each.event)
                    if digests.setdefault(each.event.id, each.event.digest) != each.event.digest:
                        raise Conflict(_OTHER_CONTENT)
                    agreed.append(each)
            self.result.added += len(new)
            self.result.unchanged += len(agreed) - len(new)
            if self._request.dry_run:
                return
            ledger.receive(connection, new)
            events.mark_refined(connection, [each.event.id for each in agreed if each.record.refined])
            for _, record, event in agreed:
                for answer in record.answers or ():
                    events.record_answer(connection, answer.key, answer.fingerprint, event)

    def _screen(self, arrived: _Arrived, context: Context) -> None:
        if reason := event_file.wrong_date(arrived.event, context.now):
            raise InvalidRequest(reason)
        # Not refused: an export must open whole, even under a filter that has learnt more since.
        for item, kind in event_file.sensitive_parts(arrived.event):
            advice = f"Forget the item {item}" if item else "Forget its topic"
            self._notice(arrived.position, f"This holds sensitive text ({kind}). {advice}, or sync will stop at it.")

    def take_entry(self, position: int, entry: Entry) -> None:
        with self._memory.reading() as context:
            connection, mask = context.connection, Masker()
            at = context.read_time(entry.at, self._request.time_zone)
            if at > context.now + CLOCK_ALLOWANCE:
                raise InvalidRequest("It is dated in the future. Check the time zone.")
            if events.get(connection, entry.id):
                self.result.unchanged += 1
                return
            if entry.origin and self._forgotten_in(context, entry.origin.topic).includes(entry, entry.origin.by, at):
                self.result.unchanged += 1
                self._notice(position, "It was exported before something in it was forgotten, so it stays out.")
                return
            event = entries.event_of(entry, at, mask)
            # What sync would refuse on another server must not get in here.
            event_file.from_fields(event_file.fields_of(event))
            if reason := event_file.reason_to_refuse(event, context.now):
                raise InvalidRequest(reason)
        closing: dict[Closer, list[str]] = {
            "done": entries.pieces(entry.done, mask),
            "replaces": entries.pieces(entry.replaces, mask),
        }
        if not self._request.dry_run:
            with self._transaction([event]) as context:
                connection = context.connection
                if events.get(connection, entry.id):
                    self.result.unchanged += 1
                    return
                closes = closing_event(connection, event, closing, until=at)
                ledger.receive(connection, [event, *([closes] if closes else [])], refined=True)
                if closes and closes.lists:
                    self._notice(position, "It closes something that was not open. The topic's log keeps that.")
        self.result.added += 1
        if mask.kinds:
            self.result.masked.append(
                Remark(position=position, message=f"{', '.join(sorted(mask.kinds)).capitalize()}.")
            )
        if entries.was_cut(event):
            self._notice(position, entries.CUT)

    def _forgotten_in(self, context: Context, name: str) -> Forgotten:
        if name not in self._forgotten:
            topic = derived.topic_named(context.connection, name)
            self._forgotten[name] = Forgotten(events.of_topic(context.connection, topic.key) if topic else [])
        return self._forgotten[name]

    def _notice(self, position: int, message: str) -> None:
        self.result.notices.append(Remark(position=position, message=message))

    def _transaction(self, arriving: Sequence[Event]) -> AbstractContextManager[Context]:
        if self._request.dry_run:
            return self._memory.reading()
        return self._memory.writing(locks.scope_of_arrivals(arriving))
