"""Prints the server's CPU time for each page, on a small and a large invented installation."""

import json
import random
import re
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

PNR = str(Path(sys.executable).with_name("pnr"))
# Topics, and batches in the longest of them.
SIZES = [(24, 50), (1000, 5000)]
REQUESTS = 30
PAGES = {
    "Overview": "/",
    "Search of topics": "/?q=topic-00",
    "Topic": "/topics/long",
    "Topic, an old page": "/topics/long?before=30",
    "Batch": "/topics/long/batches/25",
    "Source": "/topics/long/documents/25",
    "Atom": "/topics/long/feed.atom",
    "Catch-up on five batches": "/topics/long/catch-up?after_batch={recent}",
}


def documents(topics, batches):
    """One document of five sentences in each hour. The other topics get two batches."""
    chance = random.Random(1)
    syllables = [first + second for first in "bcdfglmnprst" for second in "aeiou"]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(20_000)]

    def sentence():
        return "The {} said that the {}.".format(
            *(" ".join(chance.choices(words, k=7)) for _ in range(2))
        )

    lengths = {"long": batches} | {f"topic-{number:04}": 2 for number in range(topics - 1)}
    for topic, length in lengths.items():
        for hour in range(length + 1):
            published = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=hour)).isoformat()
            text = " ".join(sentence() for _ in range(5))
            yield {"topic": topic, "id": str(hour), "published": published, "text": text}


def fill(folder, topics, batches):
    def run(*arguments, text=None):
        command = [PNR, *arguments, "--data", folder]
        subprocess.run(command, input=text, text=True, capture_output=True, check=True)

    run("topic", "set", "long", "--retain", "9999d")
    run("publish", "-", text="\n".join(map(json.dumps, documents(topics, batches))))
    run("worker", "--drain")
    # Or the server would build the search index while its pages are timed.
    run("search", "absent")


def milliseconds(client, path, batches):
    def cpu_seconds():
        metrics = client.get("/metrics").text
        return float(re.search(r"^process_cpu_seconds_total (.+)", metrics, re.MULTILINE)[1])

    def fetch():
        client.get(path.format(recent=batches - 5)).raise_for_status()

    fetch()
    start = cpu_seconds()
    for _ in range(REQUESTS):
        fetch()
    return 1000 * (cpu_seconds() - start) / REQUESTS


def measure(topics, batches):
    with tempfile.TemporaryDirectory() as folder:
        fill(folder, topics, batches)
        command = [PNR, "serve", "--data", folder, "--port", "0", "--no-worker", "--no-feeds"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(line for line in server.stderr if "serving" in line).split()[-1]
                with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                    return [milliseconds(client, path, batches) for path in PAGES.values()]
            finally:
                server.terminate()


if __name__ == "__main__":
    for page, *times in zip(PAGES, *(measure(*size) for size in SIZES), strict=True):
        print(f"| {page} |", *(f"{one:.0f} |" for one in times))
