"""The archive in a bucket of S3, or of a server that speaks its protocol."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from obstore.exceptions import BaseError
from obstore.store import S3Store

from pnr_service.errors import BadInputError, UnavailableError

# With none of these, the client would ask a cloud's metadata address, unbidden and slowly.
_SOURCES_OF_KEYS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    "AWS_METADATA_ENDPOINT",
)
_NAMES_PER_DELETE = 1000
_REFUSALS = {
    "InvalidAccessKeyId": "AWS_ACCESS_KEY_ID is not known there",
    "SignatureDoesNotMatch": "AWS_SECRET_ACCESS_KEY is wrong",
    "AccessDenied": "access is denied",
    "NoSuchBucket": "there is no such bucket",
    "AuthorizationHeaderMalformed": "AWS_REGION is not the bucket's region",
}


class S3Archive:
    def __init__(self, url: str, endpoint: str, section: str) -> None:
        self._label = f"{url} at {endpoint}" if endpoint else url
        if not any(map(os.environ.get, _SOURCES_OF_KEYS)):
            raise BadInputError(
                f"the archive {self._label} needs keys: set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY"
            )
        bucket, _, path = url.removeprefix("s3://").partition("/")
        try:
            self._objects = S3Store(
                bucket,
                prefix=f"{path}/{section}".lstrip("/"),
                config={"endpoint": endpoint} if endpoint else {},
                client_options={"allow_http": endpoint.startswith("http://"), "timeout": "30s"},
                # Callers wait out an outage. These only ride over a dropped connection.
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
            )
        except (BaseError, ValueError) as error:
            raise BadInputError(f"cannot use the archive {self._label}: {_cause(error)}") from None

    def put(self, name: str, data: bytes) -> None:
        with self._explained("write to"):
            # The parts of an upload in parts would outlive a crash, unlisted.
            self._objects.put(name, data, use_multipart=False)

    def read(self, name: str, ranges: Sequence[range]) -> list[bytes] | None:
        starts, ends = [part.start for part in ranges], [part.stop for part in ranges]
        with self._explained("read"), suppress(FileNotFoundError):
            return list(map(bytes, self._objects.get_ranges(name, starts=starts, ends=ends)))
        return None

    def names(self, folder: str) -> Iterator[str]:
        with self._explained("list"):
            for page in self._objects.list(folder):
                yield from (entry["path"] for entry in page)

    def delete(self, names: Sequence[str]) -> None:
        with self._explained("delete from"):
            for start in range(0, len(names), _NAMES_PER_DELETE):
                self._objects.delete(list(names[start : start + _NAMES_PER_DELETE]))

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            message = f"cannot {verb} the archive {self._label}: {_cause(error)}"
            raise UnavailableError(message) from error


def _cause(error: Exception) -> str:
    """The library's message is a page long."""
    text = str(error)
    if code := re.search(r"<Code>(\w+)</Code>", text):
        return _REFUSALS.get(code[1], f"the server answered {code[1]}")
    if causes := re.findall(r'message: "([^"]+)"|(TimedOut)', text):
        return causes[-1][0] or "it does not answer"
    return text.partition("\n")[0].rpartition(" - ")[2]
