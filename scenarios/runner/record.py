"""Takes the evidence that an operator would take from a running JVM."""

from __future__ import annotations

import os
import pwd
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

from . import stage
from .attach import FINALIZERS, FLAGS, HEAP_INFO, HISTOGRAM, LOADERS, THREADS, Target
from .build import Build
from .model import Cpu, Evidence, Scenario
from .tools import output_of

DUMPS = 3
SECONDS_APART = 3
COUNTERS = "hsperfdata"


def record(scenario: Scenario, build: Build, folder: Path) -> None:
    """Replaces the folder with a new recording."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if scenario.evidence in (Evidence.REMAINS, Evidence.LAST_HEAP):
        stage.run_out_of_memory(scenario, build, folder)
        return
    memory = scenario.evidence is Evidence.MEMORY
    with stage.running(scenario, build, folder) as pid:
        # Slow tools would stretch the recording, until a leak had filled the heap.
        target = Target(build.jdk, pid, folder, stage.placement_of(scenario) if memory else ())
        due = time.monotonic()
        for number in range(1, DUMPS + 1):
            time.sleep(max(0, due - time.monotonic()))
            due = time.monotonic() + SECONDS_APART
            _sample(scenario, target, number)
            if memory and number in (1, DUMPS):
                target.save(HISTOGRAM, f"-{number}")
            for probe in scenario.probes:
                target.save(probe, f"-{number}")
        if memory:
            _describe_memory(scenario, target)
        if scenario.heap_dump:
            target.dump_heap()
        _describe_process(pid, folder)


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
        lines = [f"{path}:{text}" for path, text in _task_files(pid, "schedstat").items()]
        (folder / f"schedstat-{number}.txt").write_text("".join(lines))


def _describe_memory(scenario: Scenario, target: Target) -> None:
    for probe in (LOADERS, FINALIZERS, HEAP_INFO, FLAGS):
        if probe not in scenario.probes:
            target.save(probe)
    user = pwd.getpwuid(os.geteuid()).pw_name
    shutil.copyfile(f"/tmp/hsperfdata_{user}/{target.pid}", target.folder / COUNTERS)  # HotSpot ignores TMPDIR


def _describe_process(pid: int, folder: Path) -> None:
    (folder / "ps.txt").write_text(output_of(["ps", "-Lf", "-p", str(pid)]))
    (folder / "proc-task-stat.txt").write_text("".join(_task_files(pid, "stat").values()))
    for source in (Path(f"/proc/{pid}/status"), Path(f"/proc/{pid}/limits"), Path("/proc/uptime")):
        (folder / f"proc-{source.name}.txt").write_text(source.read_text())


def _task_files(pid: int, name: str) -> dict[Path, str]:
    """The named file of every thread, in the order of a shell's `/proc/PID/task/*/NAME`."""
    files = {}
    for task in sorted(Path(f"/proc/{pid}/task").iterdir()):
        with suppress(FileNotFoundError, ProcessLookupError):  # the thread has just ended
            files[task / name] = (task / name).read_text()
    return files
