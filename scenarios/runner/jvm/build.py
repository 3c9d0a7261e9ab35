"""Compiles the programs for one JDK, outside the source tree."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model import ROOT, RunError
from ..tools import output_of
from .jdks import Jdk
from .model import HEAP_DUMP, Evidence, Scenario

JARS = Path("/usr/share/java")


@dataclass(frozen=True)
class Build:
    jdk: Jdk
    folder: Path

    def command(self, scenario: Scenario, recording: Path) -> list[str]:
        class_path = os.pathsep.join([str(self.folder), *_jars([scenario])])
        options = ["-Xmx256m", f"-Djava.library.path={self.folder}", *scenario.flags, "-cp", class_path]
        if scenario.evidence is Evidence.LAST_HEAP:
            options += ["-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={recording / HEAP_DUMP}"]
        elif scenario.evidence is Evidence.FLIGHT:
            options.append("-XX:FlightRecorderOptions=repository=.")  # the runner's folder, which it removes
            if scenario.flight.from_start:
                options.append(f"-XX:StartFlightRecording=name=flight,settings={scenario.flight.settings}")
        elif scenario.evidence not in (Evidence.THREADS, Evidence.LIVE):
            options += self._logging(recording)
        return [str(self.jdk.tool("java")), *options, scenario.main_class, *scenario.arguments]

    def _logging(self, recording: Path) -> list[str]:
        log, crash = recording / "gc.log", f"-XX:ErrorFile={recording}/hs_err.log"
        if self.jdk.version > 8:
            return [crash, f"-Xlog:gc*,safepoint:file={log}:time,uptime,level,tags"]
        details = ("PrintGCDetails", "PrintGCDateStamps", "PrintGCApplicationStoppedTime")
        return [crash, f"-Xloggc:{log}", *(f"-XX:+{detail}" for detail in details)]


def compile_programs(jdk: Jdk, scenarios: Sequence[Scenario], folder: Path) -> Build:
    """Compiles only what these scenarios reach, since the rest may need a newer JDK."""
    folder.mkdir(parents=True)
    sources = ROOT / "java"
    mains = sorted({sources / (s.main_class.replace(".", "/") + ".java") for s in scenarios})
    class_path = os.pathsep.join([str(folder), *_jars(scenarios)])
    options: list[str | Path] = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-sourcepath", sources, "-cp", class_path]
    output_of([jdk.tool("javac"), *options, "-d", folder, *mains], timeout=300)
    for library in {name for s in scenarios for need in s.needs for name in need.native}:
        includes = [f"-I{jdk.home}/include", f"-I{jdk.home}/include/linux"]
        source = ROOT / "native" / f"{library}.c"
        output_of(["cc", "-shared", "-fPIC", *includes, source, "-o", folder / f"lib{library}.so"])
    return Build(jdk, folder)


def _jars(scenarios: Sequence[Scenario]) -> list[str]:
    jars = sorted({JARS / f"{name}.jar" for s in scenarios for need in s.needs for name in need.jars})
    missing = [jar.name for jar in jars if not jar.exists()]
    if missing:
        raise RunError(f"{', '.join(missing)} not in {JARS}; install the packages in {ROOT / 'packages.txt'}")
    return [str(jar) for jar in jars]
