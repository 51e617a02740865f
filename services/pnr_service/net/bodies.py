"""An answer's body, within the size limit both before and after decompression."""

import zlib
from collections.abc import Iterable

import httpx

from pnr_service.model.documents import MAX_BODY_BYTES
from pnr_service.net.addresses import FetchError

_GZIP_MARK = b"\x1f\x8b"
_EITHER_HEADER, _NO_HEADER = zlib.MAX_WBITS | 32, -zlib.MAX_WBITS
# zlib copies what follows a member, so it is given little at a time.
_PIECE_BYTES = 4096


def read_body(chunks: Iterable[bytes], headers: httpx.Headers) -> bytes:
    """httpx would inflate each chunk whole, however large it becomes. May raise `zlib.error`."""
    length = headers.get("content-length", "")
    _check_size(int(length) if length.isdecimal() else 0)
    body = bytearray()
    for chunk in chunks:
        body += chunk
        _check_size(len(body))
    if not body or headers.get("content-encoding", "").lower() not in ("gzip", "x-gzip", "deflate"):
        return bytes(body)
    return _inflated(bytes(body))


def _inflated(packed: bytes) -> bytes:
    """Every member of gzip, or deflate with zlib's header or, as some servers send it, without."""
    is_zlib = packed[0] & 0x0F == zlib.DEFLATED and int.from_bytes(packed[:2]) % 31 == 0
    framing = _EITHER_HEADER if is_zlib or packed.startswith(_GZIP_MARK) else _NO_HEADER
    content, at = bytearray(), 0
    while at == 0 or packed.startswith(_GZIP_MARK, at):
        inflater = zlib.decompressobj(framing)
        while not inflater.eof:
            if not (piece := packed[at : at + _PIECE_BYTES]):
                raise zlib.error
            content += inflater.decompress(piece)
            _check_size(len(content))
            at += len(piece) - len(inflater.unused_data)
    return bytes(content)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise FetchError("the answer is over the limit of 16 MiB", lasting=True)
