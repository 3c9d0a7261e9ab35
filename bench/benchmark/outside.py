"""How long a heap dump from outside takes, beside the JVM's own and `jhsdb`'s."""

from __future__ import annotations

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

from .captures import seconds_of
from .recordings import BENCH

# Of the dump. The heap is about three quarters of that.
MEGABYTES = (50, 1400)
MOST_MEGABYTES_FOR_JHSDB = 50


def _stop_and_heap(bundle: Path) -> tuple[float, float]:
    """For how long the JVM was stopped, and the megabytes of its live objects."""
    with tarfile.open(bundle) as archive:
        files = {Path(member.name).name: archive.extractfile(member) for member in archive}
        manifest, histogram = files["manifest.json"], files["histogram.txt"]
        assert manifest and histogram
        steps = {step["name"]: step["seconds"] for step in json.load(manifest)["steps"]}
        return steps["stop for the heap dump"], int(histogram.read().split()[-1]) / 1e6


def _row(culprit: str, folder: Path, pid: str, runs: int, with_jhsdb: bool) -> str:
    bundle = folder / "bundle.tar.gz"
    command = [culprit, "capture", pid, "--force", "--heap", "--duration", "0", "-o", str(bundle)]
    seconds, (stopped, heap) = sorted((seconds_of(command), _stop_and_heap(bundle)) for _ in range(runs))[runs // 2]
    jhsdb = ["jhsdb", "jmap", "--binaryheap", "--pid", pid, "--dumpfile", str(folder / "jhsdb.hprof")]
    slow = f"{seconds_of(jhsdb):.0f}" if with_jhsdb else ""
    own = seconds_of(["jcmd", pid, "GC.heap_dump", str(folder / f"{pid}.hprof")])
    return f"| {heap:.0f} | {seconds:.2f} | {stopped:.2f} | {own:.1f} | {slow} |"


def print_outside_dumps(culprit: str, runs: int) -> None:
    print("| live heap, MB | culprit, s | of that stopped | `jcmd`, s | `jhsdb jmap`, s |\n" + "| ---: " * 5 + "|")
    for megabytes in MEGABYTES:
        command = ["java", f"-Xmx{2 * megabytes + 100}m", str(BENCH / "Orders.java"), str(megabytes)]
        with (
            tempfile.TemporaryDirectory() as name,
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as java,
        ):
            assert java.stdout and java.stdout.readline()
            print(_row(culprit, Path(name), str(java.pid), runs, megabytes <= MOST_MEGABYTES_FOR_JHSDB), flush=True)
