"""What an open page asks every second. A stream would hold one of a browser's six connections."""

from fastapi import APIRouter

from pnr_service.web.api.replies import JsonReply
from pnr_service.web.dependencies import TheService

router = APIRouter()


@router.get("/pulse")
async def pulse(service: TheService, topic: str = "") -> JsonReply:
    """From memory, so that it answers during an outage."""
    return JsonReply({"latest": service.hub.latest_ids.get(topic), "trouble": service.hub.trouble})
