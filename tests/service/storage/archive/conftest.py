import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.s3_server import S3Server
from tests.servers import unique_prefix


class Place:
    """Where an archive is, and what lies there."""

    def __init__(self, url, list_names):
        self.url, self._list_names = url, list_names

    @property
    def packs(self):
        return sorted(Path(one).name for one in self._list_names() if Path(one).name != "README")

    @property
    def batches(self):
        """The first and last batch of each pack."""
        return [tuple(map(int, name.split("-")[:2])) for name in self.packs]


@pytest.fixture(autouse=True)
def no_outside_keys(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def s3_server():
    with S3Server() as server:
        yield server


@pytest.fixture
def s3(s3_server, no_outside_keys, monkeypatch):
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    yield s3_server
    s3_server.start()


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "the archive"
    return Place(str(root), lambda: [path for path in root.rglob("*") if path.is_file()])


@pytest.fixture
def bucket(s3):
    path = unique_prefix()
    return Place(s3.url(path), lambda: s3.names(path))


@pytest.fixture(params=["folder", "bucket"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def connect(embedded):
    """Opens the one store again, as another process would."""
    with ExitStack() as stack:
        yield lambda archive=None: stack.enter_context(closing(embedded.open(archive)))
