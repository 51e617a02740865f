"""What the measurements share: the text, the servers, and ways to time things."""

import hashlib
import json
import os
import select
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import psutil

from pnr_engine import analyse
from pnr_service.adapters.backends import open_servers
from pnr_service.adapters.config import KafkaConfig, RedisConfig
from pnr_service.model.documents import Document, decode_document
from pnr_service.storage.headers import change_settings
from pnr_service.storage.transaction import transact
from tests.servers import Stack, unique_prefix

PNR = [sys.executable, "-m", "pnr_service"]
# A Monday far enough back for thousands of daily batches to lie in the past.
START = 946_857_600
DAY = 86_400


class Row(NamedTuple):
    work: str
    measured: str
    reference: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Of the process and its children, each at its own peak.
    peak_megabytes: float
    output_digest: str


class Bench:
    def __init__(self, folder, cleanup):
        self.files = sorted(folder.glob("*.jsonl"))
        if not self.files:
            sys.exit(f"{folder} holds no .jsonl file")
        self.scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self._cleanup = cleanup
        # An installed program has its byte code cached, and no setting may come from outside.
        for name in list(os.environ):
            if name.startswith("PNR_") or name == "PYTHONDONTWRITEBYTECODE":
                del os.environ[name]

    @cached_property
    def documents(self):
        lines = [line for path in self.files for line in path.read_bytes().splitlines() if line]
        return [decode_document(line) for line in lines]

    @cached_property
    def analyses(self):
        return [analyse(document.text) for document in self.documents]

    @cached_property
    def stack(self):
        return self._cleanup.enter_context(Stack())

    @cached_property
    def cluster(self):
        return self._cleanup.enter_context(Stack(only="redis", shape="cluster"))

    def texts(self, sentences, skip=0):
        """Documents with exactly this many sentences, starting over when the data runs out."""
        texts, index = [], skip
        while sentences > 0:
            lap, at = divmod(index, len(self.analyses))
            # A mark keeps a later lap's documents from being mere copies.
            own = [f"This is edition number {lap}."] * bool(lap) + self.analyses[at].sentences
            texts.append(" ".join(own[:sentences]))
            sentences, index = sentences - len(own), index + 1
        return texts

    def pieces(self, count, sentences):
        """Short documents, each a run of sentences from the data."""
        every = [sentence for analysis in self.analyses for sentence in analysis.sentences]
        starts = (n * sentences % (len(every) - sentences) for n in range(count))
        return [" ".join(every[start : start + sentences]) for start in starts]

    @contextmanager
    def service(self, topics=(), redis=None, **settings):
        """An empty prefix on the real servers, and the flags that lead `pnr` to it."""
        stack, prefix = self.stack, unique_prefix()
        redis = redis or stack.redis
        opened = open_servers(KafkaConfig(hosts=stack.kafka), RedisConfig(url=redis), prefix)
        with closing(opened) as backend:
            transact(backend.store, lambda t: [change_settings(t, n, settings) for n in topics])
            yield backend, ["--kafka", stack.kafka, "--redis", redis, "--prefix", prefix]

    def write(self, name, texts):
        path = self.scratch / name
        fields = {"topic": "news", "published": START}
        path.write_text("".join(json.dumps(fields | {"text": text}) + "\n" for text in texts))
        return path


def document(topic, number, published, text):
    return Document(topic=topic, id=str(number), published=published, text=text)


def seconds_of(action, repeats=1):
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return min(times)


def in_turn(*measures, rounds):
    """The median of each measure. They take turns, so that a slow spell falls on all alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [median_low(column) for column in zip(*results, strict=True)]


def run(command, repeats=1):
    """The quickest run of a whole process."""
    return min(_run_once(command) for _ in range(repeats))


def _run_once(command):
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started, peaks = time.perf_counter(), {}
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        # Not ru_maxrss, in which a child inherits the size of this process.
        with os.fdopen(os.pidfd_open(process.pid), "rb") as ending:
            while not select.select([ending], [], [], 0.05)[0]:
                for pid in _family(process.pid):
                    peaks[pid] = max(peaks.get(pid, 0), peak_megabytes(pid))
        seconds, (_, status, usage) = time.perf_counter() - started, os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed: {errors.read().decode()[-2000:]}")
        output.seek(0)
        digest = hashlib.file_digest(output, "sha256").hexdigest()
    return Run(seconds, usage.ru_utime + usage.ru_stime, sum(peaks.values()), digest)


def _family(pid):
    """psutil would read every process of the machine, on a core that is being measured."""
    yield pid
    with suppress(FileNotFoundError, ProcessLookupError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                yield from _family(int(child))


def peak_megabytes(pid):
    """Linux only."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return max((int(line.split()[1]) / 1000 for line in lines if "VmHWM" in line), default=0)


@contextmanager
def running(command):
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def wait_until(condition, seconds=900):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("the service did not get there in time")
        time.sleep(0.1)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
