"""`pnr replay` in several processes."""

import math
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from msgspec.structs import replace

from pnr_service.cli import lots
from pnr_service.cli.jobs import run_tasks
from pnr_service.cli.machine import memory_limit, usable_cores
from pnr_service.errors import PnrError
from pnr_service.ingest.demo import demo_documents
from pnr_service.model.documents import Document, encode_document
from pnr_service.model.settings import Settings
from tests.service.cli import errands
from tests.service.story import FERRIES, FIRE, article, lines

# Every process of a run loads this, and notes that it did. No real text fails to be analysed.
FAULTY_ANALYSER = """
import os, pnr_engine.text as module
open(f"{os.getpid()}.pid", "w").close()
def analyse(text, *, real=module.analyse, **options):
    return 1 / 0 if "unreadable" in text else real(text, **options)
module.analyse = analyse
"""


@pytest.fixture(autouse=True)
def importable_errands(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))


def test_several_jobs_print_what_one_does(embedded):
    names = ["zebra", "Ærø", "harbour", "Zoo", "🔥"]
    story = [
        replace(one, topic=name) for n, name in enumerate(names) for one in demo_documents()[n:]
    ]
    odd = [article(f"An unreadable flood {n}.", 9 - n, name) for n, name in enumerate(names * 2)]
    odd += [article(FIRE, topic="filtered"), article(f"{FERRIES} The flood.", topic="small")]
    (embedded.folder / "news.jsonl").write_bytes(
        b"\n".join([*map(encode_document, story), lines(*odd).encode()])
    )
    (embedded.folder / "sitecustomize.py").write_text(FAULTY_ANALYSER)
    embedded.environment["PYTHONPATH"] = str(embedded.folder)
    flags = ["--window", "1d", "--match", "flood OR river", "--query", "zeppelin"]

    one = embedded.run("replay", "news.jsonl", *flags, "--jobs", 1, status=3)
    three = embedded.run("replay", "news.jsonl", *flags, "--jobs", 3, status=3)

    def messages(run):
        return [line for line in run.stderr.splitlines() if not line.startswith("summarised")]

    assert len(list(embedded.folder.glob("*.pid"))) == 1 + 3
    assert three.stdout == one.stdout and all(name in one.stdout for name in names)
    assert messages(three) == messages(one)
    assert one.stderr.count("could not be analysed") == 9
    assert one.stderr.count("mentions the query") == 6
    assert one.stderr.count("matched") == 7


def test_a_missing_model_is_reported_once(embedded):
    news = lines(article(FIRE), article(FERRIES, topic="ferries"))
    done = embedded.run("replay", "-", "--jobs", 2, "--model", "./nothing", stdin=news, status=1)
    assert done.stderr.count("cannot load the model") == 1 and not done.stdout


def test_a_free_process_takes_the_next_task(tmp_path):
    flag, progress = tmp_path / "flag", []
    tasks = [partial(errands.until_exists, flag), errands.own_pid, partial(errands.touch, flag)]
    first, second, third = run_tasks(tasks, 2, progress.append)
    assert first == os.getpid() != second == third
    assert progress == sorted(progress) and progress[-1] == 3
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)


def test_a_failure_in_a_child_stops_the_rest():
    with pytest.raises(PnrError, match=r"^the disk is full$"):
        run_tasks([errands.endless, errands.fill_disk, errands.endless], 3, lambda done: None)


@pytest.mark.parametrize(
    ("target", "number", "status", "said"),
    [
        ("group", signal.SIGINT, 1, "Aborted!"),
        ("parent", signal.SIGINT, 1, "Aborted!"),
        ("parent", signal.SIGTERM, -signal.SIGTERM, ""),
        ("parent", signal.SIGKILL, -signal.SIGKILL, ""),
        (
            "child",
            signal.SIGKILL,
            1,
            "error: a job (process {}) was killed by signal 9; if memory ran out, try fewer --jobs",
        ),
    ],
)
def test_a_signal_leaves_no_process_and_no_traceback(embedded, target, number, status, said):
    embedded.program = [
        "-c",
        # A shell ignores Ctrl-C in what it runs in the background, as these tests may be.
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from tests.service.cli.errands import main; main()",
    ]
    embedded.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    parent = embedded.start("hang", stderr=subprocess.PIPE, start_new_session=True)
    child = int(parent.stderr.readline())
    os.kill({"group": -parent.pid, "parent": parent.pid, "child": child}[target], number)
    # The pipe ends only once the child, which shares it, has ended too.
    assert parent.stderr.read().strip() == said.format(child)
    assert parent.wait() == status


