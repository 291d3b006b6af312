"""Scans, for the worker's runs."""

from fastapi import APIRouter

from ai_workspace.api.scans import Scan
from ai_workspace.common.client import Json
from workspace_search.scanning.scanner import Scanner


def scan_routes(scanner: Scanner) -> APIRouter:
    router = APIRouter()

    @router.post("/scans")
    def start_scan() -> Scan:
        return scanner.request()

    @router.post("/scans/hint")
    def scan_soon(scan: bool) -> Json:
        """With no record of it, so that a scan which finds nothing writes nothing."""
        if scan:
            scanner.look()
        return {"ok": True, "offline_roots": scanner.offline_roots()}

    @router.get("/scans/{scan_id}")
    def get_scan(scan_id: str) -> Scan:
        return scanner.report(scan_id)

    return router
