"""Turns a template into a response, with the headers and the helpers that every page has."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from ai_workspace import __version__
from ai_workspace.api.errors import HubError
from ai_workspace.common.server.app import error_response
from ai_workspace.common.visible import spelt_out, without_colours
from workspace_gateway.auth.origins import local_path
from workspace_gateway.web.agents import display_name
from workspace_gateway.web.assets import ADDRESSES
from workspace_gateway.web.browser import READING_METHODS, session_of
from workspace_gateway.web.clock import Clock
from workspace_gateway.web.labels import LABELS, label
from workspace_gateway.web.language import language_of
from workspace_gateway.web.markdown import markdown
from workspace_gateway.web.messages import explained, refusal, said
from workspace_gateway.web.standing import standing

THEMES = ("auto", "light", "dark")
THEME_COOKIE = "aiw_theme"

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    # With no-referrer, a browser would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

_templates = Environment(
    loader=FileSystemLoader([Path(__file__).parents[1] / part / "templates" for part in ("web", "dashboard")]),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.tests["failure"] = lambda value: isinstance(value, HubError)
_templates.filters.update(number="{:,}".format, spelt_out=spelt_out, without_colours=without_colours)
_templates.tests["standing"] = lambda topic, name: standing(topic) == name
_templates.filters.update(markdown=markdown, standing=standing)
_templates.globals.update(assets=ADDRESSES, version=__version__, labels=LABELS)


def render(
    request: Request,
    template: str,
    /,
    *,
    error: HubError | None = None,
    form_targets: Sequence[str] = (),
    **values: object,
) -> Response:
    """`error` sets the status and is shown on top. `form_targets` are other origins that a form may lead to."""
    language, session, address = language_of(request), session_of(request), here(request)
    caller, theme = getattr(request.state, "caller", None), request.cookies.get(THEME_COOKIE)
    notice = LABELS["notice"].get(request.query_params.get("notice", ""))
    csrf_field = Markup('<input type="hidden" name="csrf" value="{}">').format(session.csrf_token if session else "")
    helpers = {
        "_": language.text,
        "_n": language.counted,
        "said": said,
        "explained": partial(explained, language),
        "refusal": partial(refusal, language),
        "label": lambda group, code, **values: language.text(label(group, code), **values),
        "display_name": partial(display_name, language),
        "clock": Clock(request.state.hub.settings.time_zone, language),
        "csrf": lambda: csrf_field,
        "language": language.code,
        "theme": theme if theme in THEMES else "auto",
        "here": address,
        "here_with": lambda **changes: with_query(address, **changes),
        "has_files": request.state.hub.files is not None,
        "has_session": session is not None,
        "is_owner": bool(session or (caller and caller.is_owner)),
        "notice": notice and language.text(notice),
        "undo": request.query_params.get("undo"),
        "error": error,
    }
    if error:
        request.state.outcome = error.code
    headers = _HEADERS | {"Content-Security-Policy": " ".join([_POLICY, *form_targets])}
    page = _templates.get_template(template).render(helpers | values)
    return HTMLResponse(page, error.http_status if error else 200, headers)


def error_page(request: Request, error: HubError, unsaved: str = "") -> Response:
    """A page for a browser, and the usual error body for anything else."""
    return render(request, "error.html", error=error, unsaved=unsaved) if wants_page(request) else error_response(error)


def redirect(path: str, notice: str | None = None, *, undo: str | None = None) -> Response:
    """Always within this server, and with no host in it: behind a proxy we do not know ours.

    With `undo`, the notice has a button that takes that event back.
    """
    path = local_path(path)
    return RedirectResponse(with_query(path, notice=notice, undo=undo) if notice else path, 303)


def is_api(path: str) -> bool:
    return path.startswith(("/api/", "/mcp"))


def wants_page(request: Request) -> bool:
    return not is_api(request.scope["path"]) and "text/html" in request.headers.get("Accept", "")


def here(request: Request) -> str:
    """The page that the owner is looking at. For a form, that is the page which held it."""
    if request.method in READING_METHODS:
        path, query = quote(request.scope["path"]), request.scope["query_string"].decode("latin-1")
    else:
        try:
            _, _, path, query, _ = urlsplit(request.headers.get("Referer", ""))
        except ValueError:
            return "/"
    return with_query(local_path(f"{path}?{query}"), notice=None, undo=None)


def with_query(address: str, /, **changes: object) -> str:
    """None or "" removes a parameter."""
    path, _, query = address.partition("?")
    pairs = [(name, value) for name, value in parse_qsl(query, keep_blank_values=True) if name not in changes]
    pairs += [(name, str(value)) for name, value in changes.items() if value not in (None, "")]
    return f"{path}?{urlencode(pairs)}" if pairs else path
