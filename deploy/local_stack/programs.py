"""Finds the programs that the stack and the tests need, and installs them where it may."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .console import StackError, say
from .folders import cache_folder, locked

OLDEST_JAVA = 17


@dataclass(frozen=True)
class Packages:
    """The package that holds a program, in each package manager."""

    apt: str | None
    conda: str | None
    brew: str


PROGRAMS = {
    "java": Packages("default-jre-headless", "openjdk", "openjdk"),
    "mvn": Packages("maven", "maven", "maven"),
    "redis-server": Packages("redis-server", "redis-server", "redis"),
    "valkey-server": Packages("valkey-server", "valkey-server", "valkey"),
    "openssl": Packages("openssl", "openssl", "openssl"),
    "kcat": Packages("kcat", None, "kcat"),
    "chromium": Packages("chromium", None, "--cask chromium"),
    "minio": Packages(None, "minio-server", "minio"),
}
OTHER_NAMES = {"chromium": ("chromium-browser", "google-chrome")}


def find(program: str) -> Path | None:
    """Look on PATH, then among the programs that micromamba installed for us."""
    for folders in (None, _conda_prefix(program) / "bin"):
        for name in (program, *OTHER_NAMES.get(program, ())):
            found = shutil.which(name, path=folders)
            if found and (program != "java" or _java_version(found) >= OLDEST_JAVA):
                return Path(found)
    return None


def ensure(program: str) -> Path:
    """Return the program's path, after installing it if it is missing."""
    if found := find(program):
        return found
    with locked(cache_folder() / "programs"):
        # Another run may have installed it while this one waited for the lock.
        found = find(program) or _install_with_apt(program) or _install_with_micromamba(program)
    if found is None:
        raise StackError(advice(program))
    return found


def run(purpose: str, command: list[str], folder: Path, **variables: str) -> None:
    """Run a step that must succeed, showing its output only if it does not."""
    result = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if result.returncode:
        raise StackError(f"could not {purpose}:\n{result.stdout}{result.stderr}")


def advice(program: str) -> str:
    packages = PROGRAMS[program]
    name = f"Java {OLDEST_JAVA} or later" if program == "java" else program
    on_linux = f"`micromamba install -c conda-forge {packages.conda}`"
    if packages.apt:
        on_linux = f"`sudo apt-get install {packages.apt}` (Debian)"
    return (
        f"{name} is not on PATH. Install it with {on_linux}"
        f" or `brew install {packages.brew}` (macOS), then try again."
    )


def _install_with_apt(program: str) -> Path | None:
    package = PROGRAMS[program].apt
    if package is None or os.geteuid() != 0 or not shutil.which("apt-get"):
        return None
    say(f"installing {package} with apt-get")
    apt_get = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    _succeeds([*apt_get, "update"])
    install = [*apt_get, "install", "-y", "--no-install-recommends", package]
    return find(program) if _succeeds(install) else None


def _install_with_micromamba(program: str) -> Path | None:
    package = PROGRAMS[program].conda
    if package is None or not shutil.which("micromamba"):
        return None
    prefix = _conda_prefix(program)
    say(f"installing {package} with micromamba into {prefix}")
    create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
    return find(program) if _succeeds([*create, "-p", str(prefix), package]) else None


def _conda_prefix(program: str) -> Path:
    return cache_folder() / "programs" / program


def _succeeds(command: list[str]) -> bool:
    """Run an installer, showing its output only if it fails."""
    result = subprocess.run(
        command,
        env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if result.returncode:
        sys.stderr.buffer.write(result.stdout)
    return result.returncode == 0


def _java_version(java: str) -> int:
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', banner)
    return int(version[1]) if version else 0
