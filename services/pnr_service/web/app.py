"""The web application: its routes, the gate before them, and its errors."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pnr_service.errors import BadInputError, NotFoundError, OutdatedError, PnrError
from pnr_service.web import atom, events, operations
from pnr_service.web.api import briefings, documents, search, stories, topics
from pnr_service.web.api.replies import COMPONENTS, JsonReply, Problem, json_of
from pnr_service.web.dependencies import Service
from pnr_service.web.pages import briefings as briefing_pages
from pnr_service.web.pages import (
    feeds,
    forms,
    importing,
    login,
    pulse,
    rejected,
    sources,
    timeline,
    views,
)
from pnr_service.web.pages import search as search_page
from pnr_service.web.pages import stories as story_pages
from pnr_service.web.pages.editing import Question
from pnr_service.web.rendering import render
from pnr_service.web.resending import Once

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_FOR_PROGRAMS = ("/api/", "/metrics", "/openapi.json")
_PAGES = (
    *(briefing_pages, feeds, forms, importing, login, pulse, rejected),
    *(search_page, sources, story_pages, timeline, views),
)


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        schema = super().openapi()
        schema["components"] = {
            "schemas": COMPONENTS,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        }
        schema["security"] = [{"token": []}, {}]
        return schema


def create_app(service: Service) -> FastAPI:
    app = _Application(
        title="PNR",
        summary="Update summaries of news streams.",
        version=version("pnr"),
        # FastAPI's pages for these load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    problem = json_of(Problem, "The cause.")
    for router in (documents.router, topics.router, search.router, events.router, atom.router):
        app.include_router(router, responses={"4XX": problem, 503: problem})
    for router in (stories.router, briefings.router):
        app.include_router(router, responses={"4XX": problem, 503: problem})
    app.include_router(operations.router)
    for pages in _PAGES:
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    for kind in (PnrError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Once)
    app.add_middleware(_Gate, service=service)
    return app


class _Gate:
    """Every request passes here, so no route can forget the checks or the headers."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                is_page = headers.get("content-type", "").startswith("text/html")
                # Or Back would show it after Log out.
                if is_page and self._service.access.token:
                    headers["Cache-Control"] = "no-store"
                # A script that followed the redirect would not learn its fragment.
                if message["status"] == 303 and "sent-by-script" in Request(scope).headers:
                    message["status"] = 200
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # Routes see the path still encoded, or the %2F in a name would split it.
        scope = {**scope, "path": scope["raw_path"].decode("latin-1")}
        if scope["method"] == "HEAD" and scope["path"] != "/api/events":
            scope["method"] = "GET"
        respond: ASGIApp = self._app
        try:
            await self._service.access.check(Request(scope), self._service.store)
        except (HTTPException, PnrError) as refusal:
            respond = await _explain(Request(scope, receive), refusal)
        await respond(scope, receive, send_with_headers)


async def _explain(request: Request, error: Exception) -> Response:
    status, cause = _status_and_cause(error)
    path = request.scope["path"]
    if path.startswith(_FOR_PROGRAMS) or "text/html" not in request.headers.get("accept", ""):
        response: Response = JsonReply(Problem(cause), status)
    elif status == 401:
        response = await login.interrupt(request)
    elif isinstance(error, Question):
        response = render(request, "question.html", status, question=error)
    else:
        response = render(request, "error.html", status, code=status, cause=cause)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _status_and_cause(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 400, "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())
        case BadInputError() | ClientDisconnect():
            return 400, str(error)
        case NotFoundError():
            return 404, str(error)
        case OutdatedError() | Question():
            return 409, str(error)
    return 503, str(error)
