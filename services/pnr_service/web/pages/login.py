"""Trading the token for a browser's cookie."""

import re
import time

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from pnr_service.web.access import SESSION_COOKIE, SESSION_SECONDS
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import TheService
from pnr_service.web.rendering import render

router = APIRouter()

# Browsers read "//host" and "/\host" as another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def login_page(
    request: Request, then: str, error: str | None = None, status: int = 401
) -> Response:
    then = then if request.method == "GET" or error else "/"
    return render(request, "login.html", status, then=then, error=error)


@router.get("/login")
def ask_for_token(request: Request, service: TheService) -> Response:
    return (
        login_page(request, "/", status=200) if service.access.token else RedirectResponse("/", 303)
    )


@router.post("/login")
def log_in(request: Request, service: TheService, form: Form) -> Response:
    then = form["then"] if _OWN_PATH.fullmatch(form.get("then", "")) else "/"
    if not service.access.is_token(form.get("token", "").strip()):
        return login_page(request, then, "that is not the token")
    response = RedirectResponse(then, 303)
    response.set_cookie(
        SESSION_COOKIE,
        service.access.session(int(time.time()) + SESSION_SECONDS),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        # The origin tells the browser's scheme, whatever a proxy speaks to us.
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response


@router.post("/logout")
def log_out() -> Response:
    response = RedirectResponse("/login", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response
