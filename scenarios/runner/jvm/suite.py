"""The Java scenarios, as the command line sees them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..model import Recorder, Suite
from . import jdks
from .build import Build, compile_programs
from .catalogue import CATALOGUE
from .model import Evidence, Scenario
from .record import capture, record


def _prepare(
    take: Callable[[Scenario, Build, Path], None], version: int | None, scenarios: Sequence[Scenario], scratch: Path
) -> Recorder[Scenario]:
    build = compile_programs(jdks.find(version) if version else jdks.default(), scenarios, scratch)

    def recorder(scenario: Scenario, folder: Path) -> Sequence[str]:
        take(scenario, build, folder)
        return ()

    return recorder


JVM = Suite("jdk", CATALOGUE, 6, lambda: jdks.default().version, partial(_prepare, record))


def captured_by(culprit: Path) -> Suite[Scenario]:
    """The programs that stay alive, with `culprit capture` in place of flags and the JDK's tools."""
    alive = [scenario for scenario in CATALOGUE if scenario.evidence in (Evidence.THREADS, Evidence.MEMORY)]
    catalogue = [replace(scenario, evidence=Evidence.LIVE) for scenario in alive]
    return replace(JVM, catalogue=catalogue, prepare=partial(_prepare, partial(capture, culprit=culprit)))
