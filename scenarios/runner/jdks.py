"""Finds a JDK by its major version, and installs it if need be."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .model import RunError
from .tools import output_of

SUPPORTED = (8, 11, 17, 21, 25)
SYSTEM_JDKS = Path("/usr/lib/jvm")


@dataclass(frozen=True)
class Jdk:
    version: int
    home: Path

    def tool(self, name: str) -> Path:
        return self.home / "bin" / name


def default() -> Jdk:
    """The JDK of the javac on PATH."""
    javac = shutil.which("javac")
    jdk = _at(Path(javac).parent.parent) if javac else None
    if jdk is None:
        raise RunError("no javac on PATH; install a JDK or choose one with --jdk")
    return jdk


def find(version: int) -> Jdk:
    variable = f"JAVA_HOME_{version}"
    if os.environ.get(variable):
        return _require(version, Path(os.environ[variable]), f"${variable}")
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "culprit" / f"jdk{version}"
    for home in (*sorted(SYSTEM_JDKS.glob("*")), cached):
        jdk = _at(home)
        if jdk and jdk.version == version:
            return jdk
    if not shutil.which("micromamba"):
        raise RunError(f"JDK {version} not found; set ${variable}, or install micromamba so that it can be fetched")
    print(f"installing JDK {version} into {cached}", flush=True)
    output_of(["micromamba", "create", "-y", "-p", cached, "-c", "conda-forge", f"openjdk={version}"], timeout=900)
    return _require(version, cached, "micromamba's installation")


def _require(version: int, home: Path, origin: str) -> Jdk:
    jdk = _at(home)
    if jdk is None or jdk.version != version:
        raise RunError(f"{origin} ({home}) is not a JDK {version}")
    return jdk


def _at(prefix: Path) -> Jdk | None:
    javac = prefix / "bin" / "javac"
    if not javac.exists():
        return None
    # In /usr and in conda environments, bin holds links to the real home.
    home = javac.resolve().parent.parent
    # Some builds have no release file. The launcher answers this option without starting a JVM.
    answer = subprocess.run([home / "bin" / "java", "-fullversion"], capture_output=True, text=True, check=False)
    match = re.search(r'full version "(?:1\.)?(\d+)', answer.stderr)
    return Jdk(int(match[1]), home) if match else None
