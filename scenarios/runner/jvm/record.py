"""Takes the evidence that an operator would take from a running JVM."""

from __future__ import annotations

import os
import pwd
import shutil
import signal
from pathlib import Path

from .. import procfs
from ..model import Cpu
from ..schedule import moments
from ..tools import output_of
from . import stage
from .attach import FINALIZERS, FLAGS, HEAP_INFO, HISTOGRAM, LOADERS, THREADS, Target
from .build import Build
from .model import Evidence, Scenario

DUMPS = 3
COUNTERS = "hsperfdata"
MOST_FLIGHTS = 4


def _has_samples(method: str, build: Build, folder: Path) -> bool:
    options = ["--events", "jdk.OldObjectSample", "--stack-depth", "20"]
    return f"{method}(" in output_of([build.jdk.tool("jfr"), "print", *options, *folder.glob("*.jfr")])


def _fly(scenario: Scenario, build: Build, folder: Path) -> None:
    method = scenario.flight.sampled_method
    for _ in range(MOST_FLIGHTS):
        for earlier in folder.glob("*.jfr"):
            earlier.unlink()
        with stage.running(scenario, build, folder) as pid:
            Target(build.jdk, pid, folder, stage.placement_of(scenario)).record_flight(scenario.flight)
        if not method or _has_samples(method, build, folder):
            return


def record(scenario: Scenario, build: Build, folder: Path) -> None:
    if scenario.evidence in (Evidence.REMAINS, Evidence.LAST_HEAP):
        stage.run_out_of_memory(scenario, build, folder)
        return
    if scenario.evidence is Evidence.FLIGHT:
        _fly(scenario, build, folder)
        return
    memory = scenario.evidence is Evidence.MEMORY
    with stage.running(scenario, build, folder) as pid:
        # Slow tools would stretch the recording, until a leak had filled the heap.
        target = Target(build.jdk, pid, folder, stage.placement_of(scenario) if memory else ())
        for number in moments(DUMPS):
            _sample(scenario, target, number)
            if memory and number in (1, DUMPS):
                target.save(HISTOGRAM, f"-{number}")
            for probe in scenario.probes:
                target.save(probe, f"-{number}")
        if memory:
            _describe_memory(scenario, target)
        if scenario.heap_dump:
            target.dump_heap()
        (folder / "ps.txt").write_text(output_of(["ps", "-Lf", "-p", str(pid)]))
        procfs.save(pid, folder)


def capture(scenario: Scenario, build: Build, folder: Path, culprit: Path) -> None:
    """Has culprit take the evidence, and unpacks its bundle."""
    bundle = folder / "bundle.tar.gz"
    with stage.running(scenario, build, folder) as pid:
        output_of([culprit, "capture", str(pid), "-o", bundle, *(["--heap"] if scenario.heap_dump else [])], timeout=120)
    (folder / stage.OUTPUT).unlink()
    output_of(["tar", "-xf", bundle, "-C", folder, "--strip-components=1"])
    bundle.unlink()


def _sample(scenario: Scenario, target: Target, number: int) -> None:
    pid, folder = target.pid, target.folder
    if not target.save(THREADS, f"-{number}"):
        os.kill(pid, signal.SIGQUIT)  # the dump goes to the program's output
    if any(need.virtual_threads for need in scenario.needs):
        target.ask("jcmd PID Thread.dump_to_file -format=json", f'"{folder.resolve()}/threads-{number}.json"')
    starved = scenario.cpu is Cpu.STARVED
    # Only top's second screen measures a whole interval.
    screens = ["-n", "2", "-d", "1"] if starved else ["-n", "1"]
    (folder / f"top-{number}.txt").write_text(output_of(["top", "-H", "-b", *screens, "-w", "200", "-p", str(pid)]))
    if starved:
        lines = [f"{path}:{text}" for path, text in procfs.task_files(pid, "schedstat").items()]
        (folder / f"schedstat-{number}.txt").write_text("".join(lines))


def _describe_memory(scenario: Scenario, target: Target) -> None:
    for probe in (LOADERS, FINALIZERS, HEAP_INFO, FLAGS):
        if probe not in scenario.probes:
            target.save(probe)
    user = pwd.getpwuid(os.geteuid()).pw_name
    shutil.copyfile(f"/tmp/hsperfdata_{user}/{target.pid}", target.folder / COUNTERS)  # HotSpot ignores TMPDIR
