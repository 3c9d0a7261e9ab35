"""Takes the evidence that an operator would take from a running JVM."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path

from . import stage
from .build import Build
from .jdks import Jdk
from .model import Cpu, Scenario
from .tools import output_of

DUMPS = 3
SECONDS_APART = 3
CHEAP_JVM = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Xshare:auto")


def record(scenario: Scenario, build: Build, folder: Path) -> None:
    """Replaces the folder with a new recording."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with stage.running(scenario, build, folder / "stdout.txt") as pid:
        due = time.monotonic()
        for number in range(1, DUMPS + 1):
            time.sleep(max(0, due - time.monotonic()))
            due = time.monotonic() + SECONDS_APART
            _sample(scenario, build.jdk, pid, folder, number)
        _describe_process(pid, folder)


def _sample(scenario: Scenario, jdk: Jdk, pid: int, folder: Path, number: int) -> None:
    jcmd = [str(jdk.tool("jcmd")), *CHEAP_JVM, str(pid)]
    (folder / f"threads-{number}.txt").write_text(output_of([*jcmd, "Thread.print", "-l"]))
    if any(need.virtual_threads for need in scenario.needs):
        output_of([*jcmd, "Thread.dump_to_file", "-format=json", f'"{folder.resolve()}/threads-{number}.json"'])
    starved = scenario.cpu is Cpu.STARVED
    # Only top's second screen measures a whole interval.
    screens = ["-n", "2", "-d", "1"] if starved else ["-n", "1"]
    (folder / f"top-{number}.txt").write_text(output_of(["top", "-H", "-b", *screens, "-w", "200", "-p", str(pid)]))
    if starved:
        lines = [f"{path}:{text}" for path, text in _task_files(pid, "schedstat").items()]
        (folder / f"schedstat-{number}.txt").write_text("".join(lines))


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
