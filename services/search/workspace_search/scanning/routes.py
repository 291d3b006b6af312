"""Scans, for the worker's runs."""

from fastapi import APIRouter

from ai_workspace.api.scans import Scan
from workspace_search.scanning.scanner import Scanner


def scan_routes(scanner: Scanner) -> APIRouter:
    router = APIRouter()

    @router.post("/scans")
    def start_scan() -> Scan:
        return scanner.request()

    @router.get("/scans/{scan_id}")
    def get_scan(scan_id: str) -> Scan:
        return scanner.report(scan_id)

    return router
