from typing import TypeVar

from ai_workspace.api.browse import PageRequest

T = TypeVar("T")


def page_of(request: PageRequest, whole: list[T]) -> tuple[list[T], int]:
    """With how many come after it."""
    return whole[request.offset : request.offset + request.limit], past(request, len(whole))


def past(request: PageRequest, total: int) -> int:
    return max(total - request.offset - request.limit, 0)
