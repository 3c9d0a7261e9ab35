"""Finds a Go toolchain by its minor version, and builds the programs with it."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..install import find_or_install
from ..model import ROOT, RunError
from ..tools import output_of
from .model import LEAK_PROFILE_FROM

SUPPORTED = (19, 21, 24, 26)
# The user's settings must not swap the toolchain. conda-forge's build has cgo off, and names a compiler of its own.
ENVIRONMENT = {"GOROOT": "", "GOFLAGS": "", "GOWORK": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "1", "CC": "cc"}


@dataclass(frozen=True)
class Toolchain:
    version: int
    go: Path

    def build(self, program: str, folder: Path, *flags: str) -> None:
        """Builds a package of the module, or its tests if the name ends in `.test`."""
        package = program.removesuffix(".test")
        verb = ["build", "-buildvcs=false"] if package == program else ["test", "-c", "-vet=off"]
        experiment = "goroutineleakprofile" if self.version == LEAK_PROFILE_FROM else ""
        # Without netgo every program would link cgo, which turns off the runtime's deadlock detector.
        command: list[str | Path] = [self.go, *verb, "-tags=netgo", *flags, "-o", folder / program, f"./{package}"]
        output_of(command, timeout=600, cwd=ROOT / "go", env={**ENVIRONMENT, "GOEXPERIMENT": experiment})


def default() -> Toolchain:
    """The go on PATH."""
    toolchain = next(filter(None, map(_at, _on_path())), None)
    if toolchain is None or toolchain.version < min(SUPPORTED):
        raise RunError(f"no Go 1.{min(SUPPORTED)} or later on PATH; install one or choose one with --go")
    return toolchain


def find(version: int) -> Toolchain:
    def matching(prefix: Path) -> Toolchain | None:
        toolchain = _at(prefix)
        return toolchain if toolchain and toolchain.version == version else None

    places = [*_on_path(), Path(f"/usr/lib/go-1.{version}")]
    return find_or_install(f"go1.{version}", f"GOROOT_1_{version}", places, f"go-nocgo=1.{version}", matching)


def _on_path() -> list[Path]:
    go = shutil.which("go")
    return [Path(go).parent.parent] if go else []


def _at(prefix: Path) -> Toolchain | None:
    go = prefix.absolute() / "bin" / "go"
    match = re.search(r"go1\.(\d+)", output_of([go, "version"], env=ENVIRONMENT)) if go.exists() else None
    return Toolchain(int(match[1]), go) if match else None
