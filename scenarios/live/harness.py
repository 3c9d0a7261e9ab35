"""Starts the programs of the scenarios with no diagnostic flags, and runs culprit against them."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from runner.check import verdict_faults
from runner.jvm import jdks, stage
from runner.jvm.build import compile_programs
from runner.jvm.catalogue import CATALOGUE
from runner.jvm.model import Evidence

CULPRIT = os.environ.get("CULPRIT", str(Path(__file__).resolve().parents[2] / "build" / "culprit"))
SCRATCH = Path(tempfile.mkdtemp(prefix="culprit-live-"))
SCRATCH.chmod(0o755)
atexit.register(shutil.rmtree, SCRATCH)


def new_folder():
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    folder.chmod(0o755)
    return folder


def culprit(*arguments, prefix=(), text=True):
    command = [*prefix, CULPRIT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=text, timeout=120, cwd=SCRATCH, check=False)


def report_of(*arguments):
    done = culprit(*arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def alarms_in(report):
    return [finding["rule"] for finding in report["findings"] if finding["severity"] != "info"]


def kinds_in(report):
    return {entry["kind"] for entry in report["evidence"] if entry["status"] == "complete"}


def problems_in(report):
    return " ".join(problem for entry in report["evidence"] for problem in entry["problems"])


def await_that(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def thread_states(pid):
    try:
        return {path.read_text().rpartition(") ")[2][0] for path in Path(f"/proc/{pid}/task").glob("*/stat")}
    except OSError:  # a thread has ended meanwhile
        return thread_states(pid)


def members_of(bundle):
    """The contents of a bundle, by the names below its folder."""
    with tarfile.open(bundle) as archive:
        return {member.name.split("/", 1)[1]: archive.extractfile(member).read() for member in archive}


def side_by_side(function, cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        return dict(zip(cases, pool.map(function, cases)))


@functools.cache
def jdk():
    """$CULPRIT_JDK names a major version; by default it is that of the javac on PATH."""
    return jdks.find(int(os.environ["CULPRIT_JDK"])) if "CULPRIT_JDK" in os.environ else jdks.default()


def scenario_named(name, *flags):
    scenario = next(scenario for scenario in CATALOGUE if scenario.name == name)
    return replace(scenario, evidence=Evidence.LIVE, heap_dump=False, flags=(*scenario.flags, *flags))


def build_of(*names, on=None):
    return compile_programs(on or jdk(), [scenario_named(name) for name in names], new_folder() / "classes")


@contextmanager
def jvm(build, name, *flags):
    """Yields the pid once the scenario's state is reached."""
    with stage.running(scenario_named(name, *flags), build, new_folder()) as pid:
        yield pid


def faults_in(report, verdict):
    """What is wrong with the report, by a `Verdict` of the catalogue or `None` for a healthy process."""
    return list(verdict_faults(report, verdict))
