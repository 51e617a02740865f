"""A form that is sent twice, as by a double click, is carried out once."""

import asyncio
from copy import deepcopy

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pnr_service.web.bodies import fields_of, is_plain_form

_REMEMBERED_SECONDS = 60.0


class Once:
    """A copy of a form with the field `once` gets the first one's reply, if that was a success."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._replies: dict[tuple[str, bytes], asyncio.Task[list[Message]]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if request.method != "POST" or not is_plain_form(request):
            return await self._app(scope, receive, send)
        body = await request.body()
        key = str(request.url), body
        if not (reply := self._replies.get(key)):
            reply = asyncio.create_task(self._run(scope, body))
            if dict(fields_of(body)).get("once"):
                self._replies[key] = reply
                reply.add_done_callback(lambda _: self._forget_in_time(key))
        for message in await asyncio.shield(reply):
            await send(deepcopy(message))
        return None

    async def _run(self, scope: Scope, body: bytes) -> list[Message]:
        incoming = asyncio.Queue[Message]()
        incoming.put_nowait({"type": "http.request", "body": body})
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self._app(scope, incoming.get, keep)
        return messages

    def _forget_in_time(self, key: tuple[str, bytes]) -> None:
        reply = self._replies[key]
        if reply.cancelled() or reply.exception() or reply.result()[0]["status"] >= 400:
            del self._replies[key]
        else:
            asyncio.get_running_loop().call_later(_REMEMBERED_SECONDS, self._replies.pop, key)
