"""Finds a JDK by its major version, and installs it if need be."""

from __future__ import annotations

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..install import find_or_install
from ..model import RunError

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
    def matching(prefix: Path) -> Jdk | None:
        jdk = _at(prefix)
        return jdk if jdk and jdk.version == version else None

    places = sorted(SYSTEM_JDKS.glob("*"))
    return find_or_install(f"jdk{version}", f"JAVA_HOME_{version}", places, f"openjdk={version}", matching)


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
