"""Runs the JDK's tools against a live JVM."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model import RunError
from ..tools import output_of
from .jdks import Jdk
from .model import FLIGHT, HEAP_DUMP, Flight, Probe

CHEAP_JVM = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Xshare:auto")
ATTACH_SECONDS = 15

THREADS = Probe("threads", "jcmd PID Thread.print -l")
HISTOGRAM = Probe("histogram", "jcmd PID GC.class_histogram")
LOADERS = Probe("classloaders", "jcmd PID VM.classloader_stats")
FINALIZERS = Probe("finalizers", "jcmd PID GC.finalizer_info")
HEAP_INFO = Probe("heap-info", "jcmd PID GC.heap_info")
FLAGS = Probe("flags", "jcmd PID VM.flags")


@dataclass(frozen=True)
class Target:
    jdk: Jdk
    pid: int
    folder: Path  # the recording
    placement: Sequence[str]  # a command prefix for the tools

    def ask(self, command: str, *more: str) -> str:
        tool, *arguments = command.replace("PID", str(self.pid)).split()
        return output_of([self.jdk.tool(tool), *CHEAP_JVM, *arguments, *more], ATTACH_SECONDS, self.placement)

    def save(self, probe: Probe, suffix: str = "") -> bool:
        """Whether it worked. Attaching can fail or hang on a full heap, which must not lose the recording."""
        path = self.folder / f"{probe.stem}{suffix}.txt"
        try:
            path.write_text(self.ask(probe.command))
        except RunError as error:
            print(f"warning: no {path}: {error}", file=sys.stderr)
            return False
        return True

    def record_flight(self, flight: Flight) -> None:
        if not flight.from_start:
            self.ask("jcmd PID JFR.start name=flight", f'settings="{flight.settings}"')
        time.sleep(flight.seconds)
        path = self.folder.resolve() / FLIGHT
        paths = f"path-to-gc-roots={str(flight.paths_to_roots).lower()}"
        answer = self.ask("jcmd PID JFR.dump name=flight", paths, f'filename="{path}"')
        if not path.is_file():
            raise RunError(f"no flight recording was written: {answer.strip()}")

    def dump_heap(self) -> None:
        path = self.folder.resolve() / HEAP_DUMP
        answer = self.ask("jcmd PID GC.heap_dump", f'"{path}"')
        if not path.is_file():  # jcmd exits with 0 all the same
            raise RunError(f"no heap dump was written: {answer.strip()}")
