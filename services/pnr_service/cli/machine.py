"""How much of the machine this process may use."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def usable_cores(root: Path = Path("/")) -> int:
    """A container sees all the host's cores, whatever share of their time it is given."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quotas = [
        *_limits(root, "", "cpu.max"),
        *_limits(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min([cores, *(max(1, round(quota / period)) for quota, period in quotas)])


def memory_limit(root: Path = Path("/")) -> float:
    """In bytes, for this process and its children together."""
    limits = [*_limits(root, "", "memory.max"), *_limits(root, "memory", "memory.limit_in_bytes")]
    return min((limit for [limit] in limits), default=math.inf)


def _limits(root: Path, controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in those files, for each of our control groups that sets a limit.

    Version 2 names no controller. A container may have its own group mounted as the top one.
    """
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller not in controllers.split(","):
                continue
            own = PurePosixPath(path.lstrip("/"))
            for group in (own, *own.parents):
                folder = root / "sys/fs/cgroup" / controller / group
                with suppress(OSError):
                    words = " ".join((folder / name).read_text() for name in files).split()
                    # "max" and -1 stand for no limit.
                    if words and all(map(str.isdigit, words)):
                        yield list(map(int, words))
