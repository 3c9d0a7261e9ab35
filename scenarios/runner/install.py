"""Finds a toolchain, and installs it from conda-forge if need be."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from .model import RunError
from .tools import output_of

T = TypeVar("T")


def find_or_install(
    name: str, variable: str, places: Sequence[Path], package: str, matching: Callable[[Path], T | None]
) -> T:
    """Looks where the variable points, else in the places and the cache. `matching` gives a folder's toolchain."""

    def require(home: Path, origin: str) -> T:
        if (toolchain := matching(home)) is None:
            raise RunError(f"{origin} ({home}) is not {name}")
        return toolchain

    if os.environ.get(variable):
        return require(Path(os.environ[variable]), f"${variable}")
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "culprit" / name
    for home in (*places, cached):
        if toolchain := matching(home):
            return toolchain
    if not shutil.which("micromamba"):
        raise RunError(f"{name} not found; set ${variable}, or install micromamba so that it can be fetched")
    print(f"installing {name} into {cached}", flush=True)
    output_of(["micromamba", "create", "-y", "-p", cached, "-c", "conda-forge", package], timeout=900)
    return require(cached, "micromamba's installation")
