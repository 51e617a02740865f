"""Server-sent events. An event's id is the position in the log after it.

FastAPI's keep-alive carries no id, so a client of a quiet topic would resume from far behind.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import suppress
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Header, Query
from starlette.responses import StreamingResponse

from pnr_service.errors import BadInputError, UnavailableError
from pnr_service.model.documents import check_topic_name
from pnr_service.runtime.follower import Cursor, SeenIds
from pnr_service.web.dependencies import Service, TheService
from pnr_service.web.hub import EventRange

router = APIRouter(tags=["subscribing"])

_KEEP_ALIVE_SECONDS = 15.0
_REMEMBERED_IDS = 1000
_CURSOR = re.compile(r"[0-9]{1,18}(\.[0-9]{1,18})*")


@router.get(
    "/api/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def events(
    service: TheService,
    topic: Annotated[list[str] | None, Query(description="Only these topics.")] = None,
    after: Annotated[str | None, Query(description="An event id, or 0 for the start.")] = None,
    last_event_id: Annotated[str | None, Header()] = None,
) -> StreamingResponse:
    """Each summary as it is published. `Last-Event-ID` resumes without a gap."""
    topics = set(map(check_topic_name, topic or []))
    cursor = head = service.hub.head
    if given := last_event_id or after:
        cursor = parse_cursor(given)
    if cursor.keys() != head.keys() or any(cursor[number] > head[number] for number in head):
        cursor = await to_thread.run_sync(service.hub.fitted, cursor, limiter=service.backlog_turn)
    return StreamingResponse(
        _stream(service, cursor, topics),
        media_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )


def format_cursor(cursor: Cursor) -> str:
    return ".".join(str(cursor.get(number, 0)) for number in range(max(cursor) + 1))


def parse_cursor(text: str) -> Cursor:
    if not _CURSOR.fullmatch(text):
        raise BadInputError("Last-Event-ID or `after` must be the id of an event, or 0")
    return dict(enumerate(map(int, text.split("."))))


async def _stream(
    service: Service, cursor: Cursor, topics: Collection[str]
) -> AsyncIterator[bytes]:
    hub, sent = service.hub, SeenIds(_REMEMBERED_IDS)
    # An outage ends the stream, and the client comes back with its last id.
    with hub.listening() as arrived, suppress(UnavailableError):
        yield f"retry: 2000\nid: {format_cursor(cursor)}\n\n".encode()
        while True:
            arrived.clear()
            if hub.is_stopped:
                return
            recent = hub.recent(cursor)
            events = recent or await to_thread.run_sync(
                hub.older, cursor, limiter=service.backlog_turn
            )
            if frames := b"".join(_frames(events, cursor, topics, sent)):
                yield frames
            cursor = events.end
            if recent:
                try:
                    await asyncio.wait_for(arrived.wait(), _KEEP_ALIVE_SECONDS)
                except TimeoutError:
                    yield f": still here\nid: {format_cursor(cursor)}\n\n".encode()


def _frames(
    events: EventRange, start: Cursor, topics: Collection[str], sent: SeenIds
) -> Iterator[bytes]:
    cursor = dict(start)
    for event in events.events:
        cursor[event.partition] = event.offset + 1
        if (not topics or event.topic in topics) and sent.is_first(event.id):
            yield b"id: %s\ndata: %s\n\n" % (format_cursor(cursor).encode(), event.data)
