"""PNR works once installed, away from the checkout and without the development tools."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.servers import ROOT, skip_if_quick

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SENTENCE = "A fire closed the north harbour on Monday morning, the port authority said."


def run(*command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def needed_by(requirements, extras=()):
    """The names of all the distributions that installing `requirements` brings."""
    for requirement in map(Requirement, requirements):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield canonicalize_name(requirement.name)
            yield from needed_by(distribution(requirement.name).requires or [], requirement.extras)


@pytest.fixture
def repository(tmp_path):
    """A Git repository of the source as it is now, committed or not."""
    skip_if_quick()
    folder = tmp_path / "repository"
    for name in ("pnr_engine", "services"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run(*git, "init", folder=folder)
    run(*git, "add", ".", folder=folder)
    run(*git, "commit", "--no-gpg-sign", "-m", "Source", folder=folder)
    return folder


@pytest.fixture
def environment(tmp_path):
    """A new environment with only the declared dependencies, linked in to save their download."""
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for package in map(distribution, set(needed_by(PROJECT["dependencies"]))):
        for entry in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / entry).exists():
                (site / entry).symlink_to(package.locate_file(entry))
    return folder


def wheel(repository):
    run(sys.executable, "-m", "build", "--wheel", folder=repository)
    return next(repository.glob("dist/*.whl"))


def git_url(repository):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_demo_and_replay_work_once_installed(source, repository, environment, tmp_path):
    pip = [sys.executable, "-m", "pip", "--python", environment]
    run(*pip, "install", "--no-deps", source(repository), folder=tmp_path)
    shutil.rmtree(repository)
    pnr = environment / "bin" / "pnr"

    demo = run(pnr, "demo", folder=tmp_path)
    assert demo == run(Path(sys.executable).with_name("pnr"), "demo", folder=ROOT)
    assert len(demo.split()) > 100

    document = {"topic": "harbour", "published": "2026-03-02T08:15:00Z", "text": SENTENCE}
    (tmp_path / "news.jsonl").write_text(json.dumps(document))
    summary = run(pnr, "replay", "news.jsonl", "--format", "jsonl", folder=tmp_path)
    assert json.loads(summary)["text"] == SENTENCE


def test_the_lock_pins_every_requirement_to_a_version_that_fits():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [(pin.name, next(iter(pin.specifier)).version) for pin in map(Requirement, lines)]
    extras = PROJECT["optional-dependencies"]
    wanted = PROJECT["dependencies"] + extras["dev"] + extras["meaning"]
    for requirement in map(Requirement, set(wanted) - {"pnr[meaning]"}):
        versions = [v for name, v in pins if name == canonicalize_name(requirement.name)]
        assert versions, f"{requirement} is not locked: run `make lock`"
        assert all(version in requirement.specifier for version in versions), requirement


@pytest.mark.parametrize(
    "requirement",
    list(map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["meaning"])),
    ids=lambda requirement: requirement.name,
)
def test_a_dependency_has_a_lower_bound_which_is_what_test_lowest_tries(requirement):
    [bound] = [
        Version(one.version) for one in requirement.specifier if one.operator in (">=", "==")
    ]
    if os.environ.get("TEST_LOWEST"):
        assert Version(distribution(requirement.name).version) == bound
