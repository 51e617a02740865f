"""A source document, with the sentence that led to it marked."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from pnr_service.topics import history
from pnr_service.topics.key_paragraphs import source_article
from pnr_service.web.dependencies import DocumentId, TheService, TopicName
from pnr_service.web.marking import Marker, Piece, cut
from pnr_service.web.pages.views import header
from pnr_service.web.rendering import render

router = APIRouter()


class Quote(NamedTuple):
    """A link holds only the opening of a long sentence."""

    opening: str
    length: int


@router.get("/topics/{topic}/documents/{id:path}")
def document_page(
    request: Request,
    service: TheService,
    name: TopicName,
    document_id: DocumentId,
    batch: int | None = None,
    quote: Annotated[str, Query(max_length=1000)] = "",
    length: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    article = source_article(service.store, name, document_id, batch, holding=quote)
    summary = history.summaries_at(service.store, {name: article.batch}).get(name)
    used = [one.text for one in summary.sentences if one.document == document_id] if summary else []
    quotes = [Quote(one, len(one)) for one in used]
    if quote:
        quotes = [Quote(quote, max(length, len(quote)))]
    # A headline with no text stands in as its own paragraph.
    shown = article.all_paragraphs if article.text else []
    *paragraphs, title = _marked([*(one.text for one in shown), article.title], quotes)
    return render(
        request,
        "document.html",
        topic=header(service, name),
        article=article,
        title=title,
        paragraphs=list(zip(shown, paragraphs, strict=True)),
        key_indexes={paragraph.index for paragraph in article.paragraphs},
        is_closed=summary is not None,
        is_linked=bool(quote),
        is_marked=any(piece.is_marked for pieces in (title, *paragraphs) for piece in pieces),
        mark_keywords=Marker(article.keywords),
    )


def _marked(texts: Sequence[str], quotes: Sequence[Quote]) -> Iterator[list[Piece]]:
    """Each text in pieces. A quote may run on from one text into the next."""
    texts = [" ".join(text.split()) for text in texts]
    whole, start = " ".join(texts), 0
    spans = sorted((at, at + one.length) for one in quotes if (at := whole.find(one.opening)) >= 0)
    for text in texts:
        yield cut(text, [(begin - start, end - start) for begin, end in spans])
        start += len(text) + 1
