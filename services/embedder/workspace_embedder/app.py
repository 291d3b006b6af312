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
_URGENT_THREADS = 3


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
        fitting = await asyncio.wrap_future(urgent.submit(_those_that_fit, encoder, request.texts))
        # A note's lines are embedded side by side.
        calls = {place: urgent.submit(encoder.embed, tokens) for place, tokens in fitting.items()}
        made = {place: await asyncio.wrap_future(call) for place, call in calls.items()}
        return Vectors(vectors=[made.get(place) for place in range(len(request.texts))])

    @router.post("/later")
    async def later(request: EmbedLater) -> Vectors:
        return Vectors(vectors=[*await background.embed(request.texts, request.lane)])

    return router


def _of_query(encoder: Encoder, request: EmbedQuery) -> Vector | None:
    if not encoder.understands(request.text):
        return None
    return encoder.embed(encoder.tokens(request.frame.replace("{}", request.text))[:_QUERY_TOKENS])


def _those_that_fit(encoder: Encoder, texts: list[str]) -> dict[int, list[int]]:
    """Their tokens, by their places."""
    fitting, room = {}, _TOKENS_NOW
    for place, tokens in enumerate(map(encoder.tokens, texts)):
        if len(tokens) <= room:
            fitting[place] = tokens
            room -= len(tokens)
    return fitting
