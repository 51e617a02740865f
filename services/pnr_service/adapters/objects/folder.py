"""The archive as files. Unlike obstore's local store, it syncs them before the store lets go."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pnr_service.errors import UnavailableError


class FolderArchive:
    def __init__(self, root: Path, section: str) -> None:
        self._root, self._folder = root, root / section

    def put(self, name: str, data: bytes) -> None:
        path = self._folder / name
        unfinished = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
        with self._explained("write to"):
            is_new_folder = not path.parent.exists()
            # Only the first object may make the archive's own folder, which may be a lost mount.
            path.parent.mkdir(parents=path.parent == self._folder, exist_ok=True)
            try:
                with unfinished.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                unfinished.replace(path)
            finally:
                unfinished.unlink(missing_ok=True)
            for folder in path.parents[: 1 + is_new_folder]:
                _sync(folder)

    def read(self, name: str, ranges: Sequence[range]) -> list[bytes] | None:
        path = self._folder / name
        with self._explained("read"), suppress(FileNotFoundError), path.open("rb") as file:
            return [os.pread(file.fileno(), len(part), part.start) for part in ranges]
        return None

    def names(self, folder: str) -> Iterator[str]:
        found: list[str] = []
        with self._explained("list"), suppress(FileNotFoundError):
            found = [f"{folder}/{path.name}" for path in (self._folder / folder).iterdir()]
        return iter(sorted(found))

    def delete(self, names: Sequence[str]) -> None:
        paths = [self._folder / name for name in names]
        with self._explained("delete from"):
            for path in paths:
                path.unlink(missing_ok=True)
        for folder in {path.parent for path in paths}:
            with suppress(OSError):  # It is not empty.
                folder.rmdir()

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise UnavailableError(f"cannot {verb} the archive {self._root}: {cause}") from error


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
