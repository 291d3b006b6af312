from workspace_gateway.dashboard.pages import (
    access,
    corrections,
    documents,
    files,
    flower,
    handoffs,
    home,
    operations,
    review,
    search,
    sign_in,
    topics,
)

PAGES = (sign_in, home, topics, corrections, review, handoffs, search, documents, files, operations, access, flower)
