"""The JSON API of search."""

from typing import Annotated

from fastapi import APIRouter, Query

from pnr_service.model.documents import check_topic_name
from pnr_service.ports.index import Kind
from pnr_service.search import finding
from pnr_service.search.indexing import KINDS
from pnr_service.web.api.replies import JsonReply, gives
from pnr_service.web.dependencies import TheService

router = APIRouter(prefix="/api", tags=["search"])

Cursor = Annotated[
    int | None, Query(gt=-(2**63), lt=2**63, description="The last page's cursor for this kind.")
]


@router.get("/search", responses=gives(finding.Results, "The hits of each kind."))
def search(
    service: TheService,
    q: Annotated[str, Query(description="A match expression.")],
    topic: Annotated[str, Query(description="Only in this topic.")] = "",
    kind: Kind | None = None,
    cursor: Cursor = None,
    limit: Annotated[int, Query(ge=1, le=200, description="The most of each kind.")] = 20,
) -> JsonReply:
    """The updates and articles that match."""
    name = check_topic_name(topic) if topic else None
    kinds = [kind] if kind else KINDS
    return JsonReply(
        finding.search(service.backend, q, topic=name, kinds=kinds, before=cursor, limit=limit)
    )
