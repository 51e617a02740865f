"""From what the user gives as `--archive` to an open archive."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pnr_service.adapters.objects.folder import FolderArchive
from pnr_service.errors import BadInputError
from pnr_service.ports import Archive
from pnr_service.storage.archived import Address

_BUCKET_URL = re.compile(r"s3://([\w.-]+)((?:/[^/?#@]*)*)", re.IGNORECASE | re.ASCII)


def parse_address(text: str) -> Address:
    """An address that means the same to a process in any other folder."""
    text = text.strip()
    if found := _BUCKET_URL.fullmatch(text):
        return Address(
            "/".join(["s3:/", found[1], *filter(None, found[2].split("/"))]), _endpoint()
        )
    if text.lower().startswith("file:///"):
        text = unquote(urlsplit(text).path)
    elif not text or re.match(r"\w{2,}:/|s3:", text, re.IGNORECASE):
        # Not quoted, since it may hold a key.
        raise BadInputError(
            "--archive takes a folder or s3://bucket/path; give a server other than Amazon's in "
            "AWS_ENDPOINT_URL, and keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    return Address(str(Path(text).expanduser().absolute()))


def open_archive(address: Address, section: str) -> Archive:
    if not address.url.startswith("s3://"):
        return FolderArchive(Path(address.url), section)
    from pnr_service.adapters.objects.s3 import S3Archive

    return S3Archive(address.url, _endpoint() or address.endpoint, section)


def _endpoint() -> str:
    names = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
    endpoint = next(filter(None, map(os.environ.get, names)), "").rstrip("/")
    if endpoint and not re.fullmatch(r"https?://[\w.:\[\]/-]+", endpoint, re.ASCII):
        raise BadInputError("write AWS_ENDPOINT_URL as https://host:port, with no login")
    return endpoint
