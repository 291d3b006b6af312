"""The stylesheet, the script and the icon. An address changes with its content, so browsers may keep it."""

from hashlib import sha256
from pathlib import Path

from fastapi import APIRouter, Response

from ai_workspace.api.errors import NotFound

router = APIRouter(include_in_schema=False)

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    path.name: path.read_bytes() for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES
}

ADDRESSES = {name: f"/static/{name}?v={sha256(content).hexdigest()[:10]}" for name, content in _FILES.items()}


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _FILES:
        raise NotFound("There is no such file.")
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "X-Content-Type-Options": "nosniff"}
    return Response(_FILES[name], media_type=_TYPES[Path(name).suffix], headers=headers)
