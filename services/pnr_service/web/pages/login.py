"""Trading the token for a browser's cookie."""

import re
import secrets
import time
from collections.abc import Sequence

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from pnr_service.storage.logins import begin_login, current_logins, end_logins
from pnr_service.web.access import SESSION_COOKIE_PREFIX, SESSION_SECONDS
from pnr_service.web.bodies import Fields, fields_of, is_plain_form
from pnr_service.web.dependencies import TheService
from pnr_service.web.pages.editing import LOGIN_FIELDS
from pnr_service.web.rendering import render

router = APIRouter()

# Browsers read "//host" and "/\host" as another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


async def interrupt(request: Request) -> Response:
    """Ask for the token, and then go on with this request. Only a file cannot be carried over."""
    here = f"{request.scope['path']}?{request.url.query}".rstrip("?")
    if request.method == "GET":
        return _login_page(request, here)
    if is_plain_form(request):
        return _login_page(request, here, "resend", fields_of(await request.body()))
    page = re.sub(r"^\w+://[^/]*", "", request.headers.get("referer", "/"))
    return _login_page(request, page, "repeat")


@router.get("/login")
def ask_for_token(request: Request, service: TheService) -> Response:
    if not service.access.token:
        return RedirectResponse("/", 303)
    return _login_page(request, "/", status=200)


@router.post("/login")
def log_in(request: Request, service: TheService, fields: Fields) -> Response:
    form = dict(fields)
    then = form["then"] if _OWN_PATH.fullmatch(form.get("then", "")) else "/"
    action = form.get("interrupted", "")
    if not service.access.is_token(form.get("token", "").strip()):
        return _login_page(request, then, action, fields, "that is not the token")
    login, expires = secrets.token_hex(8), int(time.time()) + SESSION_SECONDS
    begin_login(service.store, login, expires, time.time())
    # With 307 the browser posts these fields again, to where they were meant for.
    response = RedirectResponse(then, 307 if action == "resend" else 303)
    response.set_cookie(
        SESSION_COOKIE_PREFIX + login,
        service.access.session(login, expires),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        # The origin tells the browser's scheme, whatever a proxy speaks to us.
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response


@router.post("/logout")
def log_out(request: Request, service: TheService) -> Response:
    logins = current_logins(service.store, service.access.logins(request))
    end_logins(service.store, logins)
    response = RedirectResponse("/login", 303)
    for login in logins:
        response.delete_cookie(SESSION_COOKIE_PREFIX + login)
    return response


def _login_page(
    request: Request,
    then: str,
    interrupted: str = "",
    fields: Sequence[tuple[str, str]] = (),
    error: str | None = None,
    status: int = 401,
) -> Response:
    carried = [(name, value) for name, value in fields if name not in LOGIN_FIELDS]
    carried += [("then", then), ("interrupted", interrupted)]
    return render(
        request, "login.html", status, carried=carried, interrupted=interrupted, error=error
    )
