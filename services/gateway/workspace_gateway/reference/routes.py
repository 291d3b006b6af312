from fastapi import Request, Response

from workspace_gateway.dashboard.page import page_router
from workspace_gateway.dashboard.rendering import render

router = page_router()


@router.get("/docs")
async def reference(request: Request) -> Response:
    return render(request, "reference/reference.html", spec=request.app.openapi())
