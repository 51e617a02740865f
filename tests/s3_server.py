"""A real S3 server, MinIO, on a loopback port."""

import os
import secrets
import subprocess
import tempfile
from pathlib import Path

import httpx

from deploy.local_stack.layout import HOST, free_ports
from tests.servers import require
from tests.waiting import eventually

BUCKET = "articles"


class S3Server:
    """A restart keeps its port and data.

    with S3Server() as s3:
        os.environ.update(s3.environment)
        open_embedded(folder, archive=s3.url("some/path"))
    """

    def __init__(self):
        self._program = require("minio")
        self._temporary = tempfile.TemporaryDirectory(prefix="pnr-s3-")
        self.folder, self.port = Path(self._temporary.name), next(free_ports())
        self.endpoint = f"http://{HOST}:{self.port}"
        self._keys = "pnr-tests", secrets.token_hex(16)
        self._process = None
        (self.folder / "data" / BUCKET).mkdir(parents=True)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self._temporary.cleanup()

    @property
    def environment(self):
        """All that a client needs, so that it looks nowhere else for a server or for keys."""
        return {
            "AWS_ENDPOINT_URL_S3": self.endpoint,
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self._keys[0],
            "AWS_SECRET_ACCESS_KEY": self._keys[1],
            "AWS_REGION": "us-east-1",
        }

    @property
    def pid(self):
        return self._process and self._process.pid

    def url(self, path):
        return f"s3://{BUCKET}/{path}"

    def names(self, path):
        """Every object under a path, as another client sees them."""
        from obstore.store import S3Store

        client = S3Store(
            BUCKET,
            endpoint=self.endpoint,
            access_key_id=self._keys[0],
            secret_access_key=self._keys[1],
            client_options={"allow_http": True},
        )
        return sorted(entry["path"] for entry in client.list(path).collect())

    def start(self):
        """Return once it answers."""
        if self._process:
            return
        settings = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "MINIO_ROOT_USER": self._keys[0],
            "MINIO_ROOT_PASSWORD": self._keys[1],
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        command = [self._program, "server", "--quiet", "--address", f"{HOST}:{self.port}", "data"]
        with (self.folder / "server.log").open("ab") as log:
            self._process = subprocess.Popen(
                command, cwd=self.folder, env=settings, stdout=log, stderr=log
            )
        eventually(self._answers, "MinIO")

    def kill(self):
        if self._process:
            with self._process:
                self._process.kill()
        self._process = None

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "server.log").read_text()
        try:
            return httpx.get(f"{self.endpoint}/minio/health/cluster", trust_env=False).is_success
        except httpx.TransportError:
            return False
