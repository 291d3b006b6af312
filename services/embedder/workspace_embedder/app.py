"""The embedder's internal API."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter, FastAPI

from ai_workspace.api.embedding import EmbedLater, EmbedNow, EmbedQuery, Vector, Vectors
from ai_workspace.api.health import ServiceStatus
from ai_workspace.common.server.app import create_internal_app
from workspace_embedder.background import Background
from workspace_embedder.encoder import Encoder
from workspace_embedder.settings import EmbedderSettings

# A caller is waiting, so one call gets only this much work.
_QUERY_TOKENS, _TOKENS_NOW = 128, 400
_URGENT_THREADS = 2


def create_embedder_app(settings: EmbedderSettings) -> FastAPI:
    app = create_internal_app("embedder", settings.internal_secret, lambda: ServiceStatus())
    if settings.folder:
        app.include_router(_routes(Encoder(settings.folder)))
    return app


def _routes(encoder: Encoder) -> APIRouter:
    router, background, urgent = APIRouter(), Background(encoder), ThreadPoolExecutor(_URGENT_THREADS)

    @router.post("/query")
    async def query(request: EmbedQuery) -> Vectors:
        return Vectors(vectors=[await asyncio.wrap_future(urgent.submit(_of_query, encoder, request))])

    @router.post("/now")
    async def now(request: EmbedNow) -> Vectors:
        return Vectors(vectors=await asyncio.wrap_future(urgent.submit(_of_those_that_fit, encoder, request.texts)))

    @router.post("/later")
    async def later(request: EmbedLater) -> Vectors:
        return Vectors(vectors=[*await background.embed(request.texts, request.lane)])

    return router


def _of_query(encoder: Encoder, request: EmbedQuery) -> Vector | None:
    if not encoder.understands(request.text):
        return None
    return encoder.embed(encoder.tokens(request.frame.replace("{}", request.text))[:_QUERY_TOKENS])


def _of_those_that_fit(encoder: Encoder, texts: list[str]) -> list[Vector | None]:
    vectors: list[Vector | None] = []
    room = _TOKENS_NOW
    for tokens in map(encoder.tokens, texts):
        fits = len(tokens) <= room
        vectors.append(encoder.embed(tokens) if fits else None)
        room -= len(tokens) * fits
    return vectors
