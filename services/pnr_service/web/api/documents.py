"""`POST /api/documents`."""

import io
import time
from typing import Annotated

from fastapi import APIRouter, Query

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.kinds import HEAD_BYTES, tell_kind
from pnr_service.ingest.files.reading import read_stream
from pnr_service.ingest.files.records import Source
from pnr_service.model.documents import FIELD_NAMES, Document, check_topic_name
from pnr_service.model.messages import Rejection
from pnr_service.storage.publishing import publish
from pnr_service.web.api.replies import JsonReply, Receipt, Refused, gives
from pnr_service.web.bodies import RequestBody
from pnr_service.web.dependencies import TheService

router = APIRouter(tags=["documents"])

MAX_REJECTIONS = 1000
_DOCUMENT = {
    "type": "object",
    "description": "Needs a topic, and one of text, html or title.",
    "properties": {name: {"type": "string"} for name in FIELD_NAMES},
}
_BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"anyOf": [_DOCUMENT, {"type": "array", "items": _DOCUMENT}]}
        },
        "application/x-ndjson": {"schema": {"type": "string"}},
    },
}


@router.post(
    "/api/documents",
    status_code=202,
    responses=gives(Receipt, "The accepted documents are durable.", 202),
    openapi_extra={"requestBody": _BODY},
)
def publish_documents(
    service: TheService,
    body: RequestBody,
    topic: Annotated[str | None, Query(description="For documents that name none.")] = None,
) -> JsonReply:
    """Publish one document, an array of them, or JSON Lines, oldest first."""
    documents, rejected = _read(body, topic and check_topic_name(topic))
    now = time.time()
    documents.sort(key=lambda one: now if one.published is None else one.published)
    publish(service.backend, documents, list(rejected.values()))
    refused = [Refused(index, one.origin, one.topic, one.cause) for index, one in rejected.items()]
    if refused and not documents:
        return JsonReply(Receipt(0, refused, f"{refused[0].origin}: {refused[0].cause}"), 400)
    return JsonReply(Receipt(len(documents), refused), 202)


def _read(body: bytes, topic: str | None) -> tuple[list[Document], dict[int, Rejection]]:
    head = body[:HEAD_BYTES].decode(errors="replace")
    if not body.strip() or tell_kind(head, ".json") not in ("json", "json-lines"):
        raise BadInputError("the body must be a JSON document, an array of them, or JSON Lines")
    documents, rejected = [], {}
    outcomes = read_stream(io.BytesIO(body), Source("request", topic), ".json")
    for index, outcome in enumerate(outcomes):
        if not isinstance(outcome, Rejection):
            documents.append(outcome.document)
            continue
        rejected[index] = outcome
        if len(rejected) > MAX_REJECTIONS:
            first = next(iter(rejected.values()))
            raise BadInputError(
                f"over the limit of {MAX_REJECTIONS:,} bad documents in a request, so none was "
                f"taken; the first is {first.origin}: {first.cause}"
            )
    return documents, rejected
