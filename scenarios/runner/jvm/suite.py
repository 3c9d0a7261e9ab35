"""The Java scenarios, as the command line sees them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..model import Recorder, Suite
from . import jdks
from .build import compile_programs
from .catalogue import CATALOGUE
from .model import Scenario
from .record import record


def _prepare(version: int | None, scenarios: Sequence[Scenario], scratch: Path) -> Recorder[Scenario]:
    build = compile_programs(jdks.find(version) if version else jdks.default(), scenarios, scratch)

    def recorder(scenario: Scenario, folder: Path) -> Sequence[str]:
        record(scenario, build, folder)
        return ()

    return recorder


JVM = Suite("jdk", CATALOGUE, 6, lambda: jdks.default().version, _prepare)
