"""What a release offered to programs works in every later one. Never edit a file in released/."""

import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def breaks(released, current):
    """An offer may not go, and what could be called may not come to require more."""
    subjects = {fact.partition(": ")[0] for fact in released}
    gone = [f"gone: {fact}" for fact in released - current if ": requires " not in fact]
    demands = [
        f"new: {fact}"
        for fact in current - released
        if ": requires " in fact and fact.partition(": ")[0] in subjects
    ]
    return sorted(gone + demands)


@pytest.fixture(scope="module")
def current():
    command = [sys.executable, "-m", "tests.compatibility"]
    return set(subprocess.check_output(command, cwd=HERE.parents[1], text=True).splitlines())


@pytest.mark.parametrize("record", sorted(HERE.glob("released/*.txt")), ids=lambda path: path.stem)
def test_all_that_a_release_offered_is_still_offered(record, current):
    found = breaks(set(record.read_text().splitlines()), current)
    assert not found, "\n".join(found)


def test_a_loss_or_a_new_demand_is_a_break_and_an_addition_is_none():
    released = {"f: takes a=", "f: requires a"}
    assert breaks(released, {"f: takes a=", "f: takes b=", "g: requires c"}) == []
    assert breaks(released, {"f: takes b=", "f: requires b"}) == [
        "gone: f: takes a=",
        "new: f: requires b",
    ]


def test_the_installed_command_starts_at_main():
    [script] = entry_points(group="console_scripts", name="pnr")
    assert script.value == "pnr_service.cli:main"