def planned(megabytes, jobs=None, **settings):
    documents = [
        Document(topic=f"topic {number}", id=str(part), text="x" * int(size * 250_000))
        for part in range(4)
        for number, size in enumerate(megabytes)
    ]
    plan = lots.plan(documents, Settings(**settings), jobs)
    assert sorted(index for lot in plan.lots for index in lot) == list(range(len(documents)))
    assert all(lot == sorted(lot) for lot in plan.lots)
    topics = [{documents[index].topic for index in lot} for lot in plan.lots]
    assert sum(map(len, topics)) == len(megabytes)
    return plan.jobs, topics


@pytest.mark.parametrize(
    ("megabytes", "cores", "memory", "jobs"),
    [
        ([], 4, math.inf, 1),
        ([20], 4, math.inf, 1),
        ([20, 0.1], 4, math.inf, 1),
        ([0.1] * 5, 4, math.inf, 1),
        ([7, 3, 2, 2, 1], 1, math.inf, 1),
        ([7, 3, 2, 2, 1], 2, math.inf, 2),
        ([7, 3, 2, 2, 1], 64, math.inf, 3),
        ([7, 3, 2, 2, 1], 64, 256e6, 1),
        ([0] * 3000, 64, math.inf, 8),
        ([0] * 3000, 64, 2e9, 5),
    ],
)
def test_jobs_are_as_many_as_pay_and_fit(monkeypatch, megabytes, cores, memory, jobs):
    monkeypatch.setattr(lots, "usable_cores", lambda: cores)
    monkeypatch.setattr(lots, "memory_limit", lambda: memory)
    assert planned(megabytes)[0] == jobs


def test_a_model_leaves_room_for_fewer_jobs(monkeypatch):
    monkeypatch.setattr(lots, "usable_cores", lambda: 64)
    monkeypatch.setattr(lots, "memory_limit", lambda: 2e9)
    assert planned([0] * 3000, model="default")[0] == 2


def test_the_largest_topic_goes_first_and_tiny_ones_together():
    jobs, topics = planned([*[0] * 2000, 3], jobs=2)
    assert jobs == 2 and topics[0] == {"topic 2000"} and 16 <= len(topics) <= 33
    assert planned([0, 0], jobs=100)[0] == 2


V1 = "4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n0::/\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")
@pytest.mark.parametrize(
    ("groups", "files", "cores", "memory"),
    [
        (None, {}, 16, math.inf),
        ("0::/\n", {"cpu.max": "max 100000\n", "memory.max": "max\n"}, 16, math.inf),
        ("0::/\n", {"cpu.max": "200000 100000\n", "memory.max": "5000\n"}, 2, 5000),
        ("0::/\n", {"cpu.max": "25000 100000\n"}, 1, math.inf),
        ("0::/\n", {"cpu.max": "6400000 100000\n"}, 16, math.inf),
        ("0::/a/b\n", {"a/b/cpu.max": "max 100000", "a/cpu.max": "300000 100000"}, 3, math.inf),
        (V1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16, math.inf),
        (V1, {"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000"}, 4, math.inf),
        (V1, {"memory/memory.limit_in_bytes": "7000\n"}, 16, 7000),
    ],
)
def test_a_containers_limits_count(tmp_path, monkeypatch, groups, files, cores, memory):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(16)))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (usable_cores(tmp_path), memory_limit(tmp_path)) == (cores, memory)
