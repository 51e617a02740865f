"""Small tasks for `run_tasks`, in a module that its children can import."""

import os
import sys
import time

from pnr_service.errors import DiskError


def own_pid(report):
    report(1)
    return os.getpid()


def until_exists(path, report):
    while not path.exists():
        report(0)
        time.sleep(0.01)
    return own_pid(report)


def touch(path, report):
    path.touch()
    print("a library prints this")
    return own_pid(report)


def fill_disk(report):
    raise DiskError("the disk is full")


def endless(report):
    while True:
        report(0)
        time.sleep(0.01)


def hang(report):
    print(os.getpid(), file=sys.stderr, flush=True)
    time.sleep(1000)


def main():
    from pnr_service import cli
    from pnr_service.cli.jobs import run_tasks

    cli.pnr.command("hang")(lambda: run_tasks([endless, hang], 2, lambda done: None))
    cli.main()
