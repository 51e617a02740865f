"""Reading a form that carries a file, within the limit on bodies."""

from collections.abc import AsyncGenerator
from typing import Annotated, NamedTuple

from fastapi import Depends, Request
from starlette.formparsers import MultiPartException, MultiPartParser

from pnr_service.errors import BadInputError
from pnr_service.web.bodies import RequestBody

_MOST_FIELDS = 20


class Uploaded(NamedTuple):
    form: dict[str, str]
    file: bytes


async def _upload(request: Request, body: RequestBody) -> Uploaded:
    async def chunks() -> AsyncGenerator[bytes, None]:
        yield body

    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise BadInputError("a form with a file must be sent as multipart/form-data")
    parser = MultiPartParser(request.headers, chunks(), max_files=1, max_fields=_MOST_FIELDS)
    try:
        fields = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise BadInputError(f"cannot read the form: {error}") from None
    files = [await one.read() for _, one in fields.multi_items() if not isinstance(one, str)]
    await fields.close()
    return Uploaded(
        {key: one for key, one in fields.items() if isinstance(one, str)}, b"".join(files)
    )


Upload = Annotated[Uploaded, Depends(_upload)]
