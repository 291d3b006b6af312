from workspace_gateway.dashboard import assets
from workspace_gateway.dashboard.pages import (
    access,
    corrections,
    documents,
    files,
    handoffs,
    home,
    operations,
    search,
    sign_in,
    topics,
)

ROUTERS = [
    module.router
    for module in (assets, sign_in, home, topics, corrections, handoffs, search, documents, files, operations, access)
]
