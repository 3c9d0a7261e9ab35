"""Copies what the kernel knows about a process."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path


def save(pid: int, folder: Path) -> None:
    (folder / "proc-task-stat.txt").write_text("".join(task_files(pid, "stat").values()))
    for source in (Path(f"/proc/{pid}/status"), Path(f"/proc/{pid}/limits"), Path("/proc/uptime")):
        (folder / f"proc-{source.name}.txt").write_text(source.read_text())


def task_files(pid: int, name: str) -> dict[Path, str]:
    """The named file of every thread, in the order of a shell's `/proc/PID/task/*/NAME`."""
    files = {}
    for task in sorted(Path(f"/proc/{pid}/task").iterdir()):
        with suppress(FileNotFoundError, ProcessLookupError):  # the thread has just ended
            files[task / name] = (task / name).read_text()
    return files
