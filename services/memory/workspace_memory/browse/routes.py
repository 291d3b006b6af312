from fastapi import APIRouter, Request

from ai_workspace.api.browse import (
    ACTIVITY,
    ALL_HANDOFFS,
    CHANGED_EVIDENCE,
    DEADLINES,
    ITEM,
    PREFERENCES,
    REPLACED,
    REVIEW,
    THREAD,
    TIMELINE,
    TODAY,
    TOPIC_HEAD,
    WHOLE_LIST,
    Activity,
    ActivityRequest,
    AnyTopicRequest,
    Chains,
    Handoffs,
    ItemRequest,
    Items,
    ListRequest,
    PageRequest,
    Review,
    Thread,
    Timeline,
    Today,
    TodayRequest,
    TopicHead,
    TopicPageRequest,
    TopicRequest,
)
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_memory.browse import review, service, threads, today
from workspace_memory.context import memory_of

router = APIRouter()


@serve(router, ACTIVITY)
def activity(call: Acting[ActivityRequest], http: Request) -> Activity:
    with memory_of(http).reading() as context:
        return service.activity(context, call.request.days)


@serve(router, TOPIC_HEAD)
def head(call: Acting[TopicRequest], http: Request) -> TopicHead:
    with memory_of(http).reading() as context:
        return service.head(context, call.request.topic)


@serve(router, ITEM)
def item(call: Acting[ItemRequest], http: Request) -> Items:
    with memory_of(http).reading() as context:
        return service.item(context, call.request.id, call.documents)


@serve(router, WHOLE_LIST)
def whole_list(call: Acting[ListRequest], http: Request) -> Items:
    with memory_of(http).reading() as context:
        return service.whole_list(context, call.request, call.documents)


@serve(router, CHANGED_EVIDENCE)
def changed_evidence(call: Acting[AnyTopicRequest], http: Request) -> Items:
    with memory_of(http).reading() as context:
        return service.changed_evidence(context, call.request, call.documents)


@serve(router, TIMELINE)
def timeline(call: Acting[TopicPageRequest], http: Request) -> Timeline:
    with memory_of(http).reading() as context:
        return service.timeline(context, call.actor, call.request)


@serve(router, REPLACED)
def replaced_decisions(call: Acting[TopicPageRequest], http: Request) -> Chains:
    with memory_of(http).reading() as context:
        return service.replaced_decisions(context, call.request)


@serve(router, ALL_HANDOFFS)
def handoffs(call: Acting[AnyTopicRequest], http: Request) -> Handoffs:
    with memory_of(http).reading() as context:
        return service.handoffs(context, call.request)


@serve(router, THREAD)
def thread(call: Acting[ItemRequest], http: Request) -> Thread:
    with memory_of(http).reading() as context:
        return threads.thread(context, call.request.id)


@serve(router, REVIEW)
def to_review(call: Acting[PageRequest], http: Request) -> Review:
    with memory_of(http).reading() as context:
        return review.review(context, call.request)


@serve(router, TODAY)
def start_of_day(call: Acting[TodayRequest], http: Request) -> Today:
    with memory_of(http).reading() as context:
        return today.today(context, context.read_time(call.request.since))


@serve(router, DEADLINES)
def deadlines(call: Acting[PageRequest], http: Request) -> Items:
    with memory_of(http).reading() as context:
        return today.deadlines(context, call.request)


@serve(router, PREFERENCES)
def preferences(call: Acting[PageRequest], http: Request) -> Items:
    with memory_of(http).reading() as context:
        return service.preferences(context, call.request)
