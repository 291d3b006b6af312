"""Reads and fingerprints."""

from fastapi import APIRouter

from ai_workspace.contracts.documents import DocumentText, ReadDocument
from ai_workspace.contracts.scans import FingerprintRequest, Fingerprints
from workspace_search.context import Context
from workspace_search.reading.fingerprints import fingerprints
from workspace_search.reading.service import Reader


def reading_routes(context: Context, reader: Reader) -> APIRouter:
    router = APIRouter()

    @router.post("/read")
    def read(request: ReadDocument) -> DocumentText:
        return reader.read(request)

    @router.post("/fingerprints")
    def fingerprint(request: FingerprintRequest) -> Fingerprints:
        return fingerprints(context, request.ids)

    return router
