"""The Go scenarios, as the command line sees them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..model import Recorder, Suite
from . import toolchains
from .catalogue import CATALOGUE
from .model import Scenario
from .record import record


def _prepare(version: int | None, scenarios: Sequence[Scenario], scratch: Path) -> Recorder[Scenario]:
    toolchain = toolchains.find(version) if version else toolchains.default()
    for program in sorted({scenario.program for scenario in scenarios}):
        toolchain.build(program, scratch)
    return lambda scenario, folder: record(scenario, scratch, folder)


GO = Suite("go1.", CATALOGUE, 16, lambda: toolchains.default().version, _prepare)
