"""A folder or the recent files, beside the tree of folders."""

from ai_workspace.api.folders import FOLDER_PAGE, Browse
from ai_workspace.api.library import Branch, ListRecent, Shelf
from ai_workspace.common.server.database import Connection
from workspace_search.browsing import service as browsing
from workspace_search.browsing.store import totals
from workspace_search.context import Context
from workspace_search.library import store
from workspace_search.library.cards import cards_of
from workspace_search.reading.presence import Presence
from workspace_search.roots.scope import Scope
from workspace_search.roots.store import KnownRoot

_MOST_BRANCHES = 30


def of_folder(context: Context, request: Browse) -> Shelf:
    with context.pool.connection() as connection:
        roots = context.allowed_roots(connection)
        page = browsing.folder_page(context, connection, roots, request)
        tree = _tree(context, connection, roots, page.folder)
    return Shelf(
        folder=page.folder,
        tree=tree,
        folders=[browsing.folder_entry(context, each, page.root) for each in page.children if each["is_folder"]],
        files=cards_of(context, list(page.files.values()), Presence(context, roots)),
        has_more=request.offset + FOLDER_PAGE < page.total,
        excluded=page.excluded,
        offline=page.root.offline,
    )


def of_recent_files(context: Context, request: ListRecent) -> Shelf:
    with context.pool.connection() as connection:
        roots = context.allowed_roots(connection)
        files = store.recent(connection, [root.id for root in roots], request.offset, request.limit + 1)
        tree = _tree(context, connection, roots, roots[0].label if len(roots) == 1 else "")
    cards = cards_of(context, files[: request.limit], Presence(context, roots))
    return Shelf(folder="", tree=tree, files=cards, has_more=len(files) > request.limit)


def _tree(context: Context, connection: Connection, roots: list[KnownRoot], open_folder: str) -> list[Branch]:
    tree = [Branch(name=root.label, folder=root.label, files=totals(connection, root.id)["files"]) for root in roots]
    label, *steps = open_folder.split("/")
    root_ids = tuple(root.id for root in roots if root.label == label)
    branch = next((each for each in tree if each.name == label), None)
    while branch:
        children, _ = browsing.children_of(context, connection, Scope(root_ids, branch.folder.partition("/")[2]))
        folders = [child for child in children if child["is_folder"]]
        step = steps.pop(0) if steps else None
        branch.children = [
            Branch(name=child["name"], folder=f"{branch.folder}/{child['name']}", files=child["files"])
            for position, child in enumerate(folders)
            if position < _MOST_BRANCHES or child["name"] == step
        ]
        branch.more = len(folders) - len(branch.children)
        branch = next((each for each in branch.children if each.name == step), None)
    return tree
