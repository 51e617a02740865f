"""Reading request bodies, never past their limit.

FastAPI's `max_body_size` refuses in plain text that names no limit, and does not look inside gzip.
"""

import gzip
import io
import zlib
from typing import Annotated, Any
from urllib.parse import parse_qsl

import msgspec
from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from pnr_service.errors import BadInputError
from pnr_service.model.documents import MAX_BODY_BYTES

_MAX_FORM_BYTES = 64 * 2**10


async def _body(request: Request) -> bytes:
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise HTTPException(415, f"cannot read Content-Encoding {encoding!r}; use gzip or none")
    too_large = HTTPException(413, "the body is over the limit of 16 MiB")
    body = await _read(request, MAX_BODY_BYTES, too_large)
    if encoding != "identity":
        body = await run_in_threadpool(_inflate, body)
    if len(body) > MAX_BODY_BYTES:
        raise too_large
    return body


def is_plain_form(request: Request) -> bool:
    """Whether it is a form with no file, of a size that is known to be within the limit."""
    length = int(request.headers.get("content-length", _MAX_FORM_BYTES + 1))
    kind = request.headers.get("content-type", "")
    return kind.startswith("application/x-www-form-urlencoded") and length <= _MAX_FORM_BYTES


def fields_of(body: bytes) -> list[tuple[str, str]]:
    return parse_qsl(body.decode(errors="replace"), keep_blank_values=True)


async def _fields(request: Request) -> list[tuple[str, str]]:
    too_large = HTTPException(413, "the form is over the limit of 64 KiB")
    return fields_of(await _read(request, _MAX_FORM_BYTES, too_large))


Fields = Annotated[list[tuple[str, str]], Depends(_fields)]


async def _form(fields: Fields) -> dict[str, str]:
    return dict(fields)


async def _read(request: Request, limit_bytes: int, too_large: HTTPException) -> bytes:
    if int(request.headers.get("content-length", 0)) > limit_bytes:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit_bytes:
            raise too_large
    return bytes(body)


def settings_in(body: bytes) -> dict[str, Any]:
    try:
        given = msgspec.json.decode(body.strip() or b"{}", type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"the body must be a JSON object of settings: {error}") from None
    return {key.lower().replace("-", "_"): value for key, value in given.items()}


def _inflate(body: bytes) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise BadInputError("the body is not whole, valid gzip data") from None


RequestBody = Annotated[bytes, Depends(_body)]
Form = Annotated[dict[str, str], Depends(_form)]
