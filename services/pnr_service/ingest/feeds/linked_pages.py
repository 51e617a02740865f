"""The articles behind a list of links."""

from collections.abc import Iterator, Sequence

from pnr_service.ingest.files.decoding import decode_markup
from pnr_service.ingest.files.foreign import foreign_format
from pnr_service.ingest.files.kinds import HEAD_BYTES, tell_kind
from pnr_service.ingest.files.pages import page_fields
from pnr_service.net.client import FetchError, WebClient


def fetch_pages(client: WebClient, urls: Sequence[str]) -> Iterator[dict[str, str] | str]:
    """For each link in turn, the fields of its page, or why there are none."""
    for url in urls:
        try:
            reply = client.get(url, {"Accept": "text/html, application/xhtml+xml"})
            reply.raise_for_status()
        except FetchError as error:
            yield str(error)
            continue
        html = decode_markup(reply.body, reply.charset)
        if tell_kind(html[:HEAD_BYTES]) != "html":
            yield foreign_format(reply.body) or "it is not a web page"
        else:
            yield page_fields(html)
